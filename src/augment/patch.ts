import { type Box, center, scaleBox, shiftBox, type Size } from "../boxes/box.js";

export interface Orientation {
  flipX: boolean;
  flipY: boolean;
  /** Swaps x and y, before the flips. With them it gives all quarter turns. */
  transpose: boolean;
}

export const UPRIGHT: Orientation = { flipX: false, flipY: false, transpose: false };

/** A photo as the network sees it: decoded at this size, which sets its pixel coordinates. */
export interface ScaledPhoto extends Size {
  path: string;
}

/** How a rectangle of a photo lands in a view. Both rectangles are in whole pixels. */
export interface Patch extends Orientation {
  photo: ScaledPhoto;
  source: Box;
  target: Box;
  /** In radians: the rectangle lies on the photo turned by this about its middle. */
  tilt?: number;
}

export function sizeOf({ x1, y1, x2, y2 }: Box): Size {
  return { width: x2 - x1, height: y2 - y1 };
}

export function wholeOf({ width, height }: Size): Box {
  return { x1: 0, y1: 0, x2: width, y2: height };
}

/** `path` at the scale where its longer side is `size` pixels. */
export function scaledPhoto({ path, width, height }: ScaledPhoto, size: number): ScaledPhoto {
  const side = (length: number): number =>
    Math.max(1, Math.round((length * size) / Math.max(width, height)));
  return { path, width: side(width), height: side(height) };
}

/** From a photo's pixels at one size to its pixels at another. */
export function resizeBox<T extends Box>(box: T, from: Size, to: Size): T {
  return scaleBox(box, to.width / from.width, to.height / from.height);
}

function toUnit<T extends Box>(box: T, frame: Box): T {
  return resizeBox(shiftBox(box, -frame.x1, -frame.y1), sizeOf(frame), { width: 1, height: 1 });
}

function fromUnit<T extends Box>(box: T, frame: Box): T {
  return shiftBox(resizeBox(box, { width: 1, height: 1 }, sizeOf(frame)), frame.x1, frame.y1);
}

function transposed<T extends Box>(box: T, { transpose }: Orientation): T {
  return transpose ? { ...box, x1: box.y1, y1: box.x1, x2: box.y2, y2: box.x2 } : box;
}

function flipped<T extends Box>(unit: T, { flipX, flipY }: Orientation): T {
  return {
    ...unit,
    ...(flipX && { x1: 1 - unit.x2, x2: 1 - unit.x1 }),
    ...(flipY && { y1: 1 - unit.y2, y2: 1 - unit.y1 }),
  };
}

export function photoToView<T extends Box>(box: T, patch: Patch): T {
  return fromUnit(flipped(transposed(toUnit(box, patch.source), patch), patch), patch.target);
}

export function viewToPhoto<T extends Box>(box: T, patch: Patch): T {
  return fromUnit(transposed(flipped(toUnit(box, patch.target), patch), patch), patch.source);
}

/** The part of `box` inside `frame`; it has no area where they do not meet. */
export function within<T extends Box>(box: T, frame: Box): T {
  return {
    ...box,
    x1: Math.max(box.x1, frame.x1),
    y1: Math.max(box.y1, frame.y1),
    x2: Math.min(box.x2, frame.x2),
    y2: Math.min(box.y2, frame.y2),
  };
}

/** The upright rectangle that a tilted patch needs of its photo. */
export function footprint({ source, tilt = 0 }: Patch): Box {
  const [{ x, y }, { width, height }] = [center(source), sizeOf(source)];
  const [cos, sin] = [Math.abs(Math.cos(tilt)), Math.abs(Math.sin(tilt))];
  const [across, down] = [(width * cos + height * sin) / 2, (width * sin + height * cos) / 2];
  return {
    ...{ x1: Math.floor(x - across), y1: Math.floor(y - down) },
    ...{ x2: Math.ceil(x + across), y2: Math.ceil(y + down) },
  };
}

/**
 * Where a box lies once the photo is turned so that a tilted patch stands upright. It holds the
 * ellipse within the old box, since the old corners would make it grow.
 */
export function untilted<T extends Box>(box: T, { source, tilt }: Patch): T {
  if (!tilt) return box;
  const [pivot, middle, { width, height }] = [center(source), center(box), sizeOf(box)];
  const [cos, sin] = [Math.cos(tilt), Math.sin(tilt)];
  const [dx, dy] = [middle.x - pivot.x, middle.y - pivot.y];
  const [x, y] = [pivot.x + cos * dx + sin * dy, pivot.y - sin * dx + cos * dy];
  const across = Math.hypot(width * cos, height * sin) / 2;
  const down = Math.hypot(width * sin, height * cos) / 2;
  return { ...box, x1: x - across, y1: y - down, x2: x + across, y2: y + down };
}
