import { iou, type Box, distance, type Point } from "../boxes/box.js";
import { clamp } from "../lists/numbers.js";
import { toDish, toPhoto, zoomOf, type Circle, type Pose } from "./pose.js";
import { isConfident, type Sighting } from "./sightings.js";

/** A box that turns with its dish: the centre and half sides, in dish coordinates. */
interface Extent extends Point {
  halfWidth: number;
  halfHeight: number;
}

/** Where a track should be in one photo. `x` and `y` are the centre of the seed itself. */
export interface Expectation extends Point {
  track: Track;
  halfWidth: number;
  halfHeight: number;
  /** The seed's diameter, which is the unit of all distances. */
  size: number;
  /** The whole seedling as last seen. */
  outline: Box;
}

/** The weight of a new sighting in the running estimates. */
const BODY_RATE = 0.25;
const OUTLINE_RATE = 0.6;
const SETTLING_SIGHTINGS = 6;

/** The half sides of an ellipse's box once the pose, or its inverse, has turned it. */
function turnedHalf(along: number, across: number, { cos, sin }: Pose): number {
  return Math.sqrt((along * cos) ** 2 + (across * sin) ** 2);
}

function extentOf(sighting: Sighting, pose: Pose): Extent {
  const unzoom = 2 * zoomOf(pose) ** 2;
  const width = sighting.x2 - sighting.x1;
  const height = sighting.y2 - sighting.y1;
  const { x, y } = toDish(pose, sighting);
  return {
    x,
    y,
    halfWidth: turnedHalf(width, height, pose) / unzoom,
    halfHeight: turnedHalf(height, width, pose) / unzoom,
  };
}

function boxOf(extent: Extent, pose: Pose): Box {
  const { x, y } = toPhoto(pose, extent);
  const halfWidth = turnedHalf(extent.halfWidth, extent.halfHeight, pose);
  const halfHeight = turnedHalf(extent.halfHeight, extent.halfWidth, pose);
  return { x1: x - halfWidth, y1: y - halfHeight, x2: x + halfWidth, y2: y + halfHeight };
}

function blend(extent: Extent, toward: Extent, rate: number): void {
  extent.x += rate * (toward.x - extent.x);
  extent.y += rate * (toward.y - extent.y);
  extent.halfWidth += rate * (toward.halfWidth - extent.halfWidth);
  extent.halfHeight += rate * (toward.halfHeight - extent.halfHeight);
}

function clampInside(at: number, half: number, low: number, high: number): number {
  return high - low <= 2 * half ? (low + high) / 2 : clamp(at, low + half, high - half);
}

/** The place nearest to the expected one at which the seed lies wholly inside the box. */
export function placeInside(expected: Expectation, box: Box): Point {
  return {
    x: clampInside(expected.x, expected.halfWidth, box.x1, box.x2),
    y: clampInside(expected.y, expected.halfHeight, box.y1, box.y2),
  };
}

function snapToEnd(at: number, half: number, low: number, high: number): number {
  const middle = (low + high) / 2;
  const slack = (high - low) / 2 - half;
  // Root and shoot may grow to both sides, which leaves the seed in the middle.
  return slack <= 0 || Math.abs(at - middle) < slack / 3
    ? middle
    : middle + Math.sign(at - middle) * slack;
}

/** A root stretches its box away from the seed, so the seed stays against the box's edges. */
export function placeAtEdges(expected: Expectation, box: Box): Point {
  return {
    x: snapToEnd(expected.x, expected.halfWidth, box.x1, box.x2),
    y: snapToEnd(expected.y, expected.halfHeight, box.y1, box.y2),
  };
}

/** One object followed through the frames of a dish. */
export class Track {
  /** Where it lay at first, in dish coordinates. */
  readonly origin: Point;
  /** The seed without its root. Unlike the box's centre, it stays put while the root grows. */
  readonly body: Extent;
  private readonly outline: Extent;
  /** The frames in which it was seen, ascending, and how it looked in each. */
  readonly frames: number[] = [];
  readonly sightings: Sighting[] = [];
  confidentSightings = 0;
  /** A running share of the sightings that looked germinated. */
  sprouted: number;

