import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { InputError } from "./errors.js";

/** A holder that was killed stops refreshing its lock, which then expires after this long. */
const STALE_SECONDS = 10;

/**
 * Runs `work` while no other Plumule command writes to `folder`, which is created if missing.
 * The default wait outlasts the lock of a killed command.
 */
export async function withFolderLock<T>(
  folder: string,
  work: () => Promise<T>,
  { waitSeconds = STALE_SECONDS + 2 }: { waitSeconds?: number } = {},
): Promise<T> {
  await mkdir(folder, { recursive: true });
  const release = await lock(folder, {
    lockfilePath: join(folder, ".lock"),
    stale: STALE_SECONDS * 1000,
    update: 2000,
    retries: { retries: waitSeconds * 2, factor: 1, minTimeout: 500 },
    // A laptop that slept misses its refreshes; that is no reason to abandon hours of work.
    onCompromised: () => undefined,
  }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ELOCKED") throw error;
    throw new InputError(
      `${folder}: another Plumule command is writing here. Wait for it, or choose another folder.`,
    );
  });
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}
