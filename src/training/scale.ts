import { sizeOf } from "../augment/patch.js";
import type { Size } from "../boxes/box.js";
import type { LabeledPhoto } from "../datasets/dataset.js";
import { roundUpSide } from "../detectors/detector.js";
import { orderStatistic } from "../lists/numbers.js";
import type { FamilyDefaults } from "./detector-defaults.js";

/** A typical object is brought to this side in pixels: four cells of the finest level. */
const TYPICAL_OBJECT_PX = 32;
/** Unless that would leave the smallest tenth of objects under this. */
const SMALL_OBJECT_PX = 14;
/** Where sizes vary widely, the largest twentieth stay under this, and the smallest give way to that. */
const LARGE_OBJECT_PX = 112;
const TINY_OBJECT_PX = 8;
/** Enlarging adds no detail, but gives tiny objects cells of their own. */
const MOST_ENLARGEMENT = 2;
const SMALLEST_SIZE = 160;
/** Large objects are few, so a set that has them is zoomed further, to show more of that size. */
const ZOOM = { usual: 1.35, wide: 1.8, wideFromPx: 96 };
/**
 * Any angle multiplies a few objects, and only slows the learning of many. A box tells where a long
 * object lies at its own angle alone, so nine in ten must be no longer than `longest` times their width.
 */
const SPIN = { share: 0.8, mostObjects: 200, longest: 1.7 };
const LARGEST_CROP = 640;
/** Pixels in one step. On a CPU, many small steps beat few large ones. */
const STEP_PIXELS = { cpu: 16 * 128 * 128, gpu: 16 * 320 * 320 };

function longerSide({ width, height }: Size): number {
  return Math.max(width, height);
}

export function typicalPhotoSide(photos: readonly Size[]): number {
  return orderStatistic(photos.map(longerSide), 0.5);
}

/** A measure of every object, as a share of its photo's longer side. */
function objectShares(photos: readonly LabeledPhoto[], measure: (size: Size) => number): number[] {
  return photos.flatMap((photo) =>
    photo.boxes
      .filter(({ crowd }) => !crowd)
      .map(
        ({ x1, y1, x2, y2 }) => measure({ width: x2 - x1, height: y2 - y1 }) / longerSide(photo),
      ),
  );
}

/** The longer side at which the labelled objects suit the detector, at the least cost. */
export function chooseSize(photos: readonly LabeledPhoto[]): number {
  const sides = objectShares(photos, ({ width, height }) => Math.sqrt(width * height));
  const [typical, small] = [orderStatistic(sides, 0.5), orderStatistic(sides, 0.1)];
  const original = typicalPhotoSide(photos);
  const forTypical = Math.min(TYPICAL_OBJECT_PX / typical, original);
  const forSmall = (pixels: number): number =>
    Math.min(pixels / small, original * MOST_ENLARGEMENT);
  const forLarge = Math.max(
    LARGE_OBJECT_PX / objectSide(photos, 1, 0.95),
    forSmall(TINY_OBJECT_PX),
  );
  const size = Math.min(Math.max(forTypical, forSmall(SMALL_OBJECT_PX)), forLarge);
  return roundUpSide(Math.max(size, SMALLEST_SIZE) - 16);
}

/** The longer side, in pixels at `size`, that this share of the objects stay under. */
export function objectSide(photos: readonly LabeledPhoto[], size: number, share: number): number {
  return orderStatistic(objectShares(photos, longerSide), share) * size;
}

export function chooseZoom(photos: readonly LabeledPhoto[], size: number): number {
  return objectSide(photos, size, 0.95) > ZOOM.wideFromPx ? ZOOM.wide : ZOOM.usual;
}

export function chooseSpin(photos: readonly LabeledPhoto[]): number {
  const aspects = photos.flatMap(({ boxes }) =>
    boxes.map(sizeOf).map(({ width, height }) => Math.max(width / height, height / width)),
  );
  const isCompact = orderStatistic(aspects, 0.9) <= SPIN.longest;
  return isCompact && aspects.length <= SPIN.mostObjects ? SPIN.share : 0;
}

/** A crop that holds nearly any object whole, even when zoomed in. */
export function chooseCrop(
  photos: readonly LabeledPhoto[],
  size: number,
  { crop }: FamilyDefaults,
): number {
  const objects = Math.max(crop.objects, chooseZoom(photos, size));
  const wanted = Math.max(crop.pixels, objects * objectSide(photos, size, 0.95));
  return roundUpSide(Math.min(wanted, LARGEST_CROP, size));
}

export function chooseBatch(
  viewSide: number,
  device: string,
  { stepShare }: FamilyDefaults,
): number {
  const pixels = device === "cpu" ? STEP_PIXELS.cpu * stepShare : STEP_PIXELS.gpu;
  return Math.min(64, Math.max(4, 2 * Math.round(pixels / viewSide ** 2 / 2)));
}
