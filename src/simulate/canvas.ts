import type { Point } from "../boxes/box.js";
import { clamp } from "../lists/numbers.js";
import type { Pose } from "./geometry.js";

/** Red, green and blue from 0 to 255. */
export type Color = readonly [number, number, number];

export const WHITE: Color = [255, 255, 255];
export const BLACK: Color = [0, 0, 0];

export function mix(from: Color, to: Color, share: number): Color {
  return [
    from[0] + (to[0] - from[0]) * share,
    from[1] + (to[1] - from[1]) * share,
    from[2] + (to[2] - from[2]) * share,
  ];
}

/** A picture that starts transparent and is painted one pixel at a time. */
export class Canvas {
  /** [height, width, 4]: colour multiplied by opacity, then opacity from 0 to 1. */
  readonly pixels: Float32Array;

  constructor(
    readonly width: number,
    readonly height: number,
  ) {
    this.pixels = new Float32Array(width * height * 4);
  }

  get middle(): Point {
    return { x: this.width / 2, y: this.height / 2 };
  }

  /** Calls `visit` for each pixel within `reach` of `around`, with its centre's offset from there. */
  scan(around: Point, reach: number, visit: (at: number, x: number, y: number) => void): void {
    const left = Math.max(0, Math.floor(around.x - reach));
    const right = Math.min(this.width, Math.ceil(around.x + reach));
    const bottom = Math.min(this.height, Math.ceil(around.y + reach));
    for (let row = Math.max(0, Math.floor(around.y - reach)); row < bottom; row++) {
      for (let column = left; column < right; column++) {
        visit((row * this.width + column) * 4, column + 0.5 - around.x, row + 0.5 - around.y);
      }
    }
  }

  paint(at: number, color: Color, opacity: number, brightness = 1): void {
    if (opacity <= 0) return;
    const { pixels } = this;
    const cover = clamp(opacity);
    const gain = cover * brightness;
    pixels[at] = pixels[at]! * (1 - cover) + color[0] * gain;
    pixels[at + 1] = pixels[at + 1]! * (1 - cover) + color[1] * gain;
    pixels[at + 2] = pixels[at + 2]! * (1 - cover) + color[2] * gain;
    pixels[at + 3] = pixels[at + 3]! * (1 - cover) + cover;
  }

  /** Replaces every pixel with the middle of a larger picture, moved by `shift` to the nearest pixel. */
  cover(picture: Canvas, shift: Point): void {
    const left = Math.round((picture.width - this.width) / 2 - shift.x);
    const top = Math.round((picture.height - this.height) / 2 - shift.y);
    for (let row = 0; row < this.height; row++) {
      const start = ((top + row) * picture.width + left) * 4;
      this.pixels.set(picture.pixels.subarray(start, start + this.width * 4), row * this.width * 4);
    }
  }

  /** Lays `layer` on top with its middle at `pose`. Its corners must be clear if it is turned. */
  stamp(layer: Canvas, pose: Pose): void {
    const target = this.pixels;
    const { pixels: source, width, height } = layer;
    const cos = Math.cos(pose.angle);
    const sin = Math.sin(pose.angle);
    const left = Math.max(0, Math.floor(pose.x - width / 2));
    const right = Math.min(this.width, Math.ceil(pose.x + width / 2));
    const bottom = Math.min(this.height, Math.ceil(pose.y + height / 2));
    for (let row = Math.max(0, Math.floor(pose.y - height / 2)); row < bottom; row++) {
      const down = row + 0.5 - pose.y;
      for (let column = left; column < right; column++) {
        const across = column + 0.5 - pose.x;
        const x = across * cos + down * sin + width / 2 - 0.5;
        const y = down * cos - across * sin + height / 2 - 0.5;
        if (x < 0 || y < 0 || x >= width - 1 || y >= height - 1) continue;
        const upper = ((y | 0) * width + (x | 0)) * 4;
        const lower = upper + width * 4;
        if (source[upper + 3] === 0 && source[lower + 7] === 0) continue;
        const d = (x - (x | 0)) * (y - (y | 0));
        const b = x - (x | 0) - d;
        const c = y - (y | 0) - d;
        const a = 1 - b - c - d;
        const at = (row * this.width + column) * 4;
        const opacity = between(source, upper + 3, lower + 3, a, b, c, d);
        const kept = 1 - opacity;
        target[at] = target[at]! * kept + between(source, upper, lower, a, b, c, d);
        target[at + 1] = target[at + 1]! * kept + between(source, upper + 1, lower + 1, a, b, c, d);
        target[at + 2] = target[at + 2]! * kept + between(source, upper + 2, lower + 2, a, b, c, d);
        target[at + 3] = target[at + 3]! * kept + opacity;
      }
    }
  }
}

/** One channel of a square of four pixels, weighted `a` to `d` in reading order. */
function between(
  pixels: Float32Array,
  upper: number,
  lower: number,
  a: number,
  b: number,
  c: number,
  d: number,
): number {
  return a * pixels[upper]! + b * pixels[upper + 4]! + c * pixels[lower]! + d * pixels[lower + 4]!;
}
