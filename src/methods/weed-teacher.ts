// WeedTeacher (Deng and Lu 2025). After a burn-in, the averaged model labels unlabelled photos by
// test-time augmentation and weighted boxes fusion, at thresholds calibrated for each class, and the
// student learns from mosaics and blends of them with the detector's own loss.
//
// Four views cost the teacher as much as a training pass costs the student, so photos are labelled
// whole, in rounds, and each gives several crops. Calibration uses the round's own detections.
import { type ScaledPhoto, UPRIGHT, wholeOf } from "../augment/patch.js";
import { drawView, type Source } from "../augment/training-views.js";
import { area } from "../boxes/box.js";
import { plainPatch, predictPatches } from "../inference/predict.js";
import type { Random } from "../random/random.js";
import { calibrate, densities, fuseViews, type Sighting } from "./calibration.js";
import type { WeedTeacherConfig } from "./config.js";
import { type Method, type MethodContext, type Step, unlabeledCount } from "./method.js";
import { randomWindow } from "./windows.js";

const FLIPS = [false, true].flatMap((flipY) =>
  [false, true].map((flipX) => ({ ...UPRIGHT, flipX, flipY })),
);
/** The paper calibrates in each of its 36 epochs. Long runs here do so more often. */
const ROUNDS_IN_RUN = 36;
const ROUND_STEPS = { least: 4, most: 100 };
const ROUND_PHOTOS = { least: 8, most: 1000 };
/** How often, on average, the student sees a pixel that the teacher has labelled. */
const REUSE = Number(process.env.X_REUSE ?? 2);
/** The teacher labels at most this square of a large photo, unless views are larger. */
const WINDOW_SIDE = 640;
const PHOTOS_AT_ONCE = 8;

interface Round {
  /** The step at which the next round is due. */
  until: number;
  thresholds: number[];
  sources: Source[];
}

export function weedTeacher(config: WeedTeacherConfig, context: MethodContext): Method<Round> {
  const { teacher, runtime, store, unlabeled, viewSide } = context;
  const count = unlabeledCount(context, config.unlabeledShare);
  const windowSide = Math.max(WINDOW_SIDE, 2 * viewSide);
  const labeledDensities = densities(context.labeled, context.classCount);
  const augmentation = {
    ...context.augmentation,
    mosaic: config.mosaic,
    mixup: config.mixup,
    ...JSON.parse(process.env.X_UAUG ?? "{}"),
  };
  let round: Round = { until: 0, thresholds: [], sources: [] };

  async function look(
    photos: ScaledPhoto[],
    random: Random,
  ): Promise<(Sighting & { photo: ScaledPhoto })[]> {
    const sightings = [];
    teacher.fuse();
    try {
      for (let start = 0; start < photos.length; start += PHOTOS_AT_ONCE) {
        const loading = store.load(photos.slice(start, start + PHOTOS_AT_ONCE));
        const pixels = await loading;
        for (const photo of photos.slice(start, start + PHOTOS_AT_ONCE)) {
          if (!pixels.has(photo.path)) continue;
          const region = randomWindow(photo, windowSide, random);
          const patches = FLIPS.map((turn) => plainPatch(photo, region, turn));
          const views = predictPatches(
            { detector: teacher, runtime },
            patches,
            pixels,
            config.lowestThreshold,
          );
          sightings.push({ photo, region, views });
        }
      }
    } finally {
      teacher.unfuse();
    }
    return sightings;
  }

  async function nextRound({ index, plannedSteps, random }: Step): Promise<Round> {
    const bounded = (value: number, { least, most }: typeof ROUND_STEPS): number =>
      Math.min(most, Math.max(least, Math.round(value)));
    const steps = bounded(plannedSteps / ROUNDS_IN_RUN, ROUND_STEPS);
    const photos = random.shuffled(unlabeled);
    const windowArea = Math.min(area(wholeOf(photos[0]!)), windowSide ** 2);
    const wanted = (steps * count * viewSide ** 2) / windowArea / REUSE;
    const sightings = await look(photos.slice(0, bounded(wanted, ROUND_PHOTOS)), random);
    if (sightings.length === 0) return { ...round, until: index + steps };
    const thresholds = calibrate(sightings, labeledDensities, config);
    const sources = sightings.map(({ views, ...place }) => ({
      ...place,
      boxes: fuseViews({ ...place, views }, thresholds, config.fusionIou),
      ignored: [],
    }));
    return { until: index + steps, thresholds, sources };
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
