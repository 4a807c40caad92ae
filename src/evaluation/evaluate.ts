import type { Detection } from "../boxes/box.js";
import type { Truth } from "../datasets/dataset.js";
import { sum, meanOfDefined } from "../lists/numbers.js";
import { averagePrecisions, type AveragePrecision } from "./average-precision.js";
import { countError, type CountError } from "./count-error.js";
import { countedDetections, type Thresholds } from "./counted.js";
import {
  countByClass,
  FOUND_IOU,
  IGNORED,
  matchDetections,
  UNMATCHED,
  type ScoredPhoto,
} from "./matching.js";

export interface ClassEvaluation extends AveragePrecision {
  name: string;
  /** True objects of this class. */
  boxes: number;
  threshold: number;
  precision: number | null;
  recall: number | null;
}

export interface Confusion {
  /** The classes, then "background". */
  labels: string[];
  /** [true, counted]. The last row holds false detections and the last column missed objects. */
  matrix: number[][];
}

/** Scores are fractions from 0 to 1, and null where they are undefined. */
export interface Evaluation {
  map: number | null;
  map50: number | null;
  map75: number | null;
  /** Over all objects together, at the classes' thresholds and IoU 0.5. */
  precision: number | null;
  recall: number | null;
  perClass: ClassEvaluation[];
  confusion: Confusion;
  countError: CountError;
}

export interface EvaluationOptions extends Thresholds {
  classes: readonly string[];
  /** The classes that mean germinated. */
  germinated?: readonly number[];
}

function ratio(part: number, whole: number): number | null {
  return whole > 0 ? part / whole : null;
}

/**
 * Adds one photo to `matrix` and gives the detections that it scored. Matches within a class are
 * made first, so that the diagonal holds exactly the true positives.
 */
function addToConfusion(matrix: number[][], counted: Detection[], truth: Truth[]): Detection[] {
  const background = matrix.length - 1;
  const own = matchDetections(counted, truth, [FOUND_IOU]);
  const found = new Set(own);
  const strays = counted.filter((_, rank) => own[rank] === UNMATCHED);
  const unfound = truth.filter((box, id) => !box.crowd && !found.has(id));
  const other = matchDetections(strays, unfound, [FOUND_IOU], { acrossClasses: true });
  const mistaken = new Set(other);
  counted.forEach(({ classId }, rank) => {
    if (own[rank]! >= 0) matrix[classId]![classId]!++;
  });
  strays.forEach(({ classId }, at) => {
    matrix[unfound[other[at]!]?.classId ?? background]![classId]!++;
  });
  unfound.forEach(({ classId }, id) => {
    if (!mistaken.has(id)) matrix[classId]![background]!++;
  });
  return counted.filter((_, rank) => own[rank] !== IGNORED);
}

/** Scores detections against labels. Give low-scoring detections too, since AP ranks them all. */
export function evaluateDetections(
  photos: readonly ScoredPhoto[],
  { classes, thresholds, sizeThresholds, germinated = [] }: EvaluationOptions,
): Evaluation {
  const labels = [...classes, "background"];
  const matrix = labels.map(() => labels.map(() => 0));
  const counts = photos.map(({ truth, detections }) => {
    const scored = addToConfusion(
      matrix,
      countedDetections(detections, { thresholds, sizeThresholds }),
      truth,
    );
    return {
      truth: countByClass(truth, classes.length),
      counted: countByClass(scored, classes.length),
    };
  });
  const errors = countError(counts, classes, germinated);
  const right = classes.map((_, id) => matrix[id]![id]!);
  const perClass = averagePrecisions(photos, classes.length).map((precisions, id) => {
    const { name, truth, counted } = errors.perClass[id]!;
    return {
      name,
      boxes: truth,
      ...precisions,
      threshold: thresholds[id]!,
      precision: ratio(right[id]!, counted),
      recall: ratio(right[id]!, truth),
    };
  });
  return {
    map: meanOfDefined(perClass.map(({ ap }) => ap)),
    map50: meanOfDefined(perClass.map(({ ap50 }) => ap50)),
    map75: meanOfDefined(perClass.map(({ ap75 }) => ap75)),
    precision: ratio(sum(right), errors.counted),
    recall: ratio(sum(right), errors.truth),
    perClass,
    confusion: { labels, matrix },
    countError: errors,
  };
}
