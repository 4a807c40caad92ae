import { byFallingScore } from "../boxes/box.js";
import { mean, meanOfDefined } from "../lists/numbers.js";
import { countByClass, IGNORED, matchDetections, type ScoredPhoto } from "./matching.js";

// Both are spelled as NumPy's linspace computes them, so that ties fall as they do in COCO's code.
const IOU_LIMITS = Array.from({ length: 10 }, (_, at) => at * ((0.95 - 0.5) / 9) + 0.5);
export const RECALL_POINTS = Array.from({ length: 101 }, (_, at) => at * 0.01);

export interface AveragePrecision {
  /** The mean over IoU 0.5, 0.55, ... 0.95. */
  ap: number | null;
  ap50: number | null;
  ap75: number | null;
}

/** A detection's fate: for each IoU limit a bit for having found an object, then one for ignored. */
interface Outcome {
  score: number;
  bits: number;
}

/** A class's outcomes' bits by falling score, and its number of objects. */
interface Ranking {
  ranked: Int32Array;
  objects: number;
}

const foundBit = (level: number): number => 1 << level;
const ignoredBit = (level: number): number => 1 << (level + IOU_LIMITS.length);

/** The precision at each of `RECALL_POINTS`. */
function curveOf({ ranked, objects }: Ranking, level: number): number[] {
  // Precision peaks where an object is found, so the other ranks never reach the envelope.
  const precisions: number[] = [];
  let scored = 0;
  const [found, ignored] = [foundBit(level), ignoredBit(level)];
  for (let rank = 0; rank < ranked.length; rank++) {
    if (!(ranked[rank]! & ignored)) scored++;
    if (ranked[rank]! & found) precisions.push((precisions.length + 1) / scored);
  }
  for (let at = precisions.length - 2; at >= 0; at--) {
    precisions[at] = Math.max(precisions[at]!, precisions[at + 1]!);
  }
  let at = 0;
  return RECALL_POINTS.map((recall) => {
    while ((at + 1) / objects < recall) at++;
    return precisions[at] ?? 0;
  });
}

/** By class; null for one with no objects. */
function rankings(photos: readonly ScoredPhoto[], classCount: number): (Ranking | null)[] {
  const outcomes = Array.from({ length: classCount }, (): Outcome[] => []);
  for (const { truth, detections } of photos) {
    const ranked = byFallingScore(detections);
    const matches = matchDetections(ranked, truth, IOU_LIMITS);
    ranked.forEach(({ score, classId }, rank) => {
      const outcome = { score, bits: 0 };
      for (let level = 0; level < IOU_LIMITS.length; level++) {
        const match = matches[level * ranked.length + rank]!;
        if (match >= 0) outcome.bits |= foundBit(level);
        else if (match === IGNORED) outcome.bits |= ignoredBit(level);
      }
      outcomes[classId]!.push(outcome);
    });
  }
  const allTruth = photos.flatMap(({ truth }) => truth);
  return countByClass(allTruth, classCount).map((objects, classId) => {
    if (objects === 0) return null;
    const ranked = new Int32Array(byFallingScore(outcomes[classId]!).map(({ bits }) => bits));
    return { ranked, objects };
  });
}

/** Each class's precision at `RECALL_POINTS` and IoU 0.5, whose mean is its AP50. */
export function precisionCurves(
  photos: readonly ScoredPhoto[],
  classCount: number,
): (number[] | null)[] {
  return rankings(photos, classCount).map((ranking) => ranking && curveOf(ranking, 0));
}

/** COCO's AP for each class, with no cap on detections. It is null for a class with no objects. */
export function averagePrecisions(
  photos: readonly ScoredPhoto[],
  classCount: number,
): AveragePrecision[] {
  return rankings(photos, classCount).map((ranking) => {
    if (!ranking) return { ap: null, ap50: null, ap75: null };
    const areas = IOU_LIMITS.map((_, level) => mean(curveOf(ranking, level)));
    return { ap: meanOfDefined(areas), ap50: areas[0]!, ap75: areas[5]! };
  });
}
