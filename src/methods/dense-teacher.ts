// Dense Teacher (Zhou et al. 2022). No boxes are decoded, suppressed or thresholded: on two views of
// one geometry, the student learns the teacher's raw outputs at the teacher's best locations.
import { viewToPhoto, within } from "../augment/patch.js";
import { type Source, type TrainingView, withErasures } from "../augment/training-views.js";
import { uncolored } from "../augment/view.js";
import { area } from "../boxes/box.js";
import { nonMaxSuppression } from "../boxes/nms.js";
import type { Losses } from "../detectors/detector.js";
import { sum } from "../lists/numbers.js";
import { ALONE, sharedOut } from "../tensor/ranks.js";
import { noLoss, sumOfLosses } from "./branches.js";
import { densities, SAME_OBJECT } from "./calibration.js";
import type { DenseTeacherConfig } from "./config.js";
import { bestLocations, type DenseLabel, denseLosses } from "./dense-labels.js";
import type { Method, MethodContext } from "./method.js";
import { askTeacher, drawStrongViews, drawWeakViews } from "./weak-views.js";

/** The report shows locations from this score on as boxes. */
const REPORTED_SCORE = 0.3;

interface DenseView extends TrainingView {
  labels: DenseLabel[];
}

/** The objects that a view's labels amount to. They are for the report, and teach nothing. */
function asSource({ layers }: TrainingView, labels: DenseLabel[]): Source {
  const patch = layers[0]!.patches[0]!;
  const boxes = labels
    .map(({ box, scores }) => {
      const score = Math.max(...scores);
      const inPhoto = within(viewToPhoto(box, patch), patch.source);
      return { ...inPhoto, score, classId: scores.indexOf(score) };
    })
    .filter((box) => box.score >= REPORTED_SCORE && area(box) > 0);
  return {
    ...{ photo: patch.photo, region: patch.source },
    ...{ boxes: nonMaxSuppression(boxes, SAME_OBJECT), ignored: [] },
  };
}

export function denseTeacher(config: DenseTeacherConfig, context: MethodContext): Method {
  const { student, teacher, viewSide } = context;
  const objectsPerView = sum(densities(context.labeled, context.classes.length)) * viewSide ** 2;
  const { ranks = ALONE } = context.runtime;

  function label(output: unknown): DenseLabel[][] {
    const outputs = teacher.dense!(output);
    const perView = Math.max(
      config.locationShare * outputs.logits.size(1),
      config.locationsPerObject * objectsPerView,
    );
    return bestLocations(outputs, Math.round(perView * outputs.logits.size(0)));
  }

  return {
    async views(step): Promise<DenseView[]> {
      const { progress, random } = step;
      if (progress < config.burnIn) return [];
      const weak = await drawWeakViews(context, config.unlabeledShare, step);
      const noBoxes = weak.patches.map(() => []);
      const settings = { weight: 0, mosaic: 0, mixup: 0 };
      const views = drawStrongViews(context, weak, noBoxes, settings, random);
      const labels = sharedOut(views.map(uncolored), ranks, (own) =>
        askTeacher(context, own, weak.pixels, label),
      );
      return views.map((view, at) => ({
        ...withErasures(view, random),
        labels: labels[at]!,
        source: asSource(view, labels[at]!),
      }));
    },
    losses({ progress }, pass): Losses {
      if (progress < config.burnIn) return {};
      const labels = (pass.views.slice(pass.labeledCount) as DenseView[]).map(
        (view) => view.labels,
      );
      if (labels.length === 0) return { unlabeled: noLoss(pass) };
      const risen = config.ramp > 0 ? Math.min(1, (progress - config.burnIn) / config.ramp) : 1;
      const losses = denseLosses(student.dense!(pass.output), labels);
      return { unlabeled: sumOfLosses(losses).mul(config.weight * risen) };
    },
  };
}
