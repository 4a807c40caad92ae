// The lock is the operating system's. It ends with its process, however that ends, and it outlasts a
// long step, a suspended job or a sleeping laptop, any of which a lock with a heartbeat would lose.
import { constants, type FileHandle, mkdir, open, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryLock } from "fs-native-extensions";
import { removePartials } from "./atomic.js";
import { InputError } from "./errors.js";

const LOCK_NAME = ".plumule-lock";
const RETRY_MILLISECONDS = 100;

/** Undefined while another holds it. */
async function lockFile(path: string): Promise<FileHandle | undefined> {
  const file = await open(path, constants.O_RDWR | constants.O_CREAT);
  let isHeld = false;
  try {
    // The last holder removes the file, so a lock on one that has lost its name is worth nothing.
    isHeld =
      tryLock(file.fd) &&
      (await file.stat()).ino === (await stat(path).catch(() => undefined))?.ino;
  } catch (cause) {
    throw new InputError(
      `${path}: this disk does not let files be locked. Choose a folder on another disk.`,
      { cause },
    );
  } finally {
    if (!isHeld) await file.close();
  }
  return isHeld ? file : undefined;
}

/** Runs `work` while no other Plumule command writes to `folder`, which is created if missing. */
export async function withFolderLock<T>(
  folder: string,
  work: () => Promise<T>,
  { waitSeconds = 3, signal }: { waitSeconds?: number; signal?: AbortSignal } = {},
): Promise<T> {
  await mkdir(folder, { recursive: true });
  const path = join(folder, LOCK_NAME);
  const deadline = performance.now() + 1000 * waitSeconds;
  let file: FileHandle | undefined;
  while (!(file = await lockFile(path))) {
    if (performance.now() >= deadline) {
      throw new InputError(
        `${folder}: another Plumule command is writing here. Wait for it, or choose another folder.`,
      );
    }
    await sleep(RETRY_MILLISECONDS, undefined, { signal });
  }
  try {
    await removePartials(folder);
    return await work();
  } finally {
    await rm(path, { force: true }).finally(() => file.close());
  }
}