  constructor(frame: number, sighting: Sighting, pose: Pose) {
    this.body = extentOf(sighting, pose);
    this.outline = extentOf(sighting, pose);
    this.origin = { x: this.body.x, y: this.body.y };
    this.sprouted = Math.min(1, sighting.stage);
    this.record(frame, sighting);
  }

  get firstFrame(): number {
    return this.frames[0]!;
  }

  get lastFrame(): number {
    return this.frames[this.frames.length - 1]!;
  }

  /** The seed's diameter in dish coordinates. */
  get size(): number {
    return this.body.halfWidth + this.body.halfHeight;
  }

  expectAt(pose: Pose): Expectation {
    const { x, y } = toPhoto(pose, this.body);
    const halfWidth = turnedHalf(this.body.halfWidth, this.body.halfHeight, pose);
    const halfHeight = turnedHalf(this.body.halfHeight, this.body.halfWidth, pose);
    const outline = boxOf(this.outline, pose);
    return { track: this, x, y, halfWidth, halfHeight, size: halfWidth + halfHeight, outline };
  }

  /** Adds a sighting and lets the estimates follow it. */
  see(frame: number, sighting: Sighting, expected: Expectation, pose: Pose): void {
    const trust = Math.min(1, sighting.strength);
    const seen = extentOf(sighting, pose);
    const rate = trust * Math.max(BODY_RATE, 1 / (this.frames.length + 1));
    const isSeedAlone = sighting.stage === 0 && iou(sighting, boxOf(this.body, pose)) > 0.4;
    if (isSeedAlone || seen.halfWidth + seen.halfHeight < this.size) {
      blend(this.body, seen, rate);
    } else {
      const { x, y } = toDish(pose, placeInside(expected, sighting));
      this.body.x += rate * (x - this.body.x);
      this.body.y += rate * (y - this.body.y);
    }
    // The first box alone may be that of a touching neighbour, or cover both.
    if (this.frames.length < SETTLING_SIGHTINGS && distance(this.origin, this.body) < this.size) {
      this.origin.x = this.body.x;
      this.origin.y = this.body.y;
    }
    blend(this.outline, seen, trust * OUTLINE_RATE);
    this.sprouted += BODY_RATE * (Math.min(1, sighting.stage) - this.sprouted);
    this.record(frame, sighting);
  }

  /** Adds a sighting of the seed after it rolled or was washed to another place. */
  jump(frame: number, sighting: Sighting, pose: Pose): void {
    const seen = extentOf(sighting, pose);
    this.body.x += seen.x - this.outline.x;
    this.body.y += seen.y - this.outline.y;
    blend(this.outline, seen, 1);
    this.record(frame, sighting);
  }

  /** Takes over a later track of the same seed. */
  absorb(later: Track): void {
    blend(this.body, later.body, 1);
    blend(this.outline, later.outline, 1);
    this.sprouted = later.sprouted;
    while (this.frames.length > 0 && this.lastFrame >= later.firstFrame) {
      this.frames.pop();
      if (isConfident(this.sightings.pop()!)) this.confidentSightings--;
    }
    later.frames.forEach((frame, index) => this.record(frame, later.sightings[index]!));
  }

  /** The index of the last sighting up to `frame`, or of the first one if there is none. */
  sightingUpTo(frame: number): number {
    let low = 0;
    let high = this.frames.length - 1;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.frames[middle]! <= frame) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** Its box in a frame, carried over from its last sighting up to the frame `asOf`. */
  boxIn(frame: number, poses: readonly Pose[], asOf = frame): Box {
    const index = this.sightingUpTo(asOf);
    return boxOf(extentOf(this.sightings[index]!, poses[this.frames[index]!]!), poses[frame]!);
  }

  /** The seed's place in a frame: the one nearest to where it began that lies inside its box. */
  placeIn(frame: number, poses: readonly Pose[]): Circle {
    const expected = { ...this.expectAt(poses[frame]!), ...toPhoto(poses[frame]!, this.origin) };
    return { ...placeInside(expected, this.boxIn(frame, poses)), radius: expected.size / 2 };
  }

  private record(frame: number, sighting: Sighting): void {
    this.frames.push(frame);
    this.sightings.push(sighting);
    if (isConfident(sighting)) this.confidentSightings++;
  }
}
