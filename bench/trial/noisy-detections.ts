import type { Detection } from "../../src/boxes/box.js";
import { Random } from "../../src/random/random.js";
import type { SeriesPlan, TrialPlan } from "../../src/simulate/plan.js";
import { trueBoxes } from "../../src/simulate/truth.js";

/** A detector's faults, each as a chance per seed and photo. */
export interface Faults {
  missed: number;
  wrongClass: number;
  /** A second, weaker box of the other class. */
  doubled: number;
  /** A box where there is nothing. */
  invented: number;
  /** The standard deviation of each edge, as a share of the box's side. */
  jitter: number;
}

const USUAL_FAULTS: Faults = {
  missed: 0.05,
  wrongClass: 0.03,
  doubled: 0.15,
  invented: 0.03,
  jitter: 0.04,
};

/** Suits the scores that `noisyDetections` gives. */
export const NOISY_THRESHOLDS = [0.35, 0.35];

/** The true boxes of a simulated photo, spoiled as a detector would. A murky photo has none. */
export function noisyDetections(
  plan: TrialPlan,
  series: SeriesPlan,
  frame: number,
  faults: Faults = USUAL_FAULTS,
): Detection[] {
  if (series.frames[frame]!.state !== "clear") return [];
  const random = new Random(plan.settings.seed, "detections", series.name, frame);
  const detections: Detection[] = [];
  for (const { x1, y1, x2, y2, classId } of trueBoxes(plan, series, frame)) {
    const shaken = (classId: number, score: number): Detection => ({
      x1: random.normal(x1, faults.jitter * (x2 - x1)),
      y1: random.normal(y1, faults.jitter * (y2 - y1)),
      x2: random.normal(x2, faults.jitter * (x2 - x1)),
      y2: random.normal(y2, faults.jitter * (y2 - y1)),
      classId,
      score,
    });
    if (random.chance(faults.invented)) {
      const x = random.uniform(0, plan.photoSize.width);
      const y = random.uniform(0, plan.photoSize.height);
      const side = Math.min(x2 - x1, y2 - y1);
      const box = { x1: x, y1: y, x2: x + side, y2: y + side };
      detections.push({ ...box, classId: random.integer(2), score: random.uniform(0.1, 0.6) });
    }
    if (random.chance(faults.missed)) continue;
    const seenAs = random.chance(faults.wrongClass) ? 1 - classId : classId;
    detections.push(shaken(seenAs, random.uniform(0.4, 0.9)));
    if (random.chance(faults.doubled)) {
      detections.push(shaken(1 - seenAs, random.uniform(0.1, 0.45)));
    }
  }
  return detections;
}
