// RoIAlign (He et al. 2017) over a pyramid. Each bin is a weighted sum of 16 cells, which one call
// of embedding_bag gathers for all levels at once, with no shape that depends on the boxes.
import { DType } from "../../tensor/dtype.js";
import { arange, stack } from "../../tensor/operators.generated.js";
import { scope } from "../../tensor/scope.js";
import { floatTensor, indexTensor, type Tensor } from "../../tensor/tensor.js";
import { repeated } from "../blocks/conv-block.js";
import { pairsOf } from "../candidates.js";
import { firstCells, listCells, shapesOf } from "../cells.js";
import type { FeatureMap } from "../detector.js";

export const POOLED_SIDE = 7;
/** Samples along each side of a bin, each of which lies between two cells. */
const SAMPLES = 2;
const TAPS = 2 * SAMPLES;
/** A box of 224 px is pooled at stride 16, the third level. */
const CANONICAL = { side: 224, level: 2 };

/** Each box's stride, columns, rows and first cell: [N, 4]. */
function levelFacts(features: readonly FeatureMap[], sizes: Tensor): Tensor {
  const levels = shapesOf(features);
  const starts = firstCells(levels);
  const facts = levels.flatMap(({ stride, rows, columns }, at) => [
    stride,
    columns,
    rows,
    starts[at]!,
  ]);
  const [width, height] = sizes.unbind({ dim: 1 });
  const octaves = width!
    .mul(height!)
    .clamp({ min: 1 })
    .div(CANONICAL.side ** 2)
    .log()
    .div(2 * Math.LN2);
  const level = octaves
    .add(CANONICAL.level + 1e-6)
    .floor()
    .clamp({ min: 0, max: features.length - 1 });
  return floatTensor(facts, [features.length, 4], sizes.device).indexSelect(
    0,
    level.cast(DType.int64),
  );
}

/** `boxes` is [N, 4] and `images` gives each one's image. The result is [N, 7 * 7 * C]. */
export function roiAlign(
  features: readonly FeatureMap[],
  boxes: Tensor,
  images: readonly number[],
): Tensor {
  return scope(() => {
    const { device } = boxes;
    const count = boxes.size(0);
    const cells = listCells(features.map(({ map }) => map));
    const [low, high] = pairsOf(boxes);
    const facts = levelFacts(features, high.sub(low));
    const stride = facts.narrow(1, 0, 1);

    // Along x and y together: [N, 2, samples along a side].
    const steps = repeated(POOLED_SIDE * SAMPLES, (at) => (at + 0.5) / (POOLED_SIDE * SAMPLES));
    const last = facts.narrow(1, 1, 2).sub(1).unsqueeze(2);
    const extent = high.sub(low).div(stride).clamp({ min: 1 }).unsqueeze(2);
    const places = extent
      .mul(floatTensor(steps, [steps.length], device))
      .add(low.div(stride).unsqueeze(2))
      .minimum(last);
    const before = places.floor();
    const share = places.sub(before);
    const taps = (first: Tensor, second: Tensor): [x: Tensor, y: Tensor] => {
      const [x, y] = stack([first, second], { dim: 3 }).unbind({ dim: 1 });
      return [
        x!.reshape([count, 1, POOLED_SIDE, 1, TAPS]),
        y!.reshape([count, POOLED_SIDE, 1, TAPS, 1]),
      ];
    };
    const [columns, rows] = taps(before, before.add(1).minimum(last));
    const [across, down] = taps(share.neg().add(1), share);

    const perBox = (values: Tensor): Tensor => values.reshape([count, 1, 1, 1, 1]);
    const whole = (values: Tensor): Tensor => values.cast(DType.int64);
    const imageStarts = indexTensor(
      images.map((image) => image * cells.size(1)),
      device,
    );
    const rowStarts = whole(rows.mul(perBox(facts.select(1, 1))).add(perBox(facts.select(1, 3))));
    const indices = rowStarts.add(perBox(imageStarts)).add(whole(columns));
    const weights = across.mul(down.div(SAMPLES ** 2)).cast(cells.dtype);
    const bags = arange(count * POOLED_SIDE ** 2, { dtype: DType.int64, device }).mul(TAPS ** 2);
    const [pooled] = cells
      .reshape([-1, cells.size(2)])
      .embeddingBag(indices.reshape([-1]), bags, { perSampleWeights: weights.reshape([-1]) });
    return pooled.reshape([count, POOLED_SIDE ** 2 * cells.size(2)]);
  });
}
