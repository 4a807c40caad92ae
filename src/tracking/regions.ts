import { boundsOf, type Box, center, distance, type Point } from "../boxes/box.js";
import { largest } from "../lists/numbers.js";
import { centroid, type Circle } from "./pose.js";

/** The share of the seeds that the dishes must hold between them. */
const ENCLOSED_SHARE = 0.9;
/** Without rims, fewer seeds than this may lie together by chance. */
const LEAST_GROUP = 6;
/** Without rims, groups are dishes if their centres are this many times their two radii apart. */
const GROUP_SEPARATION = 1.45;
const MAX_GROUPS = 24;

function nearestOf(point: Point, centres: readonly Point[]): number {
  let nearest = 0;
  centres.forEach((centre, at) => {
    if (distance(point, centre) < distance(point, centres[nearest]!)) nearest = at;
  });
  return nearest;
}

/** Lloyd's k-means, started from the seeds farthest from each other. */
function groupSeeds(seeds: readonly Point[], count: number): (Circle & { seeds: number })[] {
  const apart = seeds.map(() => Infinity);
  let centres = [seeds[0]!];
  while (centres.length < count) {
    let farthest = 0;
    seeds.forEach((seed, at) => {
      apart[at] = Math.min(apart[at]!, distance(seed, centres.at(-1)!));
      if (apart[at] > apart[farthest]!) farthest = at;
    });
    centres.push(seeds[farthest]!);
  }
  let groups: Point[][] = [];
  for (let round = 0; round < 12; round++) {
    groups = centres.map(() => []);
    for (const seed of seeds) groups[nearestOf(seed, centres)]!.push(seed);
    centres = groups.map((group, at) => (group.length > 0 ? centroid(group) : centres[at]!));
  }
  return groups.map((group, at) => {
    const middle = group.length > 0 ? center(boundsOf(group)) : centres[at]!;
    const radius = group.reduce((most, seed) => Math.max(most, distance(seed, middle)), 0);
    return { x: middle.x, y: middle.y, radius, seeds: group.length };
  });
}

function plainlySeparateGroups(seeds: readonly Point[]): Circle[] {
  for (
    let count = Math.min(MAX_GROUPS, Math.floor(seeds.length / LEAST_GROUP));
    count > 1;
    count--
  ) {
    const groups = groupSeeds(seeds, count);
    const widest = largest(groups, ({ radius }) => radius);
    const isDish = (group: (typeof groups)[number]): boolean =>
      group.seeds >= LEAST_GROUP &&
      groups.every(
        (other) => other === group || distance(group, other) > GROUP_SEPARATION * 2 * widest,
      );
    if (groups.every(isDish)) return groups;
  }
  return [];
}

/** Seeds do not reach their dish's edge, so a group's region extends to meet its neighbour's. */
function widened(groups: readonly Circle[]): Circle[] {
  return groups.map((group) => {
    const others = groups.filter((other) => other !== group);
    const gap = distance(group, others[nearestOf(group, others)]!);
    return { ...group, radius: Math.max(1.1 * group.radius, gap / 2) };
  });
}

/** Row by row from the top, each from the left. */
function inReadingOrder(circles: readonly Circle[]): Circle[] {
  const rows: Circle[][] = [];
  for (const circle of circles.toSorted((a, b) => a.y - b.y)) {
    const row = rows.at(-1);
    if (row && circle.y - row[0]!.y < 0.8 * circle.radius) row.push(circle);
    else rows.push([circle]);
  }
  return rows.flatMap((row) => row.sort((a, b) => a.x - b.x));
}

/**
 * The dishes of a photo in reading order, from its rims or else from how its seeds are grouped.
 * Empty where the photo shows one dish. `count` is the number of dishes, where the user gave it.
 */
export function findRegions(
  seeds: readonly Point[],
  rims: readonly Circle[],
  count?: number,
): Box[] {
  const holds = (rim: Circle, seed: Point): boolean => distance(rim, seed) < rim.radius;
  // A large round seed has a rim too, and a dish in which nothing has come up is like its neighbours.
  const sown = rims.filter((rim) => seeds.filter((seed) => holds(rim, seed)).length > 1);
  const alike = rims.filter(({ radius }) =>
    sown.some((rim) => Math.abs(radius / rim.radius - 1) < 0.15),
  );
  const enclosed = seeds.filter((seed) => alike.some((rim) => holds(rim, seed))).length;
  const areRimsDishes = alike.length > 0 && enclosed >= ENCLOSED_SHARE * seeds.length;

  let dishes: Circle[] = [];
  if (count === undefined) {
    if (!areRimsDishes) dishes = widened(plainlySeparateGroups(seeds));
    // A lone dish beside its empty lid is one dish.
    else if (sown.length > 1) dishes = alike;
  } else if (alike.length === count) dishes = alike;
  else if (count > 1 && seeds.length >= count) dishes = widened(groupSeeds(seeds, count));
  return inReadingOrder(dishes).map(({ x, y, radius }) => ({
    x1: Math.round(x - radius),
    y1: Math.round(y - radius),
    x2: Math.round(x + radius),
    y2: Math.round(y + radius),
  }));
}

/** Gives each box to the region that holds its centre, or to the nearest of several. */
export function splitByRegion<T extends Box>(boxes: Iterable<T>, regions: readonly Box[]): T[][] {
  const parts = regions.map((): T[] => []);
  const centres = regions.map(center);
  for (const box of boxes) {
    const at = center(box);
    let chosen = -1;
    regions.forEach(({ x1, y1, x2, y2 }, index) => {
      if (at.x < x1 || at.x > x2 || at.y < y1 || at.y > y2) return;
      if (chosen < 0 || distance(at, centres[index]!) < distance(at, centres[chosen]!))
        chosen = index;
    });
    parts[chosen]?.push(box);
  }
  return parts;
}
