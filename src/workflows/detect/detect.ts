import { statSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join, relative, resolve, sep } from "node:path";
import { z } from "zod";
import { resizeBox, scaledPhoto } from "../../augment/patch.js";
import type { Detection } from "../../boxes/box.js";
import { LABEL_FORMATS } from "../../datasets/dataset.js";
import { commonFolder } from "../../datasets/layout.js";
import { countedDetections, lowestThreshold, type Thresholds } from "../../evaluation/counted.js";
import { countByClass } from "../../evaluation/matching.js";
import { streamAtomic, writeAtomic } from "../../files/atomic.js";
import { formatCsvRows, type Value } from "../../files/csv.js";
import { digestOf } from "../../files/digest.js";
import { InputError } from "../../files/errors.js";
import { withFolderLock } from "../../files/lock.js";
import type { Monitored } from "../../files/progress.js";
import { version } from "../../files/version.js";
import type { DetectedPhoto } from "../../inference/detect-photos.js";
import { type ModelCard, readModelCard } from "../../inference/model-card.js";
import { decodePhoto } from "../../photos/decode.js";
import { drawBoxes } from "../../photos/draw.js";
import { findPhotos, kindOf, markOutputFolder } from "../../photos/find.js";
import { inferenceFields } from "../engine-options.js";
import { parseOptions } from "../options.js";
import { detectShare } from "../shards/detect-share.js";
import { asFlags, runShard } from "../shards/record.js";
import { type Shard, shardField, shardFolder, type Share, shareOf } from "../shards/shard.js";
import { type Finding, withFindings } from "./journal.js";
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
  /** What decides the results besides the photos, under the names that the user is told. */
  job: Record<string, unknown>;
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

function thresholdsOf({ card, minScore }: Search): Thresholds {
  return minScore === undefined ? card : { thresholds: card.classes.map(() => minScore) };
}

/** The objects that are counted, and the boxes that are listed. */
function select(found: Detection[], search: Search): Record<"objects" | "boxes", Detection[]> {
  const objects = countedDetections(found, thresholdsOf(search));
  return { objects, boxes: search.minScore === undefined ? objects : found };
}

async function* findAndDraw(search: Search, share: Share): AsyncGenerator<Finding> {
  const options = { ...search, minScore: lowestThreshold(thresholdsOf(search)) };
  for await (const photo of detectShare(search.model, share, options)) {
    if ("error" in photo) {
      search.onProgress?.({ kind: "warning", text: photo.error });
      yield photo;
      continue;
    }
    const { path, width, height, detections } = photo;
    if (search.draw) {
      const name = search.nameOf(path);
      await writeAtomic(
        join(search.out, DRAWN_FOLDER, /\.jpg$/.test(name) ? name : `${name}.jpg`),
        await drawPhoto(photo, select(detections, search).boxes, search.card.classes),
      );
    }
    yield { path, width, height, detections };
  }
}

async function tabulate(
  write: Writers,
  search: Search,
  findings: Iterable<Finding>,
): Promise<Tally> {
  const { classes } = search.card;
  const tally: Tally = { photos: 0, totals: classes.map(() => 0), damaged: [] };
  for (const photo of findings) {
    const name = search.nameOf(photo.path);
    if ("error" in photo) {
      if (tally.damaged.push(photo.path) === search.paths.length) throw new InputError(photo.error);
      await write.counts(formatCsvRows([[name, ...classes.map(() => null), null]]));
      continue;
    }
    const { objects, boxes } = select(photo.detections, search);
    const counts = countByClass(objects, classes.length);
    tally.photos++;
    counts.forEach((count, classId) => (tally.totals[classId]! += count));
    await write.counts(formatCsvRows([[name, ...counts, objects.length]]));
    await write.detections(formatCsvRows(boxes.map((box) => detectionRow(name, box, classes))));
    if (search.format) await write.spool(spoolLine({ ...photo, name, boxes }));
  }
  return tally;
}

/** Writes the tables and the spool of boxes, and holds none of them in memory. */
function searchPhotos(search: Search, share: Share): Promise<Tally> {
  const { out, shard, card } = search;
  const [files, headers] = [tablePaths(out, shard), tableHeaders(card.classes)];
  const journal = {
    folder: shard ? shardFolder(out, shard) : out,
    job: digestOf([search.job, version]),
  };
  const writeTables = (findings: Iterable<Finding>): Promise<Tally> =>
    streamAtomic(files.counts, (counts) =>
      streamAtomic(files.detections, (detections) =>
        streamAtomic(spoolPath(out, shard), async (spool) => {
          await counts(headers.counts);
          await detections(headers.detections);
          return tabulate({ counts, detections, spool }, search, findings);
        }),
      ),
    );
  return withFindings(journal, share, (rest) => findAndDraw(search, rest), writeTables);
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
  const { out, card, paths, format } = search;
  const job = { ...search.job, "photo list": digestOf(paths.map(search.nameOf)) };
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
  const { format, minScore, draw = false, size, precision } = options;
  const job = {
    model: digestOf([await readFile(options.model)]),
    ...asFlags({ format, minScore, draw, size, precision }),
  };
  const nameOf = await photoNamer(photos);
  const search = { ...options, onProgress, signal, card, paths, job, nameOf };
  return resultOf(
    await (shard ? searchShard(search, shard) : searchAll(search)),
    card.classes,
    files,
  );
}
