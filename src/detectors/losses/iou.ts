import type { Tensor } from "../../tensor/tensor.js";

const EPS = 1e-7;

/** Complete IoU (Zheng et al. 2020) of corner boxes, row by row: [N, 4] and [N, 4] give [N]. */
export function completeIou(a: Tensor, b: Tensor): Tensor {
  const [aLow, aHigh] = a.chunk(2, { dim: 1 }) as [Tensor, Tensor]; // [N, 2] each
  const [bLow, bHigh] = b.chunk(2, { dim: 1 }) as [Tensor, Tensor];
  const sides = (extent: Tensor): [Tensor, Tensor] => extent.unbind({ dim: 1 }) as [Tensor, Tensor];
  const [aWidth, aHeight] = sides(aHigh.sub(aLow));
  const [bWidth, bHeight] = sides(bHigh.sub(bLow));
  const [sharedWidth, sharedHeight] = sides(
    aHigh.minimum(bHigh).sub(aLow.maximum(bLow)).clamp({ min: 0 }),
  );
  const shared = sharedWidth.mul(sharedHeight);
  const iou = shared.div(aWidth.mul(aHeight).add(bWidth.mul(bHeight)).sub(shared).add(EPS));

  const hullDiagonal = aHigh.maximum(bHigh).sub(aLow.minimum(bLow)).square().sumOver([1]).add(EPS);
  const centerDistance = aLow.add(aHigh).sub(bLow).sub(bHigh).square().sumOver([1]).div(4);
  const angle = (width: Tensor, height: Tensor): Tensor => width.div(height.add(EPS)).atan();
  const aspect = angle(aWidth, aHeight)
    .sub(angle(bWidth, bHeight))
    .square()
    .mul(4 / Math.PI ** 2);
  const aspectWeight = aspect.div(aspect.sub(iou).add(1 + EPS)).detach();
  return iou.sub(centerDistance.div(hullDiagonal)).sub(aspect.mul(aspectWeight));
}
