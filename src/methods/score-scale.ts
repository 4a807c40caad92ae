// In a short run on hard photos, a teacher's scores may all lie under a fixed threshold. Every object
// is then taught as background, which lowers the scores further. So default thresholds come down
// with the scores that the teacher gives to labelled objects.
import { clamp, sumOf } from "../lists/numbers.js";
import type { MethodContext, Step } from "./method.js";
import { sightLabeled } from "./sightings.js";

/** The default thresholds suit a teacher that counts labelled photos right at this score. */
const USUAL_SCORE = 0.35;
const FAINTEST_SCORE = 0.05;
const LOOK = { photos: 6, windowSide: 448, timesInRun: 8 };

export interface ScaleReading {
  /** The step at which the teacher is next measured. */
  until: number;
  share: number;
}

export class ScoreScale {
  reading: ScaleReading | undefined;

  constructor(private readonly context: MethodContext) {}

  /** What a default threshold is multiplied by; at most 1. */
  async at({ index, plannedSteps, random }: Step): Promise<number> {
    if (this.reading && index < this.reading.until) return this.reading.share;
    const look = { windowSide: LOOK.windowSide, minScore: FAINTEST_SCORE, random };
    const seen = await sightLabeled(this.context, LOOK.photos, look);
    const objects = sumOf(seen, ({ truth }) => truth.length);
    const scores = seen.flatMap(({ detections }) => detections.map(({ score }) => score));
    const counting = scores.sort((a, b) => b - a)[objects - 1] ?? FAINTEST_SCORE;
    const share = objects > 0 ? clamp(counting / USUAL_SCORE) : (this.reading?.share ?? 1);
    this.reading = { until: index + plannedSteps / LOOK.timesInRun, share };
    return share;
  }
}
