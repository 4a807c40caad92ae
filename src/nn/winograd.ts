// A 3x3 convolution by Winograd's F(4, 3) (Lavin and Gray 2016): a quarter of the multiplications,
// as 36 matrix products. oneDNN has none for a CPU in float32, where it pays most.
import { gradientsAreOn } from "../tensor/autograd.js";
import { isRecording } from "../tensor/bridge.js";
import { DType } from "../tensor/dtype.js";
import { cat, zeros } from "../tensor/operators.generated.js";
import { scope, sharedInScopes } from "../tensor/scope.js";
import { floatTensor, fromBytes, type Tensor } from "../tensor/tensor.js";
import type { ConvGeometry } from "./fused-conv.js";
import {
  type Bags,
  POINTS,
  tileCount,
  type Tiling,
  tilingOf,
  TRANSFORMS,
} from "./winograd-tiles.js";

/** With fewer, transforming the map costs more than the products save. */
const LEAST_CHANNELS = 64;
/** A kernel that is transformed on every call must serve a tile for each so many of its channels. */
const CHANNELS_FOR_TILE = 8;
const LEAST_TILES = 16;

export function suitsWinograd(
  x: Tensor,
  [to, from, side]: readonly number[],
  { stride, groups }: ConvGeometry,
  { isPrepared = false } = {},
): boolean {
  if (side !== 3 || stride[0] !== 1 || groups !== 1) return false;
  if (x.device !== "cpu" || x.dtype !== DType.float32 || isRecording()) return false;
  const channels = Math.min(to!, from!);
  const tiles = tileCount(x.size(2), x.size(3));
  // A prepared one goes by a single image, so that a photo's boxes do not depend on its batch.
  const isRepaid = isPrepared
    ? tiles >= LEAST_TILES
    : x.size(0) * tiles >= Math.max(LEAST_TILES, channels / CHANNELS_FOR_TILE);
  return channels >= LEAST_CHANNELS && isRepaid;
}

const FLAT = new Map(
  Object.values(TRANSFORMS).map((each) => [each, Float32Array.from(each.flat())]),
);

function transformed(matrix: number[][], values: Tensor): Tensor {
  const [to, from] = [matrix.length, matrix[0]!.length];
  return floatTensor(FLAT.get(matrix)!, [to, from]).matmul(values.reshape([from, -1]));
}

/** [K, C, 3, 3] to [POINTS, C, K]. */
export function winogradKernel(weight: Tensor): Tensor {
  const [to, from] = weight.shape as [number, number];
  return scope(() =>
    transformed(TRANSFORMS.kernel, weight.permute([2, 3, 1, 0])).view([POINTS, from, to]),
  );
}

function indices(values: Int32Array): Tensor {
  return fromBytes(values, [values.length], DType.int32);
}

/** From [pixels, C] to [POINTS, tiles, C], and from [POINTS, tiles, K] to [pixels, K]. */
type Transforms = [(rows: Tensor) => Tensor, (points: Tensor) => Tensor];

/** The layers of one level share an upload of their bags, which are as large as a map. */
function summed(table: Tensor, bags: Bags): Tensor {
  const [rows, starts, perSampleWeights] = sharedInScopes(
    bags,
    () => [indices(bags.rows), indices(bags.starts), floatTensor(bags.weights)] as const,
  );
  return table.embeddingBag(rows, starts, { perSampleWeights })[0];
}

/** Each is one pass over the map, but its gradient would be slow. */
function sparse({ bags: [inward, outward] }: Tiling): Transforms {
  return [
    (rows) =>
      summed(rows, inward)
        .view([-1, POINTS, rows.size(1)])
        .transpose(0, 1),
    (points) => summed(points.reshape([-1, points.size(2)]), outward),
  ];
}

function dense({ taken, given }: Tiling): Transforms {
  return [
    (rows) => {
      const tiles = cat([rows, zeros([1, rows.size(1)])]).indexSelect(0, indices(taken));
      return transformed(TRANSFORMS.input, tiles).view([POINTS, -1, rows.size(1)]);
    },
    (points) =>
      transformed(TRANSFORMS.output, points)
        .view([-1, points.size(2)])
        .indexSelect(0, indices(given)),
  ];
}

/** With a stride and a padding of 1. The result lies channels-last. */
export function winograd(x: Tensor, kernel: Tensor, bias: Tensor | null): Tensor {
  const [images, from, height, width] = x.shape as [number, number, number, number];
  const [inward, outward] = (gradientsAreOn() ? dense : sparse)(tilingOf(images, height, width));
  return scope(() => {
    const points = scope(() =>
      inward(x.permute([0, 2, 3, 1]).contiguous().view([-1, from])).matmul(kernel),
    );
    const rows = outward(points);
    return (bias ? rows.add_(bias) : rows).view([images, height, width, -1]).permute([0, 3, 1, 2]);
  });
}
