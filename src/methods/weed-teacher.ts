// WeedTeacher (Deng and Lu 2025). After a burn-in, the averaged model labels unlabelled photos by
// test-time augmentation and weighted boxes fusion, at thresholds calibrated for each class, and the
// student learns from mosaics and blends of them with the detector's own loss.
//
// Four views cost the teacher as much as a training pass costs the student, so photos are labelled
// whole, in rounds, and each gives several crops. Calibration uses the round's own detections.
import { wholeOf } from "../augment/patch.js";
import { drawView, type Source } from "../augment/training-views.js";
import { area } from "../boxes/box.js";
import { calibrate, densities, DOUBTFUL_SCORE, pseudoLabels } from "./calibration.js";
import type { WeedTeacherConfig } from "./config.js";
import { type Method, type MethodContext, type Step, unlabeledCount } from "./method.js";
import { sight, teacherFit } from "./sightings.js";

/** The paper calibrates in each of its 36 epochs. Long runs here do so more often. */
const ROUNDS_IN_RUN = 36;
const ROUND_STEPS = { least: 4, most: 100 };
const ROUND_PHOTOS = { least: 8, most: 1000 };
/** How often, on average, the student sees a pixel that the teacher has labelled. */
const REUSE = 2;
/** The teacher labels at most this square of a large photo, unless views are larger. */
const WINDOW_SIDE = 640;

interface Round {
  /** The step at which the next round is due. */
  until: number;
  /** Empty until the teacher begins to teach. */
  sources: Source[];
}

function bounded(value: number, { least, most }: { least: number; most: number }): number {
  return Math.min(most, Math.max(least, Math.round(value)));
}

export function weedTeacher(config: WeedTeacherConfig, context: MethodContext): Method<Round> {
  const { unlabeled, viewSide } = context;
  const count = unlabeledCount(context, config.unlabeledShare);
  const windowSide = Math.max(WINDOW_SIDE, 2 * viewSide);
  const minScore = Math.min(DOUBTFUL_SCORE, config.lowestThreshold);
  const labeledDensities = densities(context.labeled, context.classCount);
  const augmentation = { ...context.augmentation, mosaic: config.mosaic, mixup: config.mixup };
  let round: Round = { until: 0, sources: [] };

  async function nextRound({ index, plannedSteps, random }: Step): Promise<Round> {
    const steps = bounded(plannedSteps / ROUNDS_IN_RUN, ROUND_STEPS);
    const look = { windowSide, minScore, random };
    const mustProve = round.sources.length === 0 && config.leastFit > 0;
    if (mustProve && (await teacherFit(context, look)) < config.leastFit) {
      return { until: index + 2 * steps, sources: [] };
    }
    const photos = random.shuffled(unlabeled);
    const windowArea = Math.min(area(wholeOf(photos[0]!)), windowSide ** 2);
    const wanted = bounded((steps * count * viewSide ** 2) / windowArea / REUSE, ROUND_PHOTOS);
    const sightings = await sight(context, photos.slice(0, wanted), { ...look, views: 4 });
    if (sightings.length === 0) return { ...round, until: index + steps };
    const thresholds = calibrate(sightings, labeledDensities, config);
    const sources = sightings.map(({ photo, region, views }) => ({
      photo,
      region,
      ...pseudoLabels(views, thresholds, config),
    }));
    return { until: index + steps, sources };
  }

  return {
    async views(step) {
      if (step.progress < config.burnIn || count === 0) return [];
      if (step.index >= round.until) round = await nextRound(step);
      const { sources } = round;
      return Array.from({ length: sources.length > 0 ? count : 0 }, () => ({
        ...drawView(step.random.pick(sources), sources, viewSide, augmentation, step.random),
        weight: config.weight,
      }));
    },
    save: () => round,
    restore: (saved) => (round = saved),
  };
}
