import { distance, type Point } from "../boxes/box.js";
import { clamp } from "../lists/numbers.js";
import { advance, placeAt, type Pose } from "./geometry.js";
import type { SimulationSettings } from "./options.js";
import type { SeedPlan } from "./plan.js";
import { SWELLING, visibleLength } from "./sowing.js";

export interface Oval extends Pose {
  halfLength: number;
  halfWidth: number;
}

/** A root or shoot: a line of discs from base to tip. */
export type Strand = (Point & { radius: number })[];

/** The visible parts of one seed in one photo, in its pixels. Both boxes and pictures come from this. */
export interface Seedling {
  /** The seed's centre, or the spot where a buried seed's shoot emerges. */
  position: Point;
  /** Since germination, so negative before it. */
  ageHours: number;
  coat?: Oval;
  root: Strand;
  shoot: Strand;
  leaves: Oval[];
}

const SHOOT_DELAY_HOURS = 26;

/** Undefined for a seed that is lost, or buried and yet to emerge. */
export function seedlingAt(
  settings: SimulationSettings,
  seed: SeedPlan,
  dish: Pose,
  frame: number,
): Seedling | undefined {
  const hours = frame * settings.intervalHours;
  const ageHours = hours - (seed.germinationHours ?? Number.MAX_VALUE);
  const germinated = ageHours >= 0;
  if (frame >= (seed.lostFrame ?? Infinity) || (settings.buried && !germinated)) return undefined;

  const elapsed = frame / settings.frames;
  const crept = placeAt(dish)({ x: seed.creep.x * elapsed, y: seed.creep.y * elapsed });
  const place = placeAt({ x: crept.x, y: crept.y, angle: dish.angle });
  const position = place(seed);
  const visible = visibleLength(settings);
  const thickness = Math.max(1.1, seed.halfLength * 0.21);

  if (settings.buried) {
    const shoot = strand(seed.shoot, visible, maturity(ageHours, 22), thickness * 1.1, place);
    const leaves = cotyledons(shoot, seed.halfLength * (0.3 + 0.6 * maturity(ageHours, 34)));
    return { position, ageHours, root: [], shoot, leaves };
  }

  const swelling = SWELLING - (SWELLING - 1) * Math.exp(-hours / 7);
  const angle = seed.angle + dish.angle;
  const halfLength = seed.halfLength * swelling;
  const coat = {
    x: position.x,
    y: position.y,
    angle,
    halfLength,
    halfWidth: seed.halfWidth * swelling,
  };
  const root = germinated
    ? strand(seed.root, visible, maturity(ageHours, 40), thickness, place)
    : [];
  if (germinated) {
    const { x, y } = advance(position, angle, halfLength * 0.7);
    root.unshift({ x, y, radius: thickness });
  }
  const shootHours = ageHours - SHOOT_DELAY_HOURS;
  const shoot =
    shootHours > 0 ? strand(seed.shoot, 0, maturity(shootHours, 30), thickness, place) : [];
  return { position, ageHours, coat, root, shoot, leaves: [] };
}

/** From 0 towards 1, slowly at first. */
function maturity(ageHours: number, typicalHours: number): number {
  return 1 - Math.exp(-((ageHours / typicalHours) ** 1.3));
}

/** The first part of `course`, which runs from `startLength` pixels to all of it as `grown` nears 1. */
function strand(
  course: Point[],
  startLength: number,
  grown: number,
  radius: number,
  place: (point: Point) => Point,
): Strand {
  const last = course.length - 1;
  const startSteps = Math.min(last, startLength / distance(course[0]!, course[1]!));
  const steps = startSteps + (last - startSteps) * grown;
  const thinning = 0.3 + 0.3 * grown;
  const discs: Strand = [];
  for (let step = 0; step <= Math.ceil(steps); step++) {
    const to = course[step]!;
    const from = course[Math.max(0, step - 1)]!;
    const part = clamp(steps - step + 1);
    const { x, y } = place({
      x: from.x + (to.x - from.x) * part,
      y: from.y + (to.y - from.y) * part,
    });
    discs.push({ x, y, radius: radius * (1 - thinning * clamp(step / steps)) });
  }
  return discs;
}

/** A pair of seed leaves at the tip of `shoot`, folded when small and spread when large. */
function cotyledons(shoot: Strand, halfLength: number): Oval[] {
  const base = shoot[0]!;
  const tip = shoot.at(-1)!;
  const heading = Math.atan2(tip.y - base.y, tip.x - base.x);
  const spread = Math.min(1.45, (0.4 * halfLength) / base.radius - 0.3);
  return [heading - spread, heading + spread].map((angle) => ({
    ...advance(tip, angle, halfLength * 0.85),
    angle,
    halfLength,
    halfWidth: halfLength * 0.62,
  }));
}
