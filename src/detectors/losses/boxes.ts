// Measures of corner boxes in pixels, row by row: [N, 4] and [N, 4] give [N].
import type { Tensor } from "../../tensor/tensor.js";
import { pairsOf } from "../candidates.js";

const EPS = 1e-7;

function sides(extent: Tensor): [Tensor, Tensor] {
  return extent.unbind({ dim: 1 }) as [Tensor, Tensor];
}

function areaOf(extent: Tensor): Tensor {
  const [width, height] = sides(extent);
  return width.mul(height);
}

/** `hull`, `shift`, `aSize` and `bSize` are [N, 2]; the shift is between the centres. */
function compare(
  a: Tensor,
  b: Tensor,
): Record<"iou" | "union" | "hull" | "shift" | "aSize" | "bSize", Tensor> {
  const [[aLow, aHigh], [bLow, bHigh]] = [pairsOf(a), pairsOf(b)];
  const [aSize, bSize] = [aHigh.sub(aLow), bHigh.sub(bLow)];
  const shared = areaOf(aHigh.minimum(bHigh).sub(aLow.maximum(bLow)).clamp({ min: 0 }));
  const union = areaOf(aSize).add(areaOf(bSize)).sub(shared).add(EPS);
  const hull = aHigh.maximum(bHigh).sub(aLow.minimum(bLow));
  const shift = aLow.add(aHigh).sub(bLow).sub(bHigh).div(2);
  return { iou: shared.div(union), union, hull, shift, aSize, bSize };
}

export function plainIou(a: Tensor, b: Tensor): Tensor {
  return compare(a, b).iou;
}

/** Rezatofighi et al. 2019. */
export function generalizedIou(a: Tensor, b: Tensor): Tensor {
  const { iou, union, hull } = compare(a, b);
  const hullArea = areaOf(hull).add(EPS);
  return iou.sub(hullArea.sub(union).div(hullArea));
}

/** Zheng et al. 2020. */
export function completeIou(a: Tensor, b: Tensor): Tensor {
  const { iou, hull, shift, aSize, bSize } = compare(a, b);
  const angle = ([width, height]: [Tensor, Tensor]): Tensor => width.div(height.add(EPS)).atan();
  const aspect = angle(sides(aSize))
    .sub(angle(sides(bSize)))
    .square()
    .mul(4 / Math.PI ** 2);
  const aspectWeight = aspect.div(aspect.sub(iou).add(1 + EPS)).detach();
  const apart = shift
    .square()
    .sumOver([1])
    .div(hull.square().sumOver([1]).add(EPS));
  return iou.sub(apart).sub(aspect.mul(aspectWeight));
}

/** The normalised Wasserstein distance (Wang et al. 2021): 1 for equal boxes, 1/e at `pixels` apart. */
export function wassersteinLikeness(a: Tensor, b: Tensor, pixels: number): Tensor {
  const { shift, aSize, bSize } = compare(a, b);
  const squared = shift.square().add(aSize.sub(bSize).square().div(4)).sumOver([1]);
  return squared.add(EPS).sqrt().div(-pixels).exp();
}

export interface NwdSettings {
  /** The share of a box loss that is 1 - NWD. */
  nwd: number;
  nwdPixels: number;
}

/** A detector's own box loss, [N], with its share of NWD. */
export function withNwd(
  own: Tensor,
  predicted: Tensor,
  truth: Tensor,
  { nwd, nwdPixels }: NwdSettings,
): Tensor {
  if (nwd === 0) return own;
  return own.mul(1 - nwd).add(shortfall(wassersteinLikeness(predicted, truth, nwdPixels)).mul(nwd));
}

/** 1 - likeness. */
export function shortfall(likeness: Tensor): Tensor {
  return likeness.neg().add(1);
}
