// Mean Teacher (Tarvainen and Valpola 2017) for detection: on every step the averaged model labels
// a weak view, and the student learns those boxes on a strong view of the same ground.
import { predictPatches } from "../inference/predict.js";
import type { MeanTeacherConfig } from "./config.js";
import type { Method, MethodContext } from "./method.js";
import { type ScaleReading, ScoreScale } from "./score-scale.js";
import { drawStrongViews, drawWeakViews } from "./weak-views.js";

const MIN_SCORE = 0.35;

export function meanTeacher(
  config: MeanTeacherConfig,
  context: MethodContext,
): Method<ScaleReading | undefined> {
  const scale = new ScoreScale(context);
  const predictor = { detector: context.teacher, runtime: context.runtime };
  return {
    async views(step) {
      const { progress, random } = step;
      if (progress < config.burnIn) return [];
      const weak = await drawWeakViews(context, config.unlabeledShare, step);
      const minScore = config.minScore ?? MIN_SCORE * (await scale.at(step));
      const found = predictPatches(predictor, weak.patches, weak.pixels, minScore);
      return drawStrongViews(context, weak, found, { weight: config.weight }, random);
    },
    save: () => scale.reading,
    restore: (saved) => (scale.reading = saved),
  };
}
