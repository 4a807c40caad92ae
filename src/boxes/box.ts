import { clamp } from "../lists/numbers.js";

/** Corners in pixels. The origin is the top left corner of the photo, and widths have no +1. */
export interface Box {
  x1: number;
  y1: number;
  x2: number;
  y2: number;
}

export interface LabeledBox extends Box {
  /** Index into the class names of the data set or model that the box belongs to. */
  classId: number;
  /** Its `sizeBand` at the scale that a model saw it, where one has. */
  sizeBand?: number;
}

export interface Detection extends LabeledBox {
  /** From 0 to 1. */
  score: number;
}

/** A box to learn from. A pseudo-label may be trusted only in part. */
export interface TaughtBox extends LabeledBox {
  /** Its class is in doubt. It teaches only that an object is there, with this score. */
  chance?: number;
  /** Its sides are in doubt, so it has no box loss. */
  isLoose?: boolean;
}

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export function area(box: Box): number {
  return Math.max(0, box.x2 - box.x1) * Math.max(0, box.y2 - box.y1);
}

/** The sides, in pixels, at which one band of size ends and the next begins. */
export const SIZE_BAND_EDGES = [20, 40, 80];
export const SIZE_BANDS = SIZE_BAND_EDGES.length + 1;

/** `scale` brings the box to the pixels that the network sees. */
export function withSizeBand<T extends LabeledBox>(box: T, scale = 1): T {
  const side = scale * Math.sqrt(area(box));
  return { ...box, sizeBand: SIZE_BAND_EDGES.findLastIndex((edge) => side > edge) + 1 };
}

export function intersection(a: Box, b: Box): number {
  const width = Math.min(a.x2, b.x2) - Math.max(a.x1, b.x1);
  const height = Math.min(a.y2, b.y2) - Math.max(a.y1, b.y1);
  return width > 0 && height > 0 ? width * height : 0;
}

/** The share of `box` that lies in `other`. */
export function shareInside(box: Box, other: Box): number {
  return intersection(box, other) / area(box);
}

export function iou(a: Box, b: Box): number {
  const shared = intersection(a, b);
  return shared > 0 ? shared / (area(a) + area(b) - shared) : 0;
}

export function distance(a: Point, b: Point): number {
  return Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
}

export function center(box: Box): Point {
  return { x: (box.x1 + box.x2) / 2, y: (box.y1 + box.y2) / 2 };
}

export function clipBox<T extends Box>(box: T, { width, height }: Size): T {
  return {
    ...box,
    x1: clamp(box.x1, 0, width),
    y1: clamp(box.y1, 0, height),
    x2: clamp(box.x2, 0, width),
    y2: clamp(box.y2, 0, height),
  };
}

export function scaleBox<T extends Box>(box: T, byX: number, byY: number): T {
  return { ...box, x1: box.x1 * byX, y1: box.y1 * byY, x2: box.x2 * byX, y2: box.y2 * byY };
}

export function shiftBox<T extends Box>(box: T, byX: number, byY: number): T {
  return { ...box, x1: box.x1 + byX, y1: box.y1 + byY, x2: box.x2 + byX, y2: box.y2 + byY };
}

/** A sorted copy, in which equal scores keep their order. */
export function byFallingScore<T extends { score: number }>(items: readonly T[]): T[] {
  return items.toSorted((a, b) => b.score - a.score);
}

export function boundsOf(points: readonly Point[]): Box {
  const bounds = { x1: Infinity, y1: Infinity, x2: -Infinity, y2: -Infinity };
  for (const { x, y } of points) {
    bounds.x1 = Math.min(bounds.x1, x);
    bounds.y1 = Math.min(bounds.y1, y);
    bounds.x2 = Math.max(bounds.x2, x);
    bounds.y2 = Math.max(bounds.y2, y);
  }
  return bounds;
}

export function grown({ x1, y1, x2, y2 }: Box, by: number): Box {
  return { x1: x1 - by, y1: y1 - by, x2: x2 + by, y2: y2 + by };
}
