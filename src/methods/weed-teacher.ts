// WeedTeacher (Deng and Lu 2025). After a burn-in, the averaged model labels unlabelled photos by
// test-time augmentation and weighted boxes fusion, at thresholds calibrated for each class, and the
// student learns from mosaics and blends of them with the detector's own loss.
import type { WeedTeacherConfig } from "./config.js";
import type { Method, MethodContext, Step } from "./method.js";
import { type Labeler, type Round, Rounds, roundSteps } from "./rounds.js";
import { teacherFit } from "./sightings.js";

const MOST_PHOTOS = 1000;

export function weedTeacher(
  config: Omit<WeedTeacherConfig, "kind">,
  context: MethodContext,
  labeler?: Labeler,
): Method<Round> {
  const augmentation = { ...context.augmentation, mosaic: config.mosaic, mixup: config.mixup };
  const rounds = new Rounds(context, { ...config, mostPhotos: MOST_PHOTOS, augmentation }, labeler);

  async function nextRound(step: Step): Promise<void> {
    const mustProve = rounds.current.sources.length === 0 && config.leastFit > 0;
    if (mustProve && (await teacherFit(context, rounds.look(step.random))) < config.leastFit) {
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
