import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import pMap from "p-map";
import { z } from "zod";
import { allPhotos, type Dataset, SPLITS, type Problem } from "../datasets/dataset.js";
import { leakedPhotos } from "../datasets/leaks.js";
import { photoProblem, readDataset } from "../datasets/read.js";
import { summarize, type DatasetSummary } from "../datasets/summary.js";
import { withFolderLock } from "../files/lock.js";
import type { Monitored } from "../files/progress.js";
import { replaceResults } from "../files/results-folder.js";
import { readHeader } from "../photos/header.js";
import { type Likeness, likenessOf, lookAlikes } from "../photos/likeness.js";
import { contactSheet } from "../report/contact-sheet.js";
import { parseOptions } from "./options.js";

const schema = z.strictObject({ data: z.string().min(1), out: z.string().min(1).optional() });

export interface CheckOptions extends Monitored {
  /** A folder, a `data.yaml`, or a COCO, CVAT or Label Studio file. */
  data: string;
  /** A folder for the contact sheet. Without it, nothing is written. */
  out?: string;
}

export interface CheckResult extends DatasetSummary {
  /** Fatal ones first. */
  problems: Problem[];
  /** The contact sheet, where one was drawn. */
  sheet?: string;
}

async function unreadPages(file: string): Promise<Problem[]> {
  const { pages = 1 } = /\.(tiff?|webp)$/i.test(file) ? await readHeader(file) : {};
  const message = `this file holds ${pages} pictures, and only the first is read. If they are frames, save each as a file.`;
  return pages > 1 ? [{ file, message }] : [];
}

/** Decodes every photo, and takes the damaged ones out of the set. */
async function decodeAll(
  dataset: Dataset,
  { onProgress, signal }: Monitored,
): Promise<Map<string, Likeness>> {
  const photos = allPhotos(dataset);
  const sound = new Map<string, Likeness>();
  const found = await pMap(
    photos,
    async (photo, at) => {
      onProgress?.({ kind: "progress", task: "Checking photos", fraction: at / photos.length });
      try {
        sound.set(photo.path, await likenessOf(photo));
        return await unreadPages(photo.path);
      } catch (error) {
        return [photoProblem(photo.path, error)];
      }
    },
    { concurrency: 2 * availableParallelism(), signal },
  );
  dataset.problems = dataset.problems.concat(found.flat());
  for (const split of SPLITS) dataset[split] = dataset[split].filter(({ path }) => sound.has(path));
  return sound;
}

async function leaksOf(
  { train, val, test }: Dataset,
  likenesses: Map<string, Likeness>,
): Promise<Problem[]> {
  const heldOut = [...val, ...test];
  const exact = await leakedPhotos(train, heldOut);
  const alike = await lookAlikes(
    heldOut.map(({ path }) => likenesses.get(path)!),
    train.filter(({ path }) => !exact.has(path)).map(({ path }) => likenesses.get(path)!),
  );
  return [
    ...Array.from(exact, ([file, twin]) => ({
      file,
      message: `this training photo is also held out for validation or testing, as ${twin}. Remove one.`,
    })),
    ...Array.from(alike, ([twin, file]) => ({
      file,
      message: `this training photo looks the same as ${twin}, which is held out for validation or testing. Remove one.`,
    })),
  ];
}

/** Counts a data set's photos and boxes, decodes every photo, and lists what is wrong. */
export async function check({
  onProgress,
  signal,
  ...options
}: CheckOptions): Promise<CheckResult> {
  const { data, out } = parseOptions(schema, options);
  const dataset = await readDataset(data);
  const leaks = await leaksOf(dataset, await decodeAll(dataset, { onProgress, signal }));
  const problems = [...dataset.problems, ...leaks];
  problems.sort((a, b) => Number(b.fatal ?? false) - Number(a.fatal ?? false));
  const result = { ...summarize(dataset), problems };
  if (out === undefined) return result;

  const sheet = {
    name: "contact-sheet.html",
    content: await contactSheet({ ...dataset, problems }),
  };
  const { paths } = await withFolderLock(out, () =>
    replaceResults(resolve(out), "check", [sheet], []),
  );
  return { ...result, sheet: paths[0] };
}
