import { statSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join, relative, resolve, sep } from "node:path";
import { z } from "zod";
import { resizeBox, scaledPhoto } from "../../augment/patch.js";
import type { Detection } from "../../boxes/box.js";
import { LABEL_FORMATS } from "../../datasets/dataset.js";
import { commonFolder } from "../../datasets/write.js";
import { countedDetections, lowestThreshold } from "../../evaluation/counted.js";
import { countByClass } from "../../evaluation/matching.js";
import { streamAtomic, writeAtomic } from "../../files/atomic.js";
import { formatCsvRows, type Value } from "../../files/csv.js";
import { digestOf } from "../../files/digest.js";
import { InputError } from "../../files/errors.js";
import { withFolderLock } from "../../files/lock.js";
import type { Monitored } from "../../files/progress.js";
import type { DetectedPhoto } from "../../inference/detect-photos.js";
import { type ModelCard, readModelCard } from "../../inference/model-card.js";
import { decodePhoto } from "../../photos/decode.js";
import { drawBoxes } from "../../photos/draw.js";
import { findPhotos, kindOf, markOutputFolder } from "../../photos/find.js";
import { inferenceFields } from "../engine-options.js";
import { parseOptions } from "../options.js";
import { detectShare } from "../shards/detect-share.js";
import { asFlags, runShard } from "../shards/record.js";
import { type Shard, shardField, type Share, shareOf } from "../shards/shard.js";
import { spoolLine } from "./label-spool.js";
import { type DetectOutcome, shardFiles } from "./merge.js";
import {
  type DetectResult,
  refuseForeignTables,
  resultOf,
  spoolPath,
  tableHeaders,
  tablePaths,
  type Tally,
  writeSpooledLabels,
} from "./outputs.js";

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
  ...shardField,
  ...inferenceFields,
});

export type DetectOptions = z.input<typeof optionsSchema> & Monitored;

interface Search extends z.output<typeof optionsSchema>, Monitored {
  card: ModelCard;
  paths: string[];
  /** A photo's name in the results. */
  nameOf: (path: string) => string;
}

type Writers = Record<"detections" | "counts" | "spool", (text: string) => Promise<void>>;

const DRAWN_FOLDER = "drawn";
const DRAWN_SIDE = { least: 640, most: 4096 };

function detectionRow(name: string, box: Detection, classes: string[]): Value[] {
  return [name, classes[box.classId], box.score, box.x1, box.y1, box.x2, box.y2];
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

async function searchInto(write: Writers, search: Search, share: Share): Promise<Tally> {
  const { card, minScore, onProgress } = search;
  const { classes } = card;
  const thresholds = minScore === undefined ? card : { thresholds: classes.map(() => minScore) };
  const options = { ...search, minScore: lowestThreshold(thresholds) };
  const totals = classes.map(() => 0);
  const damaged: string[] = [];
  for await (const photo of detectShare(search.model, share, options)) {
    const name = search.nameOf(photo.path);
    if ("error" in photo) {
      onProgress?.({ kind: "warning", text: photo.error });
      if (damaged.push(photo.path) === search.paths.length) throw new InputError(photo.error);
      await write.counts(formatCsvRows([[name, ...classes.map(() => null), null]]));
      continue;
    }
    const objects = countedDetections(photo.detections, thresholds);
    const boxes = minScore === undefined ? objects : photo.detections;
    const counts = countByClass(objects, classes.length);
    counts.forEach((count, classId) => (totals[classId]! += count));
    await write.counts(formatCsvRows([[name, ...counts, objects.length]]));
    await write.detections(formatCsvRows(boxes.map((box) => detectionRow(name, box, classes))));
    if (search.format) await write.spool(spoolLine({ ...photo, name, boxes }));
    if (search.draw) {
      const path = join(search.out, DRAWN_FOLDER, /\.jpg$/.test(name) ? name : `${name}.jpg`);
      await writeAtomic(path, await drawPhoto(photo, boxes, classes));
    }
  }
  return { photos: share.own.length - damaged.length, totals, damaged };
}

/** Writes the tables and the spool of boxes as it goes, and holds none of them in memory. */
function searchPhotos(search: Search, share: Share): Promise<Tally> {
  const { out, shard, card } = search;
  const [files, headers] = [tablePaths(out, shard), tableHeaders(card.classes)];
  return streamAtomic(files.counts, (counts) =>
    streamAtomic(files.detections, (detections) =>
      streamAtomic(spoolPath(out, shard), async (spool) => {
        await counts(headers.counts);
        await detections(headers.detections);
        return searchInto({ counts, detections, spool }, search, share);
      }),
    ),
  );
}

function searchAll(search: Search): Promise<Tally> {
  const { out, format, card, paths } = search;
  return withFolderLock(out, async () => {
    try {
      const tally = await searchPhotos(search, { earlier: [], own: paths });
      if (format) await writeSpooledLabels(format, out, [spoolPath(out)], card.classes, search);
      return tally;
    } finally {
      await rm(spoolPath(out), { force: true });
    }
  });
}

async function searchShard(search: Search, shard: Shard): Promise<Tally> {
  const { out, card, paths, format, minScore, draw = false, size, precision } = search;
  const job = {
    model: digestOf([await readFile(search.model)]),
    "photo list": digestOf(paths.map(search.nameOf)),
    ...asFlags({ format, minScore, draw, size, precision }),
  };
  return runShard(out, { shard, command: "detect", job }, async (): Promise<DetectOutcome> => {
    const tally = await searchPhotos(search, shareOf(paths, shard));
    const bytes = shardFiles(out, shard, format).map((path) => statSync(path).size);
    return { ...tally, classes: card.classes, format, bytes };
  });
}

/** Photos are named from the folder that holds all the inputs, however their files lie below it. */
async function photoNamer(photos: readonly string[]): Promise<Search["nameOf"]> {
  const inputs = await Promise.all(
    photos.map(async (input) =>
      (await kindOf(input)) === "folder" ? resolve(input, "*") : resolve(input),
    ),
  );
  const root = commonFolder(inputs);
  return (path) => relative(root, path).replaceAll(sep, "/");
}

/** Finds and counts objects on photos, and writes `detections.csv` and `counts.csv`. */
export async function detect({
  onProgress,
  signal,
  ...given
}: DetectOptions): Promise<DetectResult> {
  const options = parseOptions(optionsSchema, given);
  const { photos, out, shard } = options;
  const card = await readModelCard(options.model);
  const paths = await findPhotos(photos);
  const files = tablePaths(out, shard);
  await refuseForeignTables(files);
  // Better known now than when all the shards have run.
  if (shard) await refuseForeignTables(tablePaths(out));
  const drawnFolder = resolve(out, DRAWN_FOLDER);
  if (options.draw && !(await markOutputFolder(drawnFolder))) {
    throw new InputError(
      `${drawnFolder}: this folder holds your own photos. Choose another --out.`,
    );
  }
  const search = { ...options, onProgress, signal, card, paths, nameOf: await photoNamer(photos) };
  return resultOf(
    await (shard ? searchShard(search, shard) : searchAll(search)),
    card.classes,
    files,
  );
}
