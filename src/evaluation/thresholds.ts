import { smallest, sum } from "../lists/numbers.js";
import { countedDetections } from "./counted.js";
import { FOUND_IOU, IGNORED, matchDetections, type ScoredPhoto } from "./matching.js";

/** For a model that found nothing to judge it by. */
const DEFAULT_THRESHOLD = 0.25;
const CANDIDATES = Array.from({ length: 94 }, (_, at) => (at + 2) / 100);
/** A count that is 10% off costs about as much as 1.25 points of F1. */
const BIAS_WEIGHT = 0.25;
/** Thresholds within this of the best merit are as good as it. */
const PLATEAU = 0.01;
/** Counts within this share of the objects are as good as each other. */
const COUNT_SLACK = 0.01;
/** A class with this many objects trusts its own curve as much as that of all classes together. */
const PRIOR_OBJECTS = 10;
/**
 * No class goes under this share of the threshold that suits all classes together. One that is
 * always outscored would otherwise fill its count with whatever faint boxes are left.
 */
export const LEAST_SHARE = 0.5;

/** `counted` and `right` hold the detections at or above each candidate. */
interface Tally {
  objects: number;
  counted: number[];
  right: number[];
}

function emptyTally(): Tally {
  return { objects: 0, counted: CANDIDATES.map(() => 0), right: CANDIDATES.map(() => 0) };
}

function merits({ objects, counted, right }: Tally): number[] {
  return counted.map(
    (count, at) =>
      (2 * right[at]! - BIAS_WEIGHT * Math.abs(count - objects)) / Math.max(1, count + objects),
  );
}

/** Of the thresholds with about the best merit, the middle one of those that count about best. */
function middleOfPlateau(merit: number[], { objects, counted }: Tally): number {
  const best = Math.max(...merit);
  const good = [...CANDIDATES.keys()].filter((at) => merit[at]! >= best - PLATEAU);
  const miss = (at: number): number => Math.abs(counted[at]! - objects);
  const tolerated = smallest(good, miss) + Math.max(1, COUNT_SLACK * objects);
  const fair = good.filter((at) => miss(at) <= tolerated);
  return CANDIDATES[fair[fair.length >> 1]!]!;
}

/** For each class, the score threshold with the best F1, leaning towards unbiased counts. */
export function chooseThresholds(photos: readonly ScoredPhoto[], classCount: number): number[] {
  const tallies = Array.from({ length: classCount }, emptyTally);
  const pooled = emptyTally();
  const lowest = tallies.map(() => CANDIDATES[0]!);
  for (const { truth, detections } of photos) {
    for (const { classId, crowd } of truth) if (!crowd) tallies[classId]!.objects++;
    const ranked = countedDetections(detections, { thresholds: lowest });
    const matches = matchDetections(ranked, truth, [FOUND_IOU]);
    ranked.forEach(({ score, classId }, rank) => {
      if (matches[rank] === IGNORED) return;
      for (const { counted, right } of [tallies[classId]!, pooled]) {
        for (let at = 0; at < CANDIDATES.length && score >= CANDIDATES[at]!; at++) {
          counted[at]!++;
          if (matches[rank]! >= 0) right[at]!++;
        }
      }
    });
  }
  if (pooled.right[0] === 0) return tallies.map(() => DEFAULT_THRESHOLD);
  pooled.objects = sum(tallies.map(({ objects }) => objects));
  const shared = merits(pooled);
  return tallies.map((tally) => {
    // A class that was never found has a curve that only rewards false detections.
    const trust = tally.right[0] === 0 ? 0 : tally.objects / (tally.objects + PRIOR_OBJECTS);
    const blended = merits(tally).map((own, at) => trust * own + (1 - trust) * shared[at]!);
    return Math.max(middleOfPlateau(blended, tally), LEAST_SHARE * middleOfPlateau(shared, pooled));
  });
}
