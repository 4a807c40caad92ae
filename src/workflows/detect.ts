import { createReadStream, existsSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { resizeBox, scaledPhoto } from "../augment/patch.js";
import type { Detection } from "../boxes/box.js";
import { LABEL_FORMATS, type LabeledPhoto } from "../datasets/dataset.js";
import { commonFolder, writeLabels } from "../datasets/write.js";
import { countedDetections, lowestThreshold } from "../evaluation/counted.js";
import { countByClass } from "../evaluation/matching.js";
import { streamAtomic, writeAtomic } from "../files/atomic.js";
import { formatCsvRows, type Value, writeCsv } from "../files/csv.js";
import { InputError } from "../files/errors.js";
import { withFolderLock } from "../files/lock.js";
import type { Monitored } from "../files/progress.js";
import { type DetectedPhoto, detectPhotos } from "../inference/detect-photos.js";
import { readModelCard } from "../inference/model-card.js";
import { decodePhoto } from "../photos/decode.js";
import { drawBoxes } from "../photos/draw.js";
import { findPhotos, kindOf, markOutputFolder } from "../photos/find.js";
import { inferenceFields } from "./engine-options.js";
import { parseOptions } from "./options.js";

const optionsSchema = z.strictObject({
  model: z.string().min(1),
  /** Photos, or folders of them. */
  photos: z.array(z.string().min(1)).min(1),
  out: z.string().min(1),
  /** Also write the detections as labels. */
  format: z.enum(LABEL_FORMATS).optional(),
  /** List every box from this score on, in place of the objects at the model's own thresholds. */
  minScore: z.number().min(0).max(1).optional(),
  /** Write each photo with its boxes into `drawn/`. */
  draw: z.boolean().optional(),
  ...inferenceFields,
});

export type DetectOptions = z.input<typeof optionsSchema> & Monitored;

export interface DetectResult {
  /** How many photos were read, and the objects on them by class. */
  photos: number;
  counts: Record<string, number>;
  /** Photos that could not be read. Their counts are blank, not zero. */
  damaged: string[];
  files: { detections: string; counts: string };
}

const DETECTION_COLUMNS = ["photo", "class", "score", "x1", "y1", "x2", "y2"];
const DRAWN_SIDE = { least: 640, most: 4096 };

function detectionRow(name: string, box: Detection, classes: string[]): Value[] {
  return [name, classes[box.classId], box.score, box.x1, box.y1, box.x2, box.y2];
}

/** A table of the same name that `detect` did not write may be the user's only copy. */
async function refuseForeignTable(path: string, header: RegExp): Promise<void> {
  if (!existsSync(path) || header.test(await text(createReadStream(path, { end: 1 << 16 }))))
    return;
  throw new InputError(`${path}: this file is not from \`plumule detect\`. Choose another --out.`);
}

async function drawPhoto(
  photo: DetectedPhoto,
  boxes: Detection[],
  classes: string[],
): Promise<Uint8Array> {
  const seen = Math.max(photo.pixels.width, photo.pixels.height);
  const side = Math.min(
    DRAWN_SIDE.most,
    Math.max(DRAWN_SIDE.least, seen, Math.min(photo.width, 1600)),
  );
  const pixels = await decodePhoto(photo.path, scaledPhoto(photo, side));
  return drawBoxes(
    pixels,
    boxes.map((box) => resizeBox(box, photo, pixels)),
    classes,
  );
}

/** Finds and counts objects on photos, and writes `detections.csv` and `counts.csv`. */
export async function detect({
  onProgress,
  signal,
  ...given
}: DetectOptions): Promise<DetectResult> {
  const { model, photos, out, format, minScore, draw, ...inference } = parseOptions(
    optionsSchema,
    given,
  );
  const card = await readModelCard(model);
  const { classes } = card;
  const thresholds = minScore === undefined ? card : { thresholds: classes.map(() => minScore) };
  const paths = await findPhotos(photos);
  // Photos are named from the folder that holds all the inputs, however their files lie below it.
  const inputs = await Promise.all(
    photos.map(async (input) =>
      (await kindOf(input)) === "folder" ? resolve(input, "*") : resolve(input),
    ),
  );
  const root = commonFolder(inputs);
  const files = { detections: resolve(out, "detections.csv"), counts: resolve(out, "counts.csv") };
  const drawnFolder = resolve(out, "drawn");
  await refuseForeignTable(files.detections, /^photo,class,score,/);
  await refuseForeignTable(files.counts, /^photo,[^]*?,total\n/);
  if (draw && !(await markOutputFolder(drawnFolder))) {
    throw new InputError(
      `${drawnFolder}: this folder holds your own photos. Choose another --out.`,
    );
  }

  return withFolderLock(out, async () => {
    const totals = classes.map(() => 0);
    const countRows: Value[][] = [];
    const labeled: LabeledPhoto[] = [];
    const damaged: string[] = [];
    await streamAtomic(files.detections, async (append) => {
      await append(formatCsvRows([DETECTION_COLUMNS]));
      const options = { ...inference, minScore: lowestThreshold(thresholds), onProgress, signal };
      for await (const photo of detectPhotos(model, paths, options)) {
        const name = relative(root, photo.path).replaceAll(sep, "/");
        if ("error" in photo) {
          onProgress?.({ kind: "warning", text: photo.error });
          if (damaged.push(photo.path) === paths.length) throw new InputError(photo.error);
          countRows.push([name, ...classes.map(() => null), null]);
          continue;
        }
        const objects = countedDetections(photo.detections, thresholds);
        const listed = minScore === undefined ? objects : photo.detections;
        const counts = countByClass(objects, classes.length);
        counts.forEach((count, classId) => (totals[classId]! += count));
        countRows.push([name, ...counts, objects.length]);
        await append(formatCsvRows(listed.map((box) => detectionRow(name, box, classes))));
        if (format)
          labeled.push({
            path: photo.path,
            width: photo.width,
            height: photo.height,
            boxes: listed,
          });
        if (draw) {
          const drawnName = /\.jpg$/.test(name) ? name : `${name}.jpg`;
          await writeAtomic(join(drawnFolder, drawnName), await drawPhoto(photo, listed, classes));
        }
      }
    });
    await writeCsv(files.counts, ["photo", ...classes, "total"], countRows);
    const { kept } = format
      ? await writeLabels(format, out, labeled, classes, { root })
      : { kept: [] };
    if (kept.length > 0) {
      onProgress?.({
        kind: "warning",
        text: `Kept ${kept.length} label files that you made or corrected, such as ${kept[0]}.`,
      });
    }
    const counts = Object.fromEntries(classes.map((name, classId) => [name, totals[classId]!]));
    return { photos: paths.length - damaged.length, counts, damaged, files };
  });
}
