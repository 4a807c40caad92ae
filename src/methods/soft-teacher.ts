// Soft Teacher (Xu et al. 2021). What the student takes for background weighs as much as the teacher
// believes that it is. And a box teaches its sides not for its score, but if the teacher brings
// jittered copies of it back to one place.
import { viewToPhoto, within } from "../augment/patch.js";
import type { PhotoPixels } from "../augment/render.js";
import { type TrainingView, withErasures } from "../augment/training-views.js";
import { uncolored, type View } from "../augment/view.js";
import { area, type Detection, type TaughtBox } from "../boxes/box.js";
import { nonMaxSuppression } from "../boxes/nms.js";
import { type Losses, roundUpSide } from "../detectors/detector.js";
import { Random } from "../random/random.js";
import { ALONE, sharedOut } from "../tensor/ranks.js";
import { unlabeledLoss } from "./branches.js";
import { DOUBTFUL_SCORE, SAME_OBJECT } from "./calibration.js";
import type { SoftTeacherConfig } from "./config.js";
import type { Method, MethodContext } from "./method.js";
import { type ScaleReading, ScoreScale } from "./score-scale.js";
import { backgroundOf, spreadsOf } from "./second-opinion.js";
import { askTeacher, drawStrongViews, drawWeakViews, type WeakViews } from "./weak-views.js";

/** The paper's suit a second stage's softmax. A dense detector's scores seldom reach 0.9. */
const THRESHOLDS = {
  regions: { minScore: 0.9, candidateScore: 0.5 },
  dense: { minScore: 0.4, candidateScore: 0.25 },
};

interface SoftView extends TrainingView {
  /** The same geometry, with nothing recoloured or erased. */
  plain: View;
}

/** A sure box teaches its class, a steady one its sides, and one that is neither is dropped. */
export function softLabel(box: Detection, isSure: boolean, isSteady: boolean): TaughtBox[] {
  if (isSure) return [{ ...box, isLoose: !isSteady }];
  return isSteady ? [{ ...box, chance: box.score }] : [];
}

export function softTeacher(
  config: SoftTeacherConfig,
  context: MethodContext,
): Method<ScaleReading | undefined> {
  const { student, teacher } = context;
  const { ranks = ALONE } = context.runtime;
  const usual = THRESHOLDS[teacher.regions ? "regions" : "dense"];
  const scale = new ScoreScale(context);
  let pixels: PhotoPixels = new Map();

  /** Each view's labels in its own pixels. `share` multiplies the default thresholds. */
  function judge(output: unknown, share: number, random: Random): TaughtBox[][] {
    const minScore = config.minScore ?? share * usual.minScore;
    const candidateScore = Math.min(
      minScore,
      config.candidateScore ?? share * usual.candidateScore,
    );
    const found = teacher
      .decode(output, candidateScore)
      .map((boxes) => nonMaxSuppression(boxes, SAME_OBJECT));
    const leastScore = Math.min(DOUBTFUL_SCORE, candidateScore);
    const spreads = spreadsOf(teacher, output, found, { leastScore, random });
    return found.map((boxes, image) =>
      boxes.flatMap((box, at) =>
        softLabel(box, box.score >= minScore, spreads[image]![at]! < config.mostSpread),
      ),
    );
  }

  function label({ patches, pixels }: WeakViews, step: number, share: number): TaughtBox[][] {
    const [width, height] = (["x2", "y2"] as const).map((side) =>
      roundUpSide(Math.max(...patches.map(({ target }) => target[side]))),
    ) as [number, number];
    const views = patches.map((patch) => ({ width, height, layers: [{ patches: [patch] }] }));
    // Ranks jitter different numbers of boxes, and must not move the step's own stream apart.
    const random = new Random(context.seed, "jitter", step);
    const labels = sharedOut(views, ranks, (own) =>
      askTeacher(context, own, pixels, (output) => judge(output, share, random)),
    );
    return patches.map((patch, image) =>
      labels[image]!.map((box) => within(viewToPhoto(box, patch), patch.source)).filter(
        (box) => area(box) > 0,
      ),
    );
  }

  return {
    async views(step): Promise<SoftView[]> {
      const { progress, random } = step;
      if (progress < config.burnIn) return [];
      const weak = await drawWeakViews(context, config.unlabeledShare, step);
      pixels = weak.pixels;
      const labels = label(weak, step.index, await scale.at(step));
      return drawStrongViews(context, weak, labels, { weight: 0 }, random).map((view) => ({
        ...withErasures(view, random),
        plain: uncolored(view),
      }));
    },
    losses({ progress }, pass): Losses {
      if (progress < config.burnIn) return {};
      const sampled = student.regions?.(pass.output).sampled.slice(pass.labeledCount);
      const asked = (pass.views.slice(pass.labeledCount) as SoftView[]).map(({ plain }, at) => ({
        ...plain,
        regions: sampled?.[at],
      }));
      const backgrounds = askTeacher(context, asked, pixels, (output, views) =>
        backgroundOf(teacher, output, sampled && views.map(({ regions }) => regions!)),
      );
      return { unlabeled: unlabeledLoss(student, pass, backgrounds).mul(config.weight) };
    },
    save: () => scale.reading,
    restore: (saved) => (scale.reading = saved),
  };
}
