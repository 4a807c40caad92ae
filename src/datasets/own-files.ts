import { createHash } from "node:crypto";
import { open, readFile, rm } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import pMap from "p-map";
import { z } from "zod";
import { writeAtomic, writePieces } from "../files/atomic.js";
import type { Monitored } from "../files/progress.js";
import type { Replayable } from "../lists/replayable.js";
import { kindOf } from "../photos/find.js";
import { isInside } from "./layout.js";

const FILES_AT_ONCE = { concurrency: 8 };
const PIECE_BYTES = 2 ** 22;
/** Pairs of a relative path and the hash of what Plumule wrote there. */
const recordSchema = z.array(z.tuple([z.string(), z.string()]));

/** A file to write, by its path within the output folder. */
export type OutputFile = { path: string } & (
  | { text: string }
  | { copyOf: string }
  /** For a text too large to hold. They are gone through twice. */
  | { pieces: AsyncIterable<string> }
);

export interface WritePlan {
  /** Files in the way that Plumule did not write, or that were edited since. They are left alone. */
  foreign: string[];
  /** Whether this absolute path belongs to the new output or the last one. */
  covers: (path: string) => boolean;
  write: (monitor?: Monitored) => Promise<void>;
}

/** A read stream would take a whole piece's memory for each small file. */
async function* piecesOf(path: string): AsyncGenerator<Uint8Array> {
  await using file = await open(path);
  for (let left = (await file.stat()).size; left > 0;) {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(Math.min(left, PIECE_BYTES)));
    if (bytesRead === 0) return;
    left -= bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

function hashOf(content: string | Uint8Array): string {
  return createHash("sha1").update(content).digest("base64url");
}

async function hashOfPieces(pieces: AsyncIterable<string | Uint8Array>): Promise<string> {
  const hash = createHash("sha1");
  for await (const piece of pieces) hash.update(piece);
  return hash.digest("base64url");
}

export async function hashOnDisk(path: string): Promise<string | undefined> {
  const kind = await kindOf(path);
  return kind === "file" ? hashOfPieces(piecesOf(path)) : kind;
}

async function hashOfOutput(file: OutputFile): Promise<string> {
  if ("text" in file) return hashOf(file.text);
  return hashOfPieces("pieces" in file ? file.pieces : piecesOf(file.copyOf));
}

async function writeOutput(path: string, file: OutputFile): Promise<void> {
  if ("pieces" in file) return writePieces(path, file.pieces);
  return "text" in file ? writeAtomic(path, file.text) : writePieces(path, piecesOf(file.copyOf));
}

async function readRecord(path: string): Promise<z.infer<typeof recordSchema>> {
  // Without a readable record every file counts as foreign, which is the safe side.
  return readFile(path, "utf8")
    .then((text) => recordSchema.parse(JSON.parse(text)))
    .catch(() => []);
}

/**
 * Plans to make `files` the output called `name` in `folder`, in place of the last such output. A
 * hidden record of hashes tells Plumule's files from the user's, also after a killed run. Only paths
 * and hashes are held, so `files` may be far larger than the memory.
 */
export async function planWrite(
  folder: string,
  name: string,
  files: Replayable<OutputFile>,
): Promise<WritePlan> {
  const recordPath = join(folder, `.plumule-${name}.json`);
  const earlier = await readRecord(recordPath);
  const written = new Set(earlier.map((entry) => entry.join("\0")));
  const isOurs = (path: string, hash: string | undefined): boolean =>
    written.has(`${path}\0${hash}`);
  const states = await pMap(
    files,
    async (file) => {
      const hash = await hashOfOutput(file);
      const found = await hashOnDisk(join(folder, file.path));
      return {
        path: file.path,
        hash,
        isCurrent: found === hash,
        isForeign: !!found && !isOurs(file.path, found),
      };
    },
    FILES_AT_ONCE,
  );
  const record = states.filter(({ isForeign }) => !isForeign).map(({ path, hash }) => [path, hash]);
  const wanted = new Set(states.map(({ path }) => path));
  const stale = earlier.filter(
    ([path]) => !wanted.has(path) && isInside(folder, join(folder, path)),
  );
  const stalePaths = new Set(stale.map(([path]) => path));
  return {
    covers(path) {
      const below = relative(folder, path).replaceAll(sep, "/");
      return wanted.has(below) || stalePaths.has(below);
    },
    foreign: states
      .filter(({ isForeign, isCurrent }) => isForeign && !isCurrent)
      .map(({ path }) => join(folder, path)),
    async write({ onProgress, signal } = {}) {
      await writeAtomic(recordPath, JSON.stringify([...earlier, ...record]));
      // Stale files go first: on a disk that ignores letter case, one may share a new file's path.
      for (const [path] of stale) {
        if (isOurs(path, await hashOnDisk(join(folder, path)))) await rm(join(folder, path));
      }
      await pMap(
        files,
        async (file, at) => {
          const { isForeign, isCurrent } = states[at]!;
          const path = join(folder, file.path);
          if (!isForeign && !(isCurrent && (await kindOf(path)))) await writeOutput(path, file);
          onProgress?.({ kind: "progress", task: "Writing", fraction: at / states.length });
        },
        { ...FILES_AT_ONCE, signal },
      );
      await writeAtomic(recordPath, JSON.stringify(record));
    },
  };
}
