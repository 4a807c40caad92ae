// write-file-atomic will not do: it takes a short write for a whole one, so on a full disk it puts a
// truncated file in the place of a good one.
import { randomUUID } from "node:crypto";
import { mkdir, open, readdir, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { explainWriteError } from "./errors.js";

type Content = string | Uint8Array;
type Produce<T> = (append: (piece: Content) => Promise<void>) => Promise<T>;

const PARTIAL_NAME = /^\.[\da-f-]{36}\.partial$/;

/** A new, hidden name in `folder` for a file or folder that is not yet whole. */
function partialPath(folder: string): string {
  return join(folder, `.${randomUUID()}.partial`);
}

/** Runs `work` in a new hidden folder within `folder`, from which it may rename what it finishes. */
export async function withScratchFolder<T>(
  folder: string,
  work: (scratch: string) => Promise<T>,
): Promise<T> {
  const scratch = partialPath(folder);
  await mkdir(scratch);
  try {
    return await work(scratch);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Clears away what killed commands left half written. The caller holds the lock of `folder`. */
export async function removePartials(folder: string): Promise<void> {
  for (const name of (await readdir(folder)).filter((name) => PARTIAL_NAME.test(name))) {
    // A compiler or a pip that outlived its command may still be at work there.
    await rm(join(folder, name), { recursive: true, force: true }).catch(() => undefined);
  }
}

/** A link stays a link, and a file keeps its permissions. */
async function replaceFile<T>(path: string, produce: Produce<T>): Promise<T> {
  await mkdir(dirname(path), { recursive: true });
  const target = await realpath(path).catch(() => path);
  const earlier = await stat(target).catch(() => undefined);
  const partial = partialPath(dirname(target));
  const file = await open(partial, "wx");
  try {
    // Some network disks and memory sticks have no permissions to set.
    if (earlier) await file.chmod(earlier.mode).catch(() => undefined);
    const result = await produce((piece) => file.appendFile(piece));
    await file.sync();
    await file.close();
    await rename(partial, target);
    return result;
  } catch (error) {
    await file.close().finally(() => rm(partial, { force: true }));
    throw error;
  }
}

/** The last write asked for at each path. The next waits for it, so that the newest content wins. */
const lastWrites = new Map<string, Promise<unknown>>();

/** As `writeAtomic`, for content too large to hold: `produce` appends it piece by piece. */
export async function streamAtomic<T>(path: string, produce: Produce<T>): Promise<T> {
  const key = resolve(path);
  const write = Promise.allSettled([lastWrites.get(key)]).then(() => replaceFile(path, produce));
  lastWrites.set(key, write);
  try {
    return await write;
  } catch (error) {
    throw explainWriteError(error, path);
  } finally {
    if (lastWrites.get(key) === write) lastWrites.delete(key);
  }
}

/** Writes under a temporary name and renames, so that a reader sees the old file or the new one. */
export function writeAtomic(path: string, content: Content): Promise<void> {
  return streamAtomic(path, (append) => append(content));
}

export async function writeJson(path: string, value: unknown): Promise<void> {
  await writeAtomic(path, `${JSON.stringify(value, null, 2)}\n`);
}

export async function writePieces(path: string, pieces: AsyncIterable<Content>): Promise<void> {
  await streamAtomic(path, async (append) => {
    for await (const piece of pieces) await append(piece);
  });
}
