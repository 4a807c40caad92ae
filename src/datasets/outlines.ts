import type { Box, Point } from "../boxes/box.js";

/** The bounds of a polygon given as x, y, x, y and so on. Not finite where a value is missing. */
export function polygonBounds(points: readonly number[]): Box {
  const box = { x1: Infinity, y1: Infinity, x2: -Infinity, y2: -Infinity };
  for (let at = 0; at < points.length; at += 2) {
    box.x1 = Math.min(box.x1, points[at]!);
    box.x2 = Math.max(box.x2, points[at]!);
    box.y1 = Math.min(box.y1, points[at + 1] ?? NaN);
    box.y2 = Math.max(box.y2, points[at + 1] ?? NaN);
  }
  return box;
}

function cosineAndSine(degrees: number): [number, number] {
  return [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
}

/** The bounds of a box turned clockwise about `pivot`. */
export function turnedBounds(box: Box, degrees: number, pivot: Point): Box {
  if (degrees === 0) return box;
  const [cos, sin] = cosineAndSine(degrees);
  const corners = [box.x1 - pivot.x, box.x2 - pivot.x].flatMap((x) =>
    [box.y1 - pivot.y, box.y2 - pivot.y].flatMap((y) => [
      pivot.x + x * cos - y * sin,
      pivot.y + x * sin + y * cos,
    ]),
  );
  return polygonBounds(corners);
}

export function ellipseBounds({ x, y }: Point, radiusX: number, radiusY: number, degrees = 0): Box {
  const [cos, sin] = cosineAndSine(degrees);
  const reachX = Math.hypot(radiusX * cos, radiusY * sin);
  const reachY = Math.hypot(radiusX * sin, radiusY * cos);
  return { x1: x - reachX, y1: y - reachY, x2: x + reachX, y2: y + reachY };
}

export function isFiniteBox({ x1, y1, x2, y2 }: Box): boolean {
  return Number.isFinite(x1 + y1 + x2 + y2);
}
