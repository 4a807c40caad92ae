// Losses of logits against targets from 0 to 1, element by element.
import { zeros } from "../../tensor/operators.generated.js";
import { indexTensor, type Tensor } from "../../tensor/tensor.js";

/** Zeros shaped as `logits`, but for `values` at the flat indices `ids`. The highest value wins. */
export function targetsAt(logits: Tensor, ids: readonly number[], values?: Tensor): Tensor {
  const { dtype, device } = logits;
  const at = indexTensor(ids, device);
  return zeros([logits.count], { dtype, device })
    .scatterReduce(0, at, values ?? at.cast(dtype, { copy: true }).fill_(1), "amax")
    .reshape(logits.shape);
}

export function crossEntropy(logits: Tensor, targets: Tensor): Tensor {
  return logits.softplus().sub(logits.mul(targets));
}

/** Lin et al. 2017, with alpha 0.25 and gamma 2. Between 0 and 1 it is least at the target. */
export function focalLoss(logits: Tensor, targets: Tensor): Tensor {
  const balance = targets.mul(-0.5).add(0.75);
  return crossEntropy(logits, targets).mul(logits.sigmoid().sub(targets).square()).mul(balance);
}

/** Zhang et al. 2021: a positive weighs as much as its target, and a negative as 0.75 p². */
export function varifocalLoss(logits: Tensor, targets: Tensor, isPositive: Tensor): Tensor {
  const asNegative = logits.detach().sigmoid().square().mul(isPositive.neg().add(1)).mul(0.75);
  return crossEntropy(logits, targets).mul(asNegative.add(targets));
}
