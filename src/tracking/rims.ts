import { distance, type Point } from "../boxes/box.js";
import type { Pixels } from "../photos/decode.js";
import { shrinkToGrey, type GreyImage } from "./clarity.js";
import type { Circle } from "./pose.js";

/** The longer side of the picture that is searched. */
export const RIM_SEARCH_SIDE = 360;
/** In working pixels. A smaller circle is as likely to be a seed or a droplet. */
const LEAST_RADIUS = 12;
const LEAST_GRADIENT = 0.03;
const CANDIDATES = 200;
const BEARINGS = Array.from({ length: 72 }, (_, step) => ({
  cos: Math.cos((Math.PI * step) / 36),
  sin: Math.sin((Math.PI * step) / 36),
}));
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
    const [fromX, fromY] = [(at % width) + 0.5, Math.floor(at / width) + 0.5];
    for (let way = -1; way <= 1; way += 2) {
      for (let reach = LEAST_RADIUS; reach <= maxRadius; reach++) {
        const x = (fromX + way * reach * dx) | 0;
        const y = (fromY + way * reach * dy) | 0;
        if (x < 1 || x > width - 2 || y < 1 || y > height - 2) break;
        votes[y * width + x]!++;
      }
    }
  });
  const smooth = blurred(blurred(votes, 1), width);
  const around = [-width, 0, width].flatMap((row) => [row - 1, row, row + 1]);
  const least = smooth.reduce((most, count) => Math.max(most, count), 1) / 4;
  const peaks: number[] = [];
  smooth.forEach((count, at) => {
    if (count >= least && around.every((by) => count >= (smooth[at + by] ?? 0))) peaks.push(at);
  });
  return peaks
    .sort((a, b) => smooth[b]! - smooth[a]!)
    .slice(0, CANDIDATES)
    .map((at) => ({ x: at % width, y: Math.floor(at / width) }));
}

function blurred(values: Float32Array, step: number): Float32Array {
  return values.map((value, at) => (values[at - step] ?? 0) + value + (values[at + step] ?? 0));
}

/** Whether edges that face the centre run along most of the circle. */
function isRim({ width, height, alongX, alongY }: Edges, centre: Point, radius: number): boolean {
  let allowance = (1 - LEAST_COVERAGE) * BEARINGS.length;
  for (const { cos, sin } of BEARINGS) {
    let isEdge = false;
    for (let reach = radius - 1; reach <= radius + 1 && !isEdge; reach++) {
      const x = Math.round(centre.x + reach * cos);
      const y = Math.round(centre.y + reach * sin);
      if (x < 0 || x >= width || y < 0 || y >= height) continue;
      isEdge = Math.abs(alongX[y * width + x]! * cos + alongY[y * width + x]! * sin) > 0.97;
    }
    if (!isEdge && --allowance < 0) return false;
  }
  return true;
}

/** The round rims in a photo that was shrunk by `scale`, in its own pixels. None overlap. */
export function findRims(pixels: Pixels, scale: number): Circle[] {
  const grey = shrinkToGrey(pixels, RIM_SEARCH_SIDE);
  const edges = edgesOf(grey);
  const maxRadius = Math.floor(0.55 * Math.min(grey.width, grey.height));
  const circles = likelyCentres(edges, maxRadius).flatMap((centre) => {
    for (let radius = maxRadius; radius >= LEAST_RADIUS; radius--) {
      if (isRim(edges, centre, radius)) return [{ ...centre, radius }];
    }
    return [];
  });
  const rims: Circle[] = [];
  for (const circle of circles.sort((a, b) => b.radius - a.radius)) {
    const isApart = (rim: Circle): boolean =>
      distance(rim, circle) > 0.85 * (rim.radius + circle.radius);
    if (rims.every(isApart)) rims.push(circle);
  }
  const block = grey.block / scale;
  return rims.map(({ x, y, radius }) => ({
    x: (x + 0.5) * block,
    y: (y + 0.5) * block,
    radius: radius * block,
  }));
}
