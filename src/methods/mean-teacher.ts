// Mean Teacher (Tarvainen and Valpola 2017) for detection: on every step the averaged model labels
// a weak view, and the student learns those boxes on a strong view of the same ground.
import { predictPatches } from "../inference/predict.js";
import type { MeanTeacherConfig } from "./config.js";
import type { Method, MethodContext } from "./method.js";
import { drawStrongViews, drawWeakViews } from "./weak-views.js";

export function meanTeacher(config: MeanTeacherConfig, context: MethodContext): Method {
  const predictor = { detector: context.teacher, runtime: context.runtime };
  return {
    async views(step) {
      const { progress, random } = step;
      if (progress < config.burnIn) return [];
      const weak = await drawWeakViews(context, config.unlabeledShare, step);
      const found = predictPatches(predictor, weak.patches, weak.pixels, config.minScore);
      return drawStrongViews(context, weak, found, { weight: config.weight }, random);
    },
  };
}
