import { statSync } from "node:fs";
import { basename } from "node:path";
import { originalOf } from "../photos/series.js";
import type { Photo } from "./dataset.js";
import { hashOnDisk } from "./own-files.js";

/**
 * Maps the path of each training photo that is also held out to its held-out twin: a file with the
 * same bytes, or one of Roboflow's altered copies of the same original.
 */
export async function leakedPhotos(
  train: readonly Photo[],
  heldOut: readonly Photo[],
): Promise<Map<string, string>> {
  const leaks = new Map<string, string>();
  if (heldOut.length === 0) return leaks;
  const copies = heldOut.filter(({ path }) => originalOf(path) !== path);
  const byOriginal = new Map(copies.map(({ path }) => [basename(originalOf(path)), path]));
  // Only files of equal length are read.
  const unread = Map.groupBy(heldOut, ({ path }) => statSync(path).size);
  const byHash = new Map<string | undefined, string>();
  for (const { path } of train) {
    const { size } = statSync(path);
    const sameLength = unread.get(size);
    for (const held of sameLength?.splice(0) ?? []) {
      byHash.set(await hashOnDisk(held.path), held.path);
    }
    const twin =
      (sameLength && byHash.get(await hashOnDisk(path))) ??
      byOriginal.get(basename(originalOf(path)));
    if (twin) leaks.set(path, twin);
  }
  return leaks;
}
