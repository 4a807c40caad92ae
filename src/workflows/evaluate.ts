import { z } from "zod";
import { germinatedClasses } from "../datasets/class-meaning.js";
import type { LabeledPhoto } from "../datasets/dataset.js";
import { findClass, withClasses } from "../datasets/merge.js";
import { evaluateDetections, type Evaluation } from "../evaluation/evaluate.js";
import type { ScoredPhoto } from "../evaluation/matching.js";
import { InputError } from "../files/errors.js";
import type { Monitored } from "../files/progress.js";
import { detectPhotos, type DetectPhotosOptions } from "../inference/detect-photos.js";
import { readModelCard } from "../inference/model-card.js";
import { inferenceFields } from "./engine-options.js";
import { readScoredPhotos } from "./labeled-photos.js";
import { parseOptions } from "./options.js";

const optionsSchema = z.strictObject({
  model: z.string().min(1),
  data: z.string().min(1),
  /** The classes that mean germinated. By default, those whose names say so. */
  germinated: z.array(z.string()).optional(),
  ...inferenceFields,
});

export type EvaluateOptions = z.input<typeof optionsSchema> & Monitored;

export interface EvaluateResult extends Evaluation {
  /** How many photos were scored, and whether they are the validation split or all of the set. */
  photos: number;
  split: "validation" | "all";
}

function classIds(names: string[], classes: string[], model: string): number[] {
  return names.map((name) => {
    const classId = findClass(classes, name);
    if (classId >= 0) return classId;
    throw new InputError(
      `${model}: the model has no class "${name}". Its classes are ${classes.join(", ")}.`,
    );
  });
}

/** Scores a model on labelled photos. Damaged ones are named in warnings, and left out. */
export async function scoreModel(
  model: string,
  set: { photos: readonly LabeledPhoto[]; classes: readonly string[] },
  { germinated: named, ...options }: DetectPhotosOptions & { germinated?: string[] },
): Promise<Omit<EvaluateResult, "split">> {
  const { classes, thresholds, sizeThresholds } = await readModelCard(model);
  const germinated = named ? classIds(named, classes, model) : germinatedClasses(classes);
  const truths = new Map(
    withClasses(set.photos, set.classes, classes).map(({ path, boxes }) => [path, boxes]),
  );
  const scored: ScoredPhoto[] = [];
  for await (const photo of detectPhotos(model, [...truths.keys()], options)) {
    if ("error" in photo) options.onProgress?.({ kind: "warning", text: photo.error });
    else scored.push({ truth: truths.get(photo.path)!, detections: photo.detections });
  }
  if (scored.length === 0) {
    throw new InputError(
      `${set.photos[0]?.path}: this and every other labelled photo is damaged. Copy them again.`,
    );
  }
  return {
    ...evaluateDetections(scored, { classes, thresholds, sizeThresholds, germinated }),
    photos: scored.length,
  };
}

/** Scores a model on a data set's validation split, or on all of it if it has none. */
export async function evaluate({
  onProgress,
  signal,
  ...given
}: EvaluateOptions): Promise<EvaluateResult> {
  const { model, data, ...options } = parseOptions(optionsSchema, given);
  // A wrong model is named before a large data set is read.
  await readModelCard(model);
  const set = await readScoredPhotos(data, (text) => onProgress?.({ kind: "warning", text }));
  return {
    ...(await scoreModel(model, set, { ...options, onProgress, signal })),
    split: set.split,
  };
}
