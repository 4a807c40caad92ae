// KD-SSGD (Chen et al. 2025). Beside the student and its average, a smaller distilled student learns
// the labels and the student's feature maps. Its boxes are fused with the teacher's into the
// student's pseudo-labels, and it never learns from those itself.
import type { Detection } from "../boxes/box.js";
import { fuseBoxes } from "../boxes/fusion.js";
import { buildDetector } from "../detectors/build.js";
import type { Detector, FeatureMap, Losses } from "../detectors/detector.js";
import { predictPatches } from "../inference/predict.js";
import { sum } from "../lists/numbers.js";
import { noGrad } from "../tensor/autograd.js";
import { stack, zeros } from "../tensor/operators.generated.js";
import type { Tensor } from "../tensor/tensor.js";
import { BranchWeights } from "./branch-weights.js";
import { noLoss, sumOfLosses, unlabeledLoss } from "./branches.js";
import { DOUBTFUL_SCORE } from "./calibration.js";
import type { KdSsgdConfig } from "./config.js";
import { FeatureDistillation } from "./feature-distillation.js";
import type { Method, MethodContext, Pass } from "./method.js";
import { type ScaleReading, ScoreScale } from "./score-scale.js";
import { drawStrongViews, drawWeakViews, type WeakViews } from "./weak-views.js";

const FUSION_IOU = 0.5;
/** A second stage's softmax scores higher than other detectors do. */
const MIN_SCORE = { regions: 0.6, others: 0.35 };

/** The terms of equation 1. `labeled` stands for all of the student's own losses. */
const BRANCHES = ["labeled", "distilled", "unlabeled", "features"] as const;
type Branch = (typeof BRANCHES)[number];

function byBranch<T>(losses: Record<string, T>, add: (terms: T[]) => T): [Branch, T][] {
  const { distilled, unlabeled, features, ...own } = losses;
  const terms = { labeled: add(Object.values(own)), distilled, unlabeled, features };
  return BRANCHES.flatMap((branch) =>
    terms[branch] === undefined ? [] : [[branch, terms[branch]]],
  );
}

/** Runs `work` with a network that is being trained in inference mode. */
function atRest<T>(network: Detector, work: () => T): T {
  network.setTraining(false);
  try {
    return work();
  } finally {
    network.setTraining(true);
  }
}

function buildDistillation(distilled: Detector, context: MethodContext): FeatureDistillation {
  const { teacher, runtime, viewSide } = context;
  const { dtype, device } = runtime;
  const mapsOf = (network: Detector): FeatureMap[] =>
    network.features!(network.forward(zeros([1, 3, viewSide, viewSide], { dtype, device })));
  return atRest(distilled, () =>
    noGrad(() => new FeatureDistillation(mapsOf(distilled), mapsOf(teacher))),
  ).place(runtime);
}

export function kdSsgd(
  config: KdSsgdConfig,
  context: MethodContext,
): Method<BranchWeights<Branch>["recent"] & { scale?: ScaleReading }> {
  const { student, teacher, runtime, networks } = context;
  const usualScore = MIN_SCORE[teacher.regions ? "regions" : "others"];
  const scale = new ScoreScale(context);
  const distilled = buildDetector(networks.distilled!).place(runtime);
  const distillation = config.featureDistillation && buildDistillation(distilled, context);
  const weights = config.adaptiveWeights ? new BranchWeights(BRANCHES).place(runtime) : undefined;

  function label({ patches, pixels }: WeakViews, minScore: number): Detection[][] {
    const find = (detector: Detector, from: number): Detection[][] =>
      predictPatches({ detector, runtime }, patches, pixels, from);
    if (!config.fusion) return find(teacher, minScore);
    const leastScore = Math.min(DOUBTFUL_SCORE, minScore);
    const seconded = atRest(distilled, () => find(distilled, leastScore));
    return find(teacher, leastScore).map((own, at) =>
      fuseBoxes([own, seconded[at]!], { iou: FUSION_IOU }).filter(({ score }) => score >= minScore),
    );
  }

  function distilledLosses(pass: Pass): Losses {
    const views = pass.views.slice(0, pass.labeledCount);
    if (views.length === 0) {
      return { distilled: noLoss(pass), ...(distillation && { features: noLoss(pass) }) };
    }
    const output = distilled.forward(pass.images.narrow(0, 0, views.length), views);
    return {
      distilled: sumOfLosses(distilled.loss(output, views)),
      ...(distillation && {
        features: distillation.loss(distilled.features!(output), student.features!(pass.output)),
      }),
    };
  }

  return {
    modules: { distilled, ...(distillation && { distillation }), ...(weights && { weights }) },
    distilled,
    async views(step) {
      const { progress, random } = step;
      if (progress < config.burnIn) return [];
      const weak = await drawWeakViews(context, config.unlabeledShare, step);
      const minScore = config.minScore ?? usualScore * (await scale.at(step));
      return drawStrongViews(context, weak, label(weak, minScore), { weight: 0 }, random);
    },
    losses({ progress }, pass) {
      return {
        ...distilledLosses(pass),
        ...(progress >= config.burnIn && { unlabeled: unlabeledLoss(student, pass) }),
      };
    },
    total(_, losses) {
      const add = (terms: Tensor[]): Tensor => stack(terms).sum();
      weights?.bound();
      // `weight` multiplies a whole term, since a learnt variance would cancel it within one.
      return add(
        byBranch(losses, add).map(([branch, loss]) =>
          (weights?.term(branch, loss) ?? loss).mul(branch === "unlabeled" ? config.weight : 1),
        ),
      );
    },
    observe(losses) {
      for (const [branch, loss] of byBranch(losses, sum)) weights?.observe(branch, loss);
    },
    save: () => ({ ...weights?.recent, scale: scale.reading }),
    restore({ scale: reading, ...recent }) {
      scale.reading = reading;
      if (weights) weights.recent = recent;
    },
  };
}
