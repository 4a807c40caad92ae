import { noGrad } from "../../tensor/autograd.js";
import { floatTensor, type Tensor } from "../../tensor/tensor.js";
import { DIVISOR, type Losses, type Target } from "../detector.js";
import { completeIou, type NwdSettings, shortfall, withNwd } from "../losses/boxes.js";
import { cellAxes } from "../cells.js";
import { assign, listPairs } from "./assign.js";
import { BINS, binValues, boxesFrom, type HeadOutput, sideLogitsAt } from "./decode.js";

const GAINS = { box: 7.5, class: 0.5, sides: 1.5 };

/** Distribution focal loss (Li et al. 2020): cross-entropy on the two bins around each side. [N] */
function sideLoss(logits: Tensor, boxes: Tensor, geometry: Tensor): Tensor {
  const { centers, perStride } = cellAxes(geometry);
  const distance = boxes
    .sub(centers)
    .div(perStride)
    .clamp({ min: 0, max: BINS - 1.01 }); // [N, 4]
  const gap = distance.unsqueeze(2).sub(binValues(logits.device)).abs(); // [N, 4, BINS]
  const share = gap.neg().add(1).clamp({ min: 0 });
  return logits.logSoftmax(2).mul(share).sumOver([1, 2]).div(-4);
}

/** YOLOv8's losses, as means over the batch's positives. */
export function yoloLoss(out: HeadOutput, targets: Target[], nwd: NwdSettings): Losses {
  const { classLogits, grid } = out;
  const pairs = listPairs(grid, targets, classLogits.size(2));
  const { cells, logitIds, geometry, boxes, quality } = noGrad(() => assign(out, pairs));
  const weights = floatTensor(
    grid.weights(targets, pairs.cells),
    [targets.length * grid.count],
    classLogits.device,
  );
  // A batch without objects has no positives; the floor keeps the losses finite.
  const count = quality.sum();
  const total = count.clamp({ min: 1 });
  const weighted = quality.mul(weights.indexSelect(0, cells));
  const overPositives = (values: Tensor): Tensor => values.mul(weighted).sum();

  // Binary cross-entropy is softplus(x) - target * x, and the target is 0 outside the positives.
  const logits = classLogits.float().reshape([-1, classLogits.size(2)]);
  const asBackground = logits.softplus().mul(weights.unsqueeze(1)).sum();
  const crossEntropy = asBackground.sub(
    overPositives(logits.reshape([-1]).indexSelect(0, logitIds)),
  );

  const sideLogits = sideLogitsAt(out, cells);
  const predicted = boxesFrom(sideLogits, geometry);
  const misfit = withNwd(shortfall(completeIou(predicted, boxes)), predicted, boxes, nwd);
  return {
    [DIVISOR]: count,
    box: overPositives(misfit).mul(GAINS.box).div(total),
    class: crossEntropy.mul(GAINS.class).div(total),
    sides: overPositives(sideLoss(sideLogits, boxes, geometry))
      .mul(GAINS.sides)
      .div(total),
  };
}
