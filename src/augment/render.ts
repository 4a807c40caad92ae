import type { Box } from "../boxes/box.js";
import type { Pixels } from "../photos/decode.js";
import { noGrad } from "../tensor/autograd.js";
import { DType, MemoryFormat } from "../tensor/dtype.js";
import { arange, full } from "../tensor/operators.generated.js";
import type { Runtime } from "../tensor/runtime.js";
import { scope } from "../tensor/scope.js";
import { floatTensor, fromBytes, type Tensor } from "../tensor/tensor.js";
import { SAME_COLORS } from "./color.js";
import { applyFilter } from "./filters.js";
import { footprint, type Patch, sizeOf } from "./patch.js";
import type { Layer, View } from "./view.js";

export const PADDING_GREY = 114;

/** Decoded photos by path, each at the size that its patches name. */
export type PhotoPixels = ReadonlyMap<string, Pixels>;

/** A rectangle of a photo, [1, 3, h, w] in bytes. Only its rows are copied. */
function cut({ data, width: photoWidth }: Pixels, source: Box, device: string): Tensor {
  const { width, height } = sizeOf(source);
  const rows = data.subarray(source.y1 * photoWidth * 3, source.y2 * photoWidth * 3);
  return fromBytes(rows, [1, height, photoWidth, 3], DType.uint8, device)
    .narrow(2, source.x1, width)
    .permute([0, 3, 1, 2]);
}

function resized(bytes: Tensor, size: number[]): Tensor {
  // Only the CPU interpolates bytes. Elsewhere the half rounds them when they are stored.
  if (bytes.device !== "cpu") return bytes.float().upsampleBilinear2d(size, false).add_(0.5);
  return bytes
    .contiguous({ memoryFormat: MemoryFormat.channelsLast })
    .upsampleBilinear2d(size, false);
}

/** A tilted patch's pixels, [1, 3, rows, columns]. The half rounds them when they are stored. */
function cutTilted(pixels: Pixels, patch: Patch, size: number[], device: string): Tensor {
  const [around, [rows, columns]] = [footprint(patch), size as [number, number]];
  const [own, outer] = [sizeOf(patch.source), sizeOf(around)];
  const [cos, sin] = [Math.cos(patch.tilt!), Math.sin(patch.tilt!)];
  /** From -1 to 1 along one side of the patch, as steps across the footprint: [count, 2]. */
  const along = (count: number, dx: number, dy: number): Tensor =>
    arange(count, { dtype: DType.float32, device })
      .add(0.5 - count / 2)
      .mul(2 / count)
      .unsqueeze(1)
      .mul(floatTensor([dx / outer.width, dy / outer.height], [2], device));
  const grid = along(rows, -sin * own.height, cos * own.height)
    .view([1, rows, 1, 2])
    .add(along(columns, cos * own.width, sin * own.width));
  return cut(pixels, around, device).float().gridSample(grid, 0, 1, false).add_(0.5);
}

/** `canvas` is [H, W, 3]. */
function paste(canvas: Tensor, pixels: Pixels, patch: Patch, device: string): void {
  const { width, height } = sizeOf(patch.target);
  const [rows, columns] = patch.transpose ? [width, height] : [height, width];
  let image = patch.tilt
    ? cutTilted(pixels, patch, [rows, columns], device)
    : cut(pixels, patch.source, device);
  if (image.size(2) !== rows || image.size(3) !== columns) image = resized(image, [rows, columns]);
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

/** Draws views of one size as a network's input, [views, 3, H, W] from 0 to 1, channels-last. */
export function renderViews(views: View[], photos: PhotoPixels, runtime: Runtime): Tensor {
  const { width, height } = views[0]!;
  const { device } = runtime;
  const blends = views.flatMap(({ layers }, view) =>
    layers.slice(1).map((layer, depth) => ({ layer, view, share: 1 / (depth + 2) })),
  );
  const layers = [...views.map((view) => view.layers[0]!), ...blends.map(({ layer }) => layer)];
  return noGrad(() => {
    const canvas = full([layers.length, height, width, 3], PADDING_GREY, {
      dtype: DType.uint8,
      device,
    });
    layers.forEach(({ patches, filters = [] }, at) => {
      for (const patch of patches) {
        scope(() => paste(canvas.select(0, at), photos.get(patch.photo.path)!, patch, device));
      }
      for (const filter of filters)
        scope(() => void canvas.select(0, at).copy_(applyFilter(canvas.select(0, at), filter)));
    });
    const images = recolor(canvas, layers);
    blends.forEach(({ view, share }, at) => {
      images.select(0, view).lerp_(images.select(0, views.length + at), share);
    });
    return images
      .narrow(0, 0, views.length)
      .permute([0, 3, 1, 2])
      .cast(runtime.dtype, { memoryFormat: MemoryFormat.preserve });
  });
}
