// A 12-bit camera's files have 16 bits a sample and do not say that only 12 are used. Stretching
// each photo by its own values would make a series flicker, so a whole folder gets one scaling.
import { readdir, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { LRUCache } from "lru-cache";
import sharp, { type Metadata } from "sharp";
import { isLitter, naturalOrder } from "./find.js";
import { MAX_PIXELS, readHeader } from "./header.js";

/** What a model knows of the photos of over 8 bits that it learnt from. */
export interface DepthRule {
  /**
   * The bits that they used, or "series" where there were none. Absent for a model that was trained
   * on unscaled photos, and so must be shown them.
   */
  bitDepth?: number | "series";
}

export const BY_SERIES: DepthRule = { bitDepth: "series" };

const MOST_SAMPLED = 32;
const SAMPLED_SIDE = 512;
/** Steps of this share never fall in with the rhythm of day and night, as even steps can. */
const GOLDEN_SHARE = (Math.sqrt(5) - 1) / 2;
/** A model's depth stands for a series whose brightest value is within these shares of its white. */
const SAME_CAMERA = { above: 1 / 16, upTo: 1.5 };

/** The brightest sample of a photo or series. Floats up to about 1 are shares of white. */
interface Peak {
  value: number;
  isFloat: boolean;
}

const peaks = new LRUCache<string, Promise<Peak | undefined>>({ max: 50_000 });

/** Measures a file or folder once, and again when it has changed. */
async function remembered(
  path: string,
  measure: (path: string) => Promise<Peak | undefined>,
): Promise<Peak | undefined> {
  const { mtimeMs, size } = await stat(path);
  const key = `${mtimeMs} ${size} ${path}`;
  if (!peaks.has(key)) peaks.set(key, measure(path));
  return peaks.get(key);
}

/** Of the formats that are read, only these hold over 8 bits. */
export function mayBeDeep(path: string): boolean {
  return /\.(png|tiff?)$/i.test(path);
}

export function isDeep({ depth, space }: Metadata): boolean {
  return depth !== "uchar" && ["grey16", "rgb16", "b-w", "srgb", "scrgb"].includes(space);
}

async function photoPeak(path: string): Promise<Peak | undefined> {
  const header = await readHeader(path);
  if (!isDeep(header)) return undefined;
  const bytes = await sharp(path, {
    failOn: "error",
    limitInputPixels: MAX_PIXELS,
    ignoreIcc: true,
  })
    .resize(SAMPLED_SIDE, SAMPLED_SIDE, {
      fit: "inside",
      kernel: "nearest",
      withoutEnlargement: true,
    })
    .removeAlpha()
    .toColourspace(header.space)
    .raw({ depth: "float" })
    .toBuffer();
  let value = 0;
  for (const sample of new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4)) {
    if (sample > value && sample < Infinity) value = sample;
  }
  return { value, isFloat: header.depth === "float" };
}

function spreadOver<T>(items: readonly T[]): readonly T[] {
  if (items.length <= MOST_SAMPLED) return items;
  const shares = Array.from({ length: MOST_SAMPLED }, (_, at) => (at * GOLDEN_SHARE) % 1);
  return shares.map((share) => items[Math.floor(share * items.length)]!);
}

async function folderPeak(folder: string): Promise<Peak | undefined> {
  const names = (await readdir(folder)).filter((name) => mayBeDeep(name) && !isLitter(name));
  let brightest: Peak | undefined;
  for (const name of spreadOver(names.sort(naturalOrder))) {
    // A damaged photo is named when its own turn comes.
    const peak = await remembered(join(folder, name), photoPeak).catch(() => undefined);
    if (peak && peak.value > (brightest?.value ?? -1)) brightest = peak;
    if (brightest && bitsFor(brightest) >= 16) break;
  }
  return brightest;
}

/** Cameras have 8, 10, 12, 14 or 16 bits. One bit stands for floats from 0 to 1. */
function bitsFor({ value, isFloat }: Peak): number {
  if (isFloat && value < 2) return 1;
  return Math.min(32, Math.max(8, 2 * Math.ceil(Math.log2(value + 1) / 2)));
}

/** The bits that the series of a photo uses. Undefined where it is not to be scaled. */
export async function seriesBits(
  path: string,
  { bitDepth }: DepthRule,
): Promise<number | undefined> {
  if (bitDepth === undefined || !mayBeDeep(path)) return undefined;
  // Among thousands of 8-bit photos, the sample can miss a few deep ones.
  const peak = await remembered(dirname(path), folderPeak)
    .then((found) => found ?? remembered(path, photoPeak))
    .catch(() => undefined);
  if (!peak || bitDepth === "series") return peak && bitsFor(peak);
  const share = peak.value / 2 ** bitDepth;
  return share > SAME_CAMERA.above && share <= SAME_CAMERA.upTo ? bitDepth : bitsFor(peak);
}

/** The rule for a model that learns from these photos: that of their deepest series. */
export async function learntDepth(photos: readonly { path: string }[]): Promise<DepthRule> {
  const deep = photos.filter(({ path }) => mayBeDeep(path));
  let deepest = 0;
  for (const path of new Map(deep.map(({ path }) => [dirname(path), path])).values()) {
    deepest = Math.max(deepest, (await seriesBits(path, BY_SERIES)) ?? 0);
  }
  return deepest > 0 ? { bitDepth: deepest } : BY_SERIES;
}
