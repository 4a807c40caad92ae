import { orderStatistic } from "../lists/numbers.js";
import type { Pixels } from "../photos/decode.js";

/** How a photo looks as a whole. */
export interface Clarity {
  /** The mean grey level, from 0 to 1. */
  brightness: number;
  /** The strength of its sharpest edges, in the same levels. Fog and blur lower it. */
  detail: number;
}

/** Grey levels from 0 to 1: [height, width]. */
export interface GreyImage {
  width: number;
  height: number;
  levels: Float32Array;
  /** The photo's pixels in one of these, along each side. */
  block: number;
}

/** Averages square blocks of pixels, so that the longer side has at most `longerSide` of them. */
export function shrinkToGrey({ data, ...size }: Pixels, longerSide: number): GreyImage {
  const block = Math.ceil(Math.max(size.width, size.height) / longerSide);
  const width = Math.floor(size.width / block);
  const height = Math.floor(size.height / block);
  const levels = new Float32Array(width * height);
  const weight = 1 / (3 * 255 * block * block);
  for (let y = 0; y < height * block; y++) {
    const row = Math.floor(y / block) * width;
    for (let x = 0, at = y * size.width * 3; x < width; x++) {
      let sum = 0;
      for (const end = at + 3 * block; at < end; at++) sum += data[at]!;
      levels[row + x]! += sum * weight;
    }
  }
  return { width, height, levels, block };
}

/** Measures the middle of the photo, because the bench and the rim stay sharp around a fogged lid. */
export function measureClarity(pixels: Pixels): Clarity {
  const { width, height, levels } = shrinkToGrey(pixels, 200);
  const edges: number[] = [];
  let total = 0;
  for (let y = Math.floor(0.22 * height); y < 0.78 * height - 1; y++) {
    for (let x = Math.floor(0.22 * width); x < 0.78 * width - 1; x++) {
      const at = y * width + x;
      const level = levels[at]!;
      total += level;
      edges.push(Math.abs(levels[at + 1]! - level) + Math.abs(levels[at + width]! - level));
    }
  }
  return { brightness: total / Math.max(1, edges.length), detail: orderStatistic(edges, 0.995) };
}
