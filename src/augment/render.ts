import type { Pixels } from "../photos/decode.js";
import { noGrad } from "../tensor/autograd.js";
import { DType, MemoryFormat } from "../tensor/dtype.js";
import { full } from "../tensor/operators.generated.js";
import type { Runtime } from "../tensor/runtime.js";
import { scope } from "../tensor/scope.js";
import { floatTensor, fromBytes, type Tensor } from "../tensor/tensor.js";
import { SAME_COLORS } from "./color.js";
import { applyFilter } from "./filters.js";
import { type Patch, sizeOf } from "./patch.js";
import type { Layer, View } from "./view.js";

export const PADDING_GREY = 114;

/** Decoded photos by path, each at the size that its patches name. */
export type PhotoPixels = ReadonlyMap<string, Pixels>;

/** The patch's source rectangle, [1, 3, h, w] in bytes. Only it is copied, however large the photo. */
function cut({ data, width: photoWidth }: Pixels, { source }: Patch): Tensor {
  const { width, height } = sizeOf(source);
  const rows = Buffer.allocUnsafe(width * height * 3);
  for (let row = 0; row < height; row++) {
    const start = ((source.y1 + row) * photoWidth + source.x1) * 3;
    rows.set(data.subarray(start, start + width * 3), row * width * 3);
  }
  return fromBytes(rows, [1, height, width, 3], DType.uint8).permute([0, 3, 1, 2]);
}

/** `canvas` is [H, W, 3]. */
function paste(canvas: Tensor, pixels: Pixels, patch: Patch): void {
  const { width, height } = sizeOf(patch.target);
  const [rows, columns] = patch.transpose ? [width, height] : [height, width];
  let image = cut(pixels, patch);
  if (image.size(2) !== rows || image.size(3) !== columns) {
    image = image.upsampleBilinear2d([rows, columns], false);
  }
  image = image.select(0, 0).permute(patch.transpose ? [2, 1, 0] : [1, 2, 0]);
  const flips = [...(patch.flipY ? [0] : []), ...(patch.flipX ? [1] : [])];
  const slot = canvas.narrow(0, patch.target.y1, height).narrow(1, patch.target.x1, width);
  slot.copy_(flips.length > 0 ? image.flip(flips) : image);
}

/** Bytes [N, H, W, 3] to floats from 0 to 1, through each layer's colour map. */
function recolor(canvas: Tensor, layers: Layer[]): Tensor {
  const pixels = canvas.float();
  if (!layers.some(({ color }) => color)) return pixels.mul_(1 / 255);
  const maps = layers.map(({ color }) => color ?? SAME_COLORS);
  const matrices = floatTensor(
    maps.flatMap(({ matrix }) => matrix),
    [maps.length, 3, 3],
    canvas.device,
  );
  const offsets = floatTensor(
    maps.flatMap(({ offset }) => offset),
    [maps.length, 1, 3],
    canvas.device,
  );
  return offsets
    .baddbmm(pixels.reshape([maps.length, -1, 3]), matrices, { alpha: 1 / 255 })
    .clamp_({ min: 0, max: 1 })
    .reshape(canvas.shape);
}

/** Draws views of one size as a network's input, [views, 3, H, W] from 0 to 1. */
export function renderViews(views: View[], photos: PhotoPixels, runtime: Runtime): Tensor {
  const { width, height } = views[0]!;
  const blends = views.flatMap(({ layers }, view) =>
    layers.slice(1).map((layer, depth) => ({ layer, view, share: 1 / (depth + 2) })),
  );
  const layers = [...views.map((view) => view.layers[0]!), ...blends.map(({ layer }) => layer)];
  return noGrad(() => {
    const canvas = full([layers.length, height, width, 3], PADDING_GREY, { dtype: DType.uint8 });
    layers.forEach(({ patches, filters = [] }, at) => {
      for (const patch of patches) {
        scope(() => paste(canvas.select(0, at), photos.get(patch.photo.path)!, patch));
      }
      for (const filter of filters)
        scope(() => void canvas.select(0, at).copy_(applyFilter(canvas.select(0, at), filter)));
    });
    const images = recolor(canvas.to(runtime.device, DType.uint8), layers);
    blends.forEach(({ view, share }, at) => {
      images.select(0, view).lerp_(images.select(0, views.length + at), share);
    });
    return images
      .narrow(0, 0, views.length)
      .permute([0, 3, 1, 2])
      .cast(runtime.dtype, { memoryFormat: MemoryFormat.preserve })
      .contiguous({ memoryFormat: runtime.layout });
  });
}
