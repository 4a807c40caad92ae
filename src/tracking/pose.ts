import type { Point } from "../boxes/box.js";
import { sumOf } from "../lists/numbers.js";

/**
 * Where a dish lies in a photo: a turn, a zoom and a shift that take dish coordinates (the pixels
 * of its first usable photo) to this photo's pixels. `cos` and `sin` include the zoom.
 */
export interface Pose {
  cos: number;
  sin: number;
  dx: number;
  dy: number;
}

export interface Circle extends Point {
  radius: number;
}

export interface PointPair {
  from: Point;
  to: Point;
  weight: number;
}

export const UNMOVED: Pose = { cos: 1, sin: 0, dx: 0, dy: 0 };

/** Fewer points than this fix a shift, but would turn their noise into a turn or a zoom. */
const PAIRS_FOR_TURN = 3;

export function centroid(points: readonly Point[]): Point {
  return {
    x: sumOf(points, ({ x }) => x) / points.length,
    y: sumOf(points, ({ y }) => y) / points.length,
  };
}

export function zoomOf({ cos, sin }: Pose): number {
  return Math.sqrt(cos * cos + sin * sin);
}

export function toPhoto({ cos, sin, dx, dy }: Pose, { x, y }: Point): Point {
  return { x: cos * x - sin * y + dx, y: sin * x + cos * y + dy };
}

export function toDish({ cos, sin, dx, dy }: Pose, { x, y }: Point): Point {
  const squared = cos * cos + sin * sin;
  return {
    x: (cos * (x - dx) + sin * (y - dy)) / squared,
    y: (cos * (y - dy) - sin * (x - dx)) / squared,
  };
}

/**
 * The weighted least-squares pose (Umeyama 1991). It keeps the turn and zoom of `prior` where the
 * points are too few, or spread over less than `minSpread`, to tell.
 */
export function fitPose(pairs: readonly PointPair[], prior: Pose, minSpread: number): Pose {
  let total = 0;
  const from = { x: 0, y: 0 };
  const to = { x: 0, y: 0 };
  for (const pair of pairs) {
    total += pair.weight;
    from.x += pair.weight * pair.from.x;
    from.y += pair.weight * pair.from.y;
    to.x += pair.weight * pair.to.x;
    to.y += pair.weight * pair.to.y;
  }
  if (total < 1e-6) return prior;
  for (const mean of [from, to]) {
    mean.x /= total;
    mean.y /= total;
  }
  let along = 0;
  let across = 0;
  let spread = 0;
  for (const pair of pairs) {
    const ax = pair.from.x - from.x;
    const ay = pair.from.y - from.y;
    const bx = pair.to.x - to.x;
    const by = pair.to.y - to.y;
    along += pair.weight * (ax * bx + ay * by);
    across += pair.weight * (ax * by - ay * bx);
    spread += pair.weight * (ax * ax + ay * ay);
  }
  const canTurn = pairs.length >= PAIRS_FOR_TURN && spread / total > minSpread ** 2;
  const cos = canTurn ? along / spread : prior.cos;
  const sin = canTurn ? across / spread : prior.sin;
  const turned = toPhoto({ cos, sin, dx: 0, dy: 0 }, from);
  return { cos, sin, dx: to.x - turned.x, dy: to.y - turned.y };
}
