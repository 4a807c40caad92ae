import { realpathSync } from "node:fs";
import { type Dataset, isLabeled, type LabeledPhoto, type Photo } from "../../datasets/dataset.js";
import { keepLabels } from "../../datasets/keep-labels.js";
import { leakedPhotos } from "../../datasets/leaks.js";
import { mergeDatasets, withClasses } from "../../datasets/merge.js";
import { readDataset, requireSound } from "../../datasets/read.js";
import { holdOut } from "../../datasets/split.js";
import { InputError } from "../../files/errors.js";
import { isPhotoPath } from "../../photos/find.js";
import { counted } from "../../report/format.js";
import type { TrainingData } from "../../training/plan.js";
import type { HiddenLabels } from "../../training/pseudo-label-log.js";
import type { ValidationSource } from "../../training/summary.js";
import { readScoredPhotos, warnOfProblems } from "../labeled-photos.js";
import type { Request } from "./options.js";

export interface GatheredData extends TrainingData {
  source: ValidationSource;
  /** Of the unlabelled photos whose labels `--labeled` took away. */
  hiddenLabels: HiddenLabels;
}

/** The photos that a run may draw on, before each has its use. */
export interface Sources {
  dataset: Dataset;
  further: { photos: Photo[]; heldOut: Photo[] };
}

type Warn = (text: string) => void;

/** The photos of further folders without their labels, and any that those folders hold out. */
async function readUnlabeled(folders: string[], warn: Warn): Promise<Sources["further"]> {
  const sets = await Promise.all(folders.map((folder) => readDataset(folder)));
  const photos = sets.flatMap(({ train, val, test, problems }) => {
    warnOfProblems(
      problems.filter(({ file }) => isPhotoPath(file)),
      warn,
    );
    // A folder that is nothing but a split was named on purpose.
    return train.length > 0 ? train : [...val, ...test];
  });
  return {
    photos: photos.map(({ path, width, height }) => ({ path, width, height })),
    heldOut: sets.flatMap(({ train, val, test }) => (train.length > 0 ? [...val, ...test] : [])),
  };
}

/** Each photo once, under whatever link. The first mention wins. */
function distinct(photos: readonly Photo[]): Photo[] {
  const taken = new Set<string>();
  return photos.filter(({ path }) => taken.size < taken.add(realpathSync.native(path)).size);
}

/** Drops the photos that are held out, and their copies. */
async function withoutLeaks(
  photos: Photo[],
  heldOut: readonly Photo[],
  warn: Warn,
): Promise<Photo[]> {
  const leaks = await leakedPhotos(photos, heldOut);
  const copies = [...leaks].filter(([path, twin]) => path !== twin);
  if (copies.length > 0) {
    const [path, twin] = copies[0]!;
    warn(
      `Training leaves out ${counted(copies.length, "copy", "copies")} of held-out photos, such as ${path} (of ${twin}).`,
    );
  }
  return photos.filter(({ path }) => !leaks.has(path));
}

async function chooseValidation(
  { val }: Pick<Request, "val">,
  dataset: Dataset,
  pool: Photo[],
  seed: number,
  warn: Warn,
): Promise<{ train: Photo[]; validation: LabeledPhoto[]; source: ValidationSource }> {
  if (val === "none") return { train: pool, validation: [], source: "none" };
  if (val) {
    const given = await readScoredPhotos(val, warn);
    const validation = withClasses(given.photos, given.classes, dataset.classes);
    return { train: await withoutLeaks(pool, validation, warn), validation, source: "given" };
  }
  const own = dataset.val.filter(isLabeled);
  if (own.length > 0) return { train: pool, validation: own, source: "split" };
  const held = holdOut(pool, seed);
  return {
    train: held.train,
    validation: held.val,
    source: held.val.length > 0 ? "held-out" : "none",
  };
}

export async function readSources(
  request: Pick<Request, "data" | "unlabeled">,
  warn: Warn,
): Promise<Sources> {
  const dataset = mergeDatasets(await Promise.all(request.data.map((data) => readDataset(data))));
  requireSound(dataset);
  warnOfProblems(dataset.problems, warn);
  return { dataset, further: await readUnlabeled(request.unlabeled, warn) };
}

export async function gatherData(
  request: Request,
  seed: number,
  warn: Warn,
): Promise<GatheredData> {
  return assignPhotos(await readSources(request, warn), request, seed, warn);
}

/** Decides each photo's use. Validation and test photos are never trained on. */
export async function assignPhotos(
  { dataset, further }: Sources,
  request: Pick<Request, "data" | "labeled" | "val">,
  seed: number,
  warn: Warn,
): Promise<GatheredData> {
  const own =
    request.labeled === undefined
      ? dataset.train
      : await keepLabels(dataset.train, request.labeled, seed);
  const heldOut = [...dataset.val, ...dataset.test, ...further.heldOut];
  const pool = await withoutLeaks(distinct([...own, ...further.photos]), heldOut, warn);
  const { train, validation, source } = await chooseValidation(request, dataset, pool, seed, warn);

  const labeled = train.filter(isLabeled);
  const taught = new Set(
    labeled.flatMap(({ boxes }) => boxes.flatMap((box) => (box.crowd ? [] : box.classId))),
  );
  if (taught.size === 0) {
    const cause =
      own.some(isLabeled) && source === "given" && labeled.length === 0
        ? `every labelled photo is also in ${request.val}. Give --val other photos`
        : "no training photo has a labelled object. Label a dozen photos";
    throw new InputError(`${request.data.join(", ")}: ${cause}.`);
  }
  const untaught = dataset.classes.filter((_, classId) => !taught.has(classId));
  if (untaught.length > 0) {
    warn(`No training label shows ${untaught.join(", ")}, so the model will not find any.`);
  }
  const unlabeled = train.filter((photo) => !isLabeled(photo));
  const isUnlabeled = new Set(unlabeled.map(({ path }) => path));
  const hidden = dataset.train.filter(isLabeled).filter(({ path }) => isUnlabeled.has(path));
  const hiddenLabels = new Map(hidden.map((photo) => [photo.path, photo]));
  return { classes: dataset.classes, labeled, unlabeled, validation, source, hiddenLabels };
}
