// WeedTeacher (Deng and Lu 2025). After a burn-in, the averaged model labels unlabelled photos by
// test-time augmentation and weighted boxes fusion, at thresholds calibrated for each class, and the
// student learns from mosaics and blends of them with the detector's own loss.
import { area } from "../boxes/box.js";
import { sumOf } from "../lists/numbers.js";
import type { WeedTeacherConfig } from "./config.js";
import type { Method, MethodContext, Step } from "./method.js";
import { type Labeler, type Round, Rounds, type RoundSettings, roundSteps } from "./rounds.js";
import { teacherFits } from "./sightings.js";

const MOST_PHOTOS = 1000;

/** How often a step shows a labelled object: in a crop placed over it, or by the way. */
function showingsInStep({ labeled, batch, viewSide, augmentation }: MethodContext): number {
  const objects = sumOf(labeled, ({ boxes }) => boxes.length);
  const pixels = sumOf(labeled, ({ region }) => area(region));
  return batch * (augmentation.focus / Math.max(1, objects) + viewSide ** 2 / pixels);
}

/** What a method that is built on this one changes. */
export interface Variations {
  labeler?: Labeler;
  /** What the teacher waits for, where that is known only once photos have been looked at. */
  patience?: () => Promise<Pick<WeedTeacherConfig, "leastFit" | "leastShowings">>;
}

export function weedTeacher(
  config: Omit<WeedTeacherConfig, "kind"> & Pick<RoundSettings, "remembers">,
  context: MethodContext,
  { labeler, patience }: Variations = {},
): Method<Round> {
  const augmentation = { ...context.augmentation, mosaic: config.mosaic, mixup: config.mixup };
  const rounds = new Rounds(context, { ...config, mostPhotos: MOST_PHOTOS, augmentation }, labeler);
  const showings = showingsInStep(context);

  async function nextRound(step: Step): Promise<void> {
    const { leastFit, leastShowings } = (await patience?.()) ?? config;
    if (step.index * showings < leastShowings) return;
    const mustProve = rounds.current.sources.length === 0 && leastFit > 0;
    if (mustProve && !(await teacherFits(context, leastFit, rounds.look(step.random)))) {
      rounds.current = { until: step.index + 2 * roundSteps(step.plannedSteps), sources: [] };
    } else await rounds.begin(step);
  }

  return {
    async views(step) {
      if (step.progress < config.burnIn || rounds.viewCount === 0) return [];
      if (step.index >= rounds.current.until) await nextRound(step);
      return rounds.views(step.random);
    },
    save: () => rounds.current,
    restore: (saved) => (rounds.current = saved),
  };
}
