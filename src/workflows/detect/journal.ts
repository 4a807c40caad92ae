// Each photo's boxes are noted as they are found, so that a search that was cut short goes on from there.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { DamagedPhoto, DetectedPhoto } from "../../inference/detect-photos.js";
import { PhotoCache } from "../photo-cache.js";
import type { Share } from "../shards/shard.js";

export type Finding = Omit<DetectedPhoto, "pixels"> | DamagedPhoto;

export interface Journal {
  /** Where it is kept. The caller holds this folder's lock. */
  folder: string;
  /** Changes with anything but the photo that changes a finding. */
  job: string;
}

/** Gives `use` the findings on all of a share's photos, and calls `search` on those that lack one. */
export async function withFindings<Result>(
  { folder, job }: Journal,
  { earlier, own }: Share,
  search: (rest: Share) => AsyncIterable<Finding>,
  use: (findings: Iterable<Finding>) => Promise<Result>,
): Promise<Result> {
  const file = { path: join(folder, ".detect-journal.bin"), base: folder };
  const result = await PhotoCache.usingFile(
    file,
    async (notes: PhotoCache<Finding & { job: string }>) => {
      const isDone = (path: string): boolean => {
        const note = notes.get(path);
        return note?.job === job && !("error" in note);
      };
      const done = new Set(own.filter(isDone));
      const rest = { earlier: [...earlier, ...done], own: own.filter((path) => !done.has(path)) };
      for await (const finding of search(rest)) notes.set(finding.path, { ...finding, job });
      function* findings(): Generator<Finding> {
        for (const path of own) yield { ...notes.get(path)!, path };
      }
      return use(findings());
    },
  );
  await rm(file.path);
  return result;
}
