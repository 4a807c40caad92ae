import { availableParallelism } from "node:os";
import pMap from "p-map";
import { z } from "zod";
import { allPhotos, SPLITS, type Photo, type Problem } from "../datasets/dataset.js";
import { leakedPhotos } from "../datasets/leaks.js";
import { photoProblem, readDataset } from "../datasets/read.js";
import { summarize, type DatasetSummary } from "../datasets/summary.js";
import type { Monitored } from "../files/progress.js";
import { verifyPhoto } from "../photos/decode.js";
import { parseOptions } from "./options.js";

const schema = z.strictObject({ data: z.string().min(1) });

export interface CheckOptions extends Monitored {
  /** A folder, a `data.yaml` or a COCO file. */
  data: string;
}

export interface CheckResult extends DatasetSummary {
  /** Fatal ones first. */
  problems: Problem[];
}

async function damagedPhotos(
  photos: Photo[],
  { onProgress, signal }: Monitored,
): Promise<Problem[]> {
  const found = await pMap(
    photos,
    ({ path }, at) => {
      onProgress?.({ kind: "progress", task: "Checking photos", fraction: at / photos.length });
      return verifyPhoto(path).then(
        () => [],
        (error: unknown) => [photoProblem(path, error)],
      );
    },
    { concurrency: 2 * availableParallelism(), signal },
  );
  return found.flat();
}

/** Counts a data set's photos and boxes, decodes every photo, and lists what is wrong. */
export async function check({
  onProgress,
  signal,
  ...options
}: CheckOptions): Promise<CheckResult> {
  const dataset = await readDataset(parseOptions(schema, options).data);
  const damaged = await damagedPhotos(allPhotos(dataset), { onProgress, signal });
  const unusable = new Set(damaged.map(({ file }) => file));
  for (const split of SPLITS)
    dataset[split] = dataset[split].filter(({ path }) => !unusable.has(path));
  const leaks = Array.from(
    await leakedPhotos(dataset.train, [...dataset.val, ...dataset.test]),
    ([file, twin]) => ({
      file,
      message: `this training photo is also held out for validation or testing, as ${twin}. Remove one.`,
    }),
  );
  const problems: Problem[] = [...dataset.problems, ...damaged, ...leaks];
  problems.sort((a, b) => Number(b.fatal ?? false) - Number(a.fatal ?? false));
  return { ...summarize(dataset), problems };
}
