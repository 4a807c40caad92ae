import { realpath } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import {
  allPhotos,
  LABEL_FORMATS,
  type Dataset,
  type LabelFormat,
  type Problem,
} from "../datasets/dataset.js";
import { FORMAT_NAMES } from "../datasets/formats/all.js";
import { isInside } from "../datasets/layout.js";
import { planWrite } from "../datasets/own-files.js";
import { readDataset, requireSound } from "../datasets/read.js";
import { summarize, type DatasetSummary } from "../datasets/summary.js";
import { datasetFiles } from "../datasets/write.js";
import { InputError } from "../files/errors.js";
import { withFolderLock } from "../files/lock.js";
import type { Monitored } from "../files/progress.js";
import { isPhotoPath, kindOf, listFiles, markOutputFolder } from "../photos/find.js";
import { parseOptions } from "./options.js";

const schema = z.strictObject({
  data: z.string().min(1),
  to: z.enum(LABEL_FORMATS),
  out: z.string().min(1),
});

export interface ConvertOptions extends Monitored {
  /** A folder, a `data.yaml`, or a COCO, CVAT or Label Studio file. */
  data: string;
  to: LabelFormat;
  /** A new folder, or one that `convert` wrote before. */
  out: string;
}

export interface ConvertResult extends DatasetSummary {
  out: string;
  /** What was repaired or left out on the way. */
  problems: Problem[];
}

async function refuseSource(out: string, sources: Set<string>): Promise<void> {
  const kind = await kindOf(out);
  if (kind === "file") throw new InputError(`${out}: this is a file. Give --out a folder.`);
  if (!kind) return;
  const real = await realpath(out);
  for (const source of sources) {
    if (!isInside(real, await realpath(source))) continue;
    throw new InputError(`${out}: this folder holds the data to convert. Give --out a new folder.`);
  }
}

function dropCrowds(dataset: Dataset): void {
  for (const photo of allPhotos(dataset)) {
    if (!photo.boxes?.some(({ crowd }) => crowd)) continue;
    photo.boxes = photo.boxes.filter(({ crowd }) => !crowd);
    // A photo of nothing but a crowd is not empty.
    if (photo.boxes.length === 0) delete photo.boxes;
    const message = "YOLO cannot mark crowd regions, so this photo's are left out.";
    dataset.problems.push({ file: photo.path, message });
  }
}

/** Copies a data set, photos included, into another label format. */
export async function convert({
  onProgress,
  signal,
  ...options
}: ConvertOptions): Promise<ConvertResult> {
  const { data, to, ...parsed } = parseOptions(schema, options);
  const out = resolve(parsed.out);
  const dataset = await readDataset(data);
  requireSound(dataset);
  const photos = allPhotos(dataset);
  if (!photos.some(({ boxes }) => boxes)) {
    const [first] = dataset.problems;
    const hint = first ? `${first.file}: ${first.message}` : `Plumule reads ${FORMAT_NAMES}.`;
    throw new InputError(`${data}: no labelled photos to convert. ${hint}`);
  }
  if (to === "yolo") dropCrowds(dataset);
  const source = (await kindOf(data)) === "folder" ? resolve(data) : dirname(resolve(data));
  const photoFolders = photos.map(({ path }) => dirname(path));
  await refuseSource(out, new Set([data, ...photoFolders]));

  await withFolderLock(out, async () => {
    const plan = await planWrite(out, "convert", datasetFiles(to, dataset));
    // Other photos in the folder would become a part of the new set.
    const strayPhotos = (await listFiles(out)).filter(
      (path) => isPhotoPath(path) && !plan.covers(path),
    );
    const [obstacle] = [...plan.foreign, ...strayPhotos];
    if (obstacle) {
      throw new InputError(
        `${obstacle}: this file is not from an earlier conversion, or was edited since. ` +
          "Give --out a new folder.",
      );
    }
    if ([source, ...photoFolders].some((folder) => isInside(folder, out)))
      await markOutputFolder(out);
    await plan.write({ onProgress, signal });
  });
  return { out, ...summarize(dataset), problems: dataset.problems };
}
