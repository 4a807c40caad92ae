// Efficient Teacher (Xu et al. 2023). Its assigner sorts the teacher's boxes by two thresholds: those
// above the high one are labels, and those between teach only their own score. Its adaptor refits
// each class's high threshold in every round to the scores that the teacher has been giving.
import { withErasures } from "../augment/training-views.js";
import { type Detection, iou, type TaughtBox } from "../boxes/box.js";
import { nonMaxSuppression } from "../boxes/nms.js";
import { predictPatches } from "../inference/predict.js";
import { sumOf } from "../lists/numbers.js";
import { SAME_OBJECT } from "./calibration.js";
import type { EfficientTeacherConfig } from "./config.js";
import type { Method, MethodContext } from "./method.js";
import { roundSteps } from "./rounds.js";
import { splitScore } from "./score-mixture.js";
import { drawStrongViews, drawWeakViews } from "./weak-views.js";

/** A doubtful box teaches its sides too if the teacher is this sure that it is some object. */
const SURE_OBJECTNESS = 0.99;
/** A class's threshold is fitted to its latest scores. */
const SCORES_FITTED = { least: 30, most: 500 };

interface Adaptor {
  /** The step at which the thresholds are next fitted. */
  until: number;
  /** By class. */
  thresholds: number[];
  scores: number[][];
}

/** One box for each object. Its objectness is the sum of its scores under all classes. */
export function assignLabels(
  found: readonly Detection[],
  thresholds: readonly number[],
): (TaughtBox & Detection)[] {
  return nonMaxSuppression(found, SAME_OBJECT).map((box) => {
    if (box.score >= thresholds[box.classId]!) return box;
    const objectness = sumOf(found, (other) =>
      iou(box, other) > SAME_OBJECT.iou ? other.score : 0,
    );
    return { ...box, chance: box.score, isLoose: objectness < SURE_OBJECTNESS };
  });
}

export function efficientTeacher(
  config: EfficientTeacherConfig,
  context: MethodContext,
): Method<Adaptor> {
  const { weight, mosaic } = config;
  const predictor = { detector: context.teacher, runtime: context.runtime };
  let adaptor: Adaptor = {
    until: 0,
    thresholds: new Array<number>(context.classes.length).fill(config.highThreshold),
    scores: Array.from({ length: context.classes.length }, () => []),
  };

  function refit(until: number): Adaptor {
    const scores = adaptor.scores.map((own) => own.slice(-SCORES_FITTED.most));
    const thresholds = adaptor.thresholds.map((before, classId) => {
      const own = scores[classId]!;
      return own.length < SCORES_FITTED.least ? before : (splitScore(own) ?? before);
    });
    return { until, thresholds, scores };
  }

  return {
    async views(step) {
      const { index, progress, plannedSteps, random } = step;
      if (progress < config.burnIn) return [];
      if (index >= adaptor.until) adaptor = refit(index + roundSteps(plannedSteps));
      const weak = await drawWeakViews(context, config.unlabeledShare, step);
      const labels = predictPatches(predictor, weak.patches, weak.pixels, config.lowThreshold).map(
        (found) => assignLabels(found, adaptor.thresholds),
      );
      for (const { classId, score } of labels.flat()) adaptor.scores[classId]!.push(score);
      return drawStrongViews(context, weak, labels, { weight, mosaic }, random).map((view) =>
        random.chance(config.erase) ? withErasures(view, random) : view,
      );
    },
    save: () => adaptor,
    restore: (saved) => (adaptor = saved),
  };
}
