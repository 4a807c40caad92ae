import { distance, type Point } from "../boxes/box.js";
import type { Random } from "../random/random.js";
import { advance, DISH_RADIUS, FULL_TURN, ORIGIN, type Pose } from "./geometry.js";
import type { SimulationSettings } from "./options.js";

/** A seed as sown, in pixels from the centre of its dish. Its angle points to where the root breaks out. */
export interface SownSeed extends Pose {
  halfLength: number;
  halfWidth: number;
  /** How far the seed creeps over the whole trial. */
  creep: Point;
  /** The courses that the root and shoot will have taken when full-grown, in equal steps. */
  root: Point[];
  shoot: Point[];
}

/** How much longer and wider a seed is once it has taken up water. */
export const SWELLING = 1.14;

const PLACING_TRIES = 200;
const TOUCHING_SHARE = 0.12;
const COURSE_STEPS = 16;

/** Pixels per drawing unit. A seed is about 19 units long, and crowded dishes hold smaller seeds. */
export function seedScale({ size, seedsPerDish }: SimulationSettings): number {
  return (size / 512) * Math.min(1, Math.sqrt(36 / seedsPerDish));
}

/** In pixels. Germination is the moment at which a root can be seen, so it starts at this length. */
export function visibleLength(settings: SimulationSettings): number {
  return Math.max(3, 4 * seedScale(settings));
}

/** `vigour` scales the length of roots and shoots, from 0 to 1. */
export function sow(settings: SimulationSettings, vigour: number, random: Random): SownSeed[] {
  const unit = seedScale(settings);
  const limit = DISH_RADIUS.grown * settings.size;
  const placed: Placed[] = [];
  return Array.from({ length: settings.seedsPerDish }, () => {
    const halfLength = unit * random.uniform(7.6, 10.4);
    const halfWidth = halfLength * random.uniform(0.58, 0.8);
    const place = findPlace(settings, placed, halfLength, random);
    placed.push(place);
    const { x, y, angle } = place;
    const length = Math.max(2 * visibleLength(settings), unit * vigour * random.uniform(45, 100));
    const side = random.chance(0.5) ? 1 : -1;
    const tip = advance(place, angle, halfLength * SWELLING);
    const shootStart = settings.buried
      ? { x, y, angle }
      : { ...advance(place, angle, halfLength * 0.8), angle: angle + side * 1.3 };
    const creep = settings.buried ? 0 : settings.drift * unit * random.uniform(0, 1);
    return {
      x,
      y,
      angle,
      halfLength,
      halfWidth,
      creep: advance(ORIGIN, random.uniform(0, FULL_TURN), creep),
      root: wander({ ...tip, angle }, length, -side, limit, random),
      shoot: wander(shootStart, unit * vigour * random.uniform(16, 30), side, limit, random),
    };
  });
}

interface Placed extends Pose {
  radius: number;
  /** Where the young root will lie. No other seed may cover it, or the truth could not be seen. */
  outlet: Point;
}

/** Most seeds are spaced out as by hand; some lie against a neighbour. */
function findPlace(
  settings: SimulationSettings,
  others: Placed[],
  radius: number,
  random: Random,
): Placed {
  const reach = DISH_RADIUS.sown * settings.size;
  const visible = visibleLength(settings);
  const clearance = visible / 2 + 2 * settings.drift * seedScale(settings);
  const spacing = (1.25 * reach) / Math.sqrt(settings.seedsPerDish);
  const touching = !settings.buried && others.length > 0 && random.chance(TOUCHING_SHARE);
  for (let attempt = 0; ; attempt++) {
    const neighbour = touching && attempt < PLACING_TRIES ? random.pick(others) : undefined;
    const bearing = random.uniform(0, FULL_TURN);
    const spot = neighbour
      ? advance(neighbour, bearing, 0.9 * (neighbour.radius + radius))
      : advance(ORIGIN, bearing, reach * Math.sqrt(random.uniform()));
    if (distance(spot, ORIGIN) > reach) continue;
    const angle = random.uniform(0, FULL_TURN);
    const outlet = advance(spot, angle, radius * SWELLING + visible / 2);
    const wanted = neighbour ? 0 : spacing * Math.max(0, 1 - attempt / PLACING_TRIES);
    const fits = others.every(
      (other) =>
        distance(spot, other) >= Math.max(wanted, 0.89 * (other.radius + radius)) &&
        distance(outlet, other) >= other.radius * SWELLING + clearance &&
        distance(spot, other.outlet) >= radius * SWELLING + clearance,
    );
    if (fits) return { x: spot.x, y: spot.y, angle, radius, outlet };
  }
}

/** A curving course that leans to one `side` (1 or -1) and follows the wall at radius `limit`. */
function wander(start: Pose, length: number, side: number, limit: number, random: Random): Point[] {
  const bend = side * random.uniform(0, 0.13);
  const sway = random.uniform(0.08, 0.3);
  const pace = random.uniform(0.35, 1);
  const phase = random.uniform(0, FULL_TURN);
  const course: Point[] = [{ x: start.x, y: start.y }];
  const stride = length / COURSE_STEPS;
  let heading = start.angle;
  for (let step = 0; step < COURSE_STEPS; step++) {
    const last = course[step]!;
    const away = Math.sign(last.x * Math.sin(heading) - last.y * Math.cos(heading)) || 1;
    const blocked = (steps: number): boolean =>
      distance(advance(last, heading, steps * stride), ORIGIN) > limit;
    if (step > 0 && blocked(4)) heading += 0.4 * away;
    while (blocked(1)) heading += 0.15 * away;
    course.push(advance(last, heading, stride));
    heading += bend + sway * Math.sin(phase + pace * step);
  }
  return course;
}
