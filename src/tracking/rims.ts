import type { Pixels } from "../photos/decode.js";
import { shrinkToGrey, type GreyImage } from "./clarity.js";
import { distance, type Point } from "./pose.js";

export interface Circle extends Point {
  radius: number;
}

const WORKING_SIDE = 360;
/** In working pixels. A smaller circle is as likely to be a seed or a droplet. */
const LEAST_RADIUS = 12;
const LEAST_GRADIENT = 0.03;
const CANDIDATES = 200;
const BEARINGS = 72;
/** The share of a circle along which an edge must run. */
const LEAST_COVERAGE = 0.7;

interface Edges {
  width: number;
  height: number;
  /** The unit gradient, or zeros where there is no edge: [height, width]. */
  alongX: Float32Array;
  alongY: Float32Array;
}

function edgesOf({ width, height, levels }: GreyImage): Edges {
  const alongX = new Float32Array(levels.length);
  const alongY = new Float32Array(levels.length);
  const slope = (at: number, step: number, aside: number): number =>
    (2 * (levels[at + step]! - levels[at - step]!) +
      (levels[at + step + aside]! - levels[at - step + aside]!) +
      (levels[at + step - aside]! - levels[at - step - aside]!)) /
    4;
  for (let y = 1; y < height - 1; y++) {
    for (let at = y * width + 1; at < (y + 1) * width - 1; at++) {
      const [dx, dy] = [slope(at, 1, width), slope(at, width, 1)];
      const length = Math.sqrt(dx * dx + dy * dy);
      if (length < LEAST_GRADIENT) continue;
      alongX[at] = dx / length;
      alongY[at] = dy / length;
    }
  }
  return { width, height, alongX, alongY };
}

/** The points that the most edges face: each edge votes along its normal (a Hough transform). */
function likelyCentres({ width, height, alongX, alongY }: Edges, maxRadius: number): Point[] {
  const votes = new Float32Array(width * height);
  alongX.forEach((dx, at) => {
    const dy = alongY[at]!;
    if (dx === 0 && dy === 0) return;
    for (let reach = -maxRadius; reach <= maxRadius; reach++) {
      const x = Math.round((at % width) + reach * dx);
      const y = Math.round(Math.floor(at / width) + reach * dy);
      if (Math.abs(reach) < LEAST_RADIUS || x < 1 || x > width - 2 || y < 1 || y > height - 2)
        continue;
      votes[y * width + x]!++;
    }
  });
  const around = [-width, 0, width].flatMap((row) => [row - 1, row, row + 1]);
  const smooth = votes.map((_, at) => around.reduce((sum, by) => sum + (votes[at + by] ?? 0), 0));
  return [...smooth.keys()]
    .filter((at) => smooth[at]! > 0 && around.every((by) => smooth[at]! >= (smooth[at + by] ?? 0)))
    .sort((a, b) => smooth[b]! - smooth[a]!)
    .slice(0, CANDIDATES)
    .map((at) => ({ x: at % width, y: Math.floor(at / width) }));
}

/** The share of the circle along which an edge faces its centre. */
function coverage({ width, height, alongX, alongY }: Edges, circle: Circle): number {
  let covered = 0;
  for (let step = 0; step < BEARINGS; step++) {
    const cos = Math.cos((2 * Math.PI * step) / BEARINGS);
    const sin = Math.sin((2 * Math.PI * step) / BEARINGS);
    for (let radius = circle.radius - 1; radius <= circle.radius + 1; radius++) {
      const x = Math.round(circle.x + radius * cos);
      const y = Math.round(circle.y + radius * sin);
      if (x < 0 || x >= width || y < 0 || y >= height) continue;
      if (Math.abs(alongX[y * width + x]! * cos + alongY[y * width + x]! * sin) < 0.97) continue;
      covered++;
      break;
    }
  }
  return covered / BEARINGS;
}

/** The round rims in a photo, in its pixels. None overlaps another. */
export function findRims(pixels: Pixels): Circle[] {
  const grey = shrinkToGrey(pixels, WORKING_SIDE);
  const edges = edgesOf(grey);
  const maxRadius = Math.floor(0.55 * Math.min(grey.width, grey.height));
  const circles = likelyCentres(edges, maxRadius).flatMap((centre) => {
    for (let radius = maxRadius; radius >= LEAST_RADIUS; radius--) {
      if (coverage(edges, { ...centre, radius }) >= LEAST_COVERAGE) return [{ ...centre, radius }];
    }
    return [];
  });
  const rims: Circle[] = [];
  for (const circle of circles.sort((a, b) => b.radius - a.radius)) {
    const isApart = (rim: Circle): boolean =>
      distance(rim, circle) > 0.85 * (rim.radius + circle.radius);
    if (rims.every(isApart)) rims.push(circle);
  }
  const { block } = grey;
  return rims.map(({ x, y, radius }) => ({
    x: (x + 0.5) * block,
    y: (y + 0.5) * block,
    radius: radius * block,
  }));
}
