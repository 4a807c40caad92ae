// A box as its shift and logarithmic growth from a reference box, each times a gain. All are [..., 4].
import { cat } from "../../tensor/operators.generated.js";
import type { Tensor } from "../../tensor/tensor.js";
import { cornersFrom, pairsOf } from "../candidates.js";
import { type NwdSettings, withNwd } from "../losses/boxes.js";

export interface DeltaGains {
  shift: number;
  growth: number;
}

const MOST_GROWTH = Math.log(1000 / 16);

function centered(boxes: Tensor): [center: Tensor, size: Tensor] {
  const [low, high] = pairsOf(boxes);
  return [low.add(high).mul(0.5), high.sub(low)];
}

export function applyDeltas(deltas: Tensor, references: Tensor, gains: DeltaGains): Tensor {
  const [[center, size], [shift, growth]] = [centered(references), pairsOf(deltas)];
  return cornersFrom(
    shift.div(gains.shift).mul(size).add(center),
    growth.div(gains.growth).clamp({ max: MOST_GROWTH }).exp().mul(size),
  );
}

/** Smooth L1 against the deltas that would give `truth`: [N]. */
export function deltaLoss(
  deltas: Tensor,
  references: Tensor,
  truth: Tensor,
  settings: DeltaGains & NwdSettings,
): Tensor {
  const [[center, size], [trueCenter, trueSize]] = [centered(references), centered(truth)];
  const wanted = cat(
    [
      trueCenter.sub(center).div(size).mul(settings.shift),
      trueSize.div(size).log().mul(settings.growth),
    ],
    { dim: 1 },
  );
  const own = deltas.smoothL1(wanted, { reduction: 0, beta: 1 / 9 }).sumOver([1]);
  if (settings.nwd === 0) return own;
  return withNwd(own, applyDeltas(deltas, references, settings), truth, settings);
}
