import { noGrad } from "../../tensor/autograd.js";
import { floatTensor, type Tensor } from "../../tensor/tensor.js";
import { DIVISOR, type Losses, type Target } from "../detector.js";
import { completeIou, type NwdSettings, shortfall, withNwd } from "../losses/boxes.js";
import { cellAxes } from "../cells.js";
import { rowsOf } from "../candidates.js";
import { assign, listPairs, type Positives } from "./assign.js";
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

/** What doubtful boxes change, for each positive: [N] each. */
interface Doubts {
  /** Multiplies its class score, so that a doubtful box learns its chance in place of its fit. */
  gain: Tensor;
  /** Multiplies its box losses. */
  isPlaced: Tensor;
  /** The cross-entropy of the classes that it leaves untaught, times its share. */
  untaught: Tensor;
}

function doubtsOf(
  { classLogits }: HeadOutput,
  targets: Target[],
  { cells, logitIds, boxIds, claims, fit }: Positives,
): Doubts | undefined {
  const boxes = targets.flatMap((target) => target.boxes);
  if (!boxes.some(({ chance, isLoose }) => isLoose || chance !== undefined)) return undefined;
  const [chance, isPlaced, isDoubtful] = floatTensor(
    boxes.flatMap((box) => [
      box.chance ?? 1,
      box.isLoose ? 0 : 1,
      Number(box.chance !== undefined),
    ]),
    [boxes.length, 3],
    classLogits.device,
  )
    .indexSelect(0, boxIds)
    .unbind({ dim: 1 }) as [Tensor, Tensor, Tensor];
  const own = classLogits.reshape([-1]).indexSelect(0, logitIds).float().softplus();
  const others = rowsOf(classLogits, cells).softplus().sumOver([1]).sub(own);
  const gain = isDoubtful.gt(0).where(chance.div(fit.add(1e-6)), 1);
  return { gain, isPlaced, untaught: others.mul(isDoubtful).div(claims) };
}

/** YOLOv8's losses, as means over the batch's positives. */
export function yoloLoss(out: HeadOutput, targets: Target[], nwd: NwdSettings): Losses {
  const { classLogits, grid } = out;
  const pairs = listPairs(grid, targets, classLogits.size(2));
  const positives = noGrad(() => assign(out, pairs));
  const { cells, logitIds, geometry, boxes } = positives;
  const doubts = doubtsOf(out, targets, positives);
  const quality = doubts ? positives.quality.mul(doubts.gain) : positives.quality;
  const weights = floatTensor(
    grid.weights(targets, pairs.cells),
    [targets.length * grid.count],
    classLogits.device,
  );
  // A batch without objects has no positives; the floor keeps the losses finite.
  const count = quality.sum();
  const total = count.clamp({ min: 1 });
  const ownWeights = weights.indexSelect(0, cells);
  const weighted = quality.mul(ownWeights);
  const placed = doubts ? weighted.mul(doubts.isPlaced) : weighted;
  const overPlaced = (values: Tensor): Tensor => values.mul(placed).sum();

  // Binary cross-entropy is softplus(x) - target * x, and the target is 0 outside the positives.
  const logits = classLogits.float().reshape([-1, classLogits.size(2)]);
  const asBackground = logits.softplus().mul(weights.unsqueeze(1)).sum();
  const asObjects = logits.reshape([-1]).indexSelect(0, logitIds).mul(weighted);
  const crossEntropy = asBackground.sub(
    (doubts ? asObjects.add(doubts.untaught.mul(ownWeights)) : asObjects).sum(),
  );

  const sideLogits = sideLogitsAt(out, cells);
  const predicted = boxesFrom(sideLogits, geometry);
  const misfit = withNwd(shortfall(completeIou(predicted, boxes)), predicted, boxes, nwd);
  return {
    [DIVISOR]: count,
    box: overPlaced(misfit).mul(GAINS.box).div(total),
    class: crossEntropy.mul(GAINS.class).div(total),
    sides: overPlaced(sideLoss(sideLogits, boxes, geometry))
      .mul(GAINS.sides)
      .div(total),
  };
}
