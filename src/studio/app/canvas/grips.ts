// Which part of a box the pointer is on, and what dragging that part does.
import { area, type Box, type Point, shiftBox, type Size } from "../../../boxes/box.js";

/** The sides that follow the pointer. */
export interface Grip {
  across?: "x1" | "x2";
  down?: "y1" | "y2";
}

export function boxBetween(a: Point, b: Point): Box {
  return {
    x1: Math.min(a.x, b.x),
    y1: Math.min(a.y, b.y),
    x2: Math.max(a.x, b.x),
    y2: Math.max(a.y, b.y),
  };
}

function holds(box: Box, { x, y }: Point, reach: number): boolean {
  return x >= box.x1 - reach && x <= box.x2 + reach && y >= box.y1 - reach && y <= box.y2 + reach;
}

/** The smallest, so that a box inside another can be reached. */
export function boxAt<B extends Box>(
  boxes: readonly B[],
  point: Point,
  reach: number,
): B | undefined {
  const smallest = (within: number): B | undefined =>
    boxes.filter((box) => holds(box, point, within)).sort((a, b) => area(a) - area(b))[0];
  return smallest(0) ?? smallest(reach);
}

/** Undefined away from the edges. A small box keeps its middle for moving. */
export function gripAt(box: Box, point: Point, reach: number): Grip | undefined {
  if (!holds(box, point, reach)) return undefined;
  const inX = Math.min(reach, (box.x2 - box.x1) / 4);
  const inY = Math.min(reach, (box.y2 - box.y1) / 4);
  const across = point.x < box.x1 + inX ? "x1" : point.x > box.x2 - inX ? "x2" : undefined;
  const down = point.y < box.y1 + inY ? "y1" : point.y > box.y2 - inY ? "y2" : undefined;
  return (across ?? down) && { across, down };
}

export function cursorOf({ across, down }: Grip): string {
  if (!across || !down) return across ? "ew-resize" : "ns-resize";
  return (across === "x1") === (down === "y1") ? "nwse-resize" : "nesw-resize";
}

/** A side may be dragged past its opposite. */
export function stretched(box: Box, { across, down }: Grip, by: Point): Box {
  const sides = { ...box };
  if (across) sides[across] += by.x;
  if (down) sides[down] += by.y;
  return boxBetween({ x: sides.x1, y: sides.y1 }, { x: sides.x2, y: sides.y2 });
}

/** Moves boxes together, no further than keeps them all in the photo. */
export function moved<B extends Box>(
  boxes: Iterable<B>,
  by: Point,
  { width, height }: Size,
): Map<B, Box> {
  let { x, y } = by;
  for (const { x1, y1, x2, y2 } of boxes) {
    x = Math.max(-x1, Math.min(x, width - x2));
    y = Math.max(-y1, Math.min(y, height - y2));
  }
  return new Map(Array.from(boxes, (box) => [box, shiftBox(box, x, y)]));
}
