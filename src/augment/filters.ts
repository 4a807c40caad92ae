// The mild filters that RT-DETR-SoilCuc trains with. Each takes and gives bytes, [H, W, 3].
import type { Random } from "../random/random.js";
import { DType } from "../tensor/dtype.js";
import { arange, ones, stack, zeros } from "../tensor/operators.generated.js";
import { floatTensor, type Tensor } from "../tensor/tensor.js";

export type Filter =
  { kind: "blur" | "median"; side: number } | { kind: "gray" } | { kind: "clahe"; clip: number };

const TILES = 8;
const LEVELS = 256;

/** Each filter with the given chance. */
export function drawFilters(chance: number, random: Random): Filter[] {
  if (chance === 0) return [];
  const side = (): number => random.pick([3, 5, 7]);
  const all: Filter[] = [
    { kind: "blur", side: side() },
    { kind: "median", side: side() },
    { kind: "gray" },
    { kind: "clahe", clip: random.uniform(1, 4) },
  ];
  return all.filter(() => random.chance(chance));
}

/** [H, W, 3, side²]: each pixel's neighbours, with the edge repeated. */
function neighborhoods(image: Tensor, side: number): Tensor {
  const half = side >> 1;
  const padded = [0, 1].reduce((values, dim) => {
    const length = values.size(dim);
    const places = arange(length + 2 * half, { dtype: DType.int64, device: image.device }).sub(
      half,
    );
    return values.indexSelect(dim, places.clamp({ min: 0, max: length - 1 }));
  }, image);
  return padded
    .unfold(0, side, 1)
    .unfold(1, side, 1)
    .reshape([...image.shape, -1]);
}

function brightnessOf(image: Tensor): Tensor {
  return image.matmul(floatTensor([0.299, 0.587, 0.114], [3], image.device));
}

/** Contrast-limited adaptive histogram equalisation of a brightness whose sides the tiles divide. */
function equalized(brightness: Tensor, clip: number): Tensor {
  const [height, width] = brightness.shape as [number, number];
  const tiles = brightness
    .add(0.5)
    .cast(DType.int64)
    .reshape([TILES, height / TILES, TILES, -1])
    .transpose(1, 2)
    .reshape([TILES, TILES, -1]);
  const [pixels, device] = [tiles.size(2), tiles.device];
  const counts = zeros([TILES, TILES, LEVELS], { device }).scatterReduce(
    2,
    tiles,
    ones(tiles.shape, { device }),
    "sum",
  );
  const clipped = counts.clamp({ max: Math.max(1, (clip * pixels) / LEVELS) });
  const spare = counts.sub(clipped).sumOver([2], { keepdim: true }).div(LEVELS);
  const tables = clipped
    .add(spare)
    .cumsum(2)
    .mul((LEVELS - 1) / pixels);
  // One trilinear lookup blends the tables of the four nearest tiles.
  const across = (length: number): Tensor =>
    arange(length, { dtype: DType.float32, device }).mul(2).add(1).div(length).sub(1);
  const places = [
    brightness.mul(2).add(1).div(LEVELS).sub(1),
    across(width).expand([height, width]),
    across(height).unsqueeze(1).expand([height, width]),
  ];
  const grid = stack(places, { dim: 2 }).reshape([1, 1, height, width, 3]);
  return tables
    .reshape([1, 1, TILES, TILES, LEVELS])
    .gridSample(grid, 0, 1, false)
    .reshape([height, width]);
}

function filtered(image: Tensor, filter: Filter): Tensor {
  switch (filter.kind) {
    case "blur":
      return neighborhoods(image, filter.side)
        .sumOver([3])
        .div(filter.side ** 2);
    case "median":
      return neighborhoods(image, filter.side).median(3)[0];
    case "gray":
      return brightnessOf(image).unsqueeze(2).expand(image.shape);
    case "clahe": {
      const brightness = brightnessOf(image);
      return image.add(equalized(brightness, filter.clip).sub(brightness).unsqueeze(2));
    }
  }
}

export function applyFilter(bytes: Tensor, filter: Filter): Tensor {
  return filtered(bytes.float(), filter).add(0.5).clamp({ min: 0, max: 255 }).cast(DType.uint8);
}
