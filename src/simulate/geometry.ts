import type { Point } from "../boxes/box.js";

/** A place in pixels and a direction in radians, clockwise from the right as y points down. */
export interface Pose extends Point {
  angle: number;
}

export const ORIGIN: Point = { x: 0, y: 0 };
export const FULL_TURN = 2 * Math.PI;

/** Radii of the parts of a dish, as shares of the side of its square in the photo. */
export const DISH_RADIUS = { sown: 0.36, grown: 0.405, substrate: 0.425, rim: 0.462 } as const;

export function advance({ x, y }: Point, angle: number, length: number): Point {
  return { x: x + length * Math.cos(angle), y: y + length * Math.sin(angle) };
}

/** The function that takes points measured from `pose` to the frame that `pose` is measured in. */
export function placeAt(pose: Pose): (point: Point) => Point {
  const cos = Math.cos(pose.angle);
  const sin = Math.sin(pose.angle);
  return ({ x, y }) => ({ x: pose.x + x * cos - y * sin, y: pose.y + x * sin + y * cos });
}
