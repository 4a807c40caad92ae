// For methods that compute the unlabelled views' loss themselves. They give those views a weight of
// 0, so that the loop's loss is the labelled branch alone.
import type { Detector, Losses, Target } from "../detectors/detector.js";
import { stack, zeros } from "../tensor/operators.generated.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Pass } from "./method.js";

/** The loss of a branch that has no views in this pass. All ranks report the same names. */
export function noLoss({ images }: Pass): Tensor {
  return zeros([], { device: images.device });
}

export function sumOfLosses(losses: Losses): Tensor {
  return stack(Object.values(losses)).sum();
}

/** The detector's loss on the unlabelled views alone, each with its `background` weights. */
export function unlabeledLoss(
  student: Detector,
  pass: Pass,
  backgrounds: Target["background"][] = [],
): Tensor {
  const { views, labeledCount, output } = pass;
  if (views.length === labeledCount) return noLoss(pass);
  const targets = views.map((view, at) =>
    at < labeledCount
      ? { ...view, weight: 0 }
      : { ...view, weight: 1, background: backgrounds[at - labeledCount] },
  );
  return sumOfLosses(student.loss(output, targets));
}
