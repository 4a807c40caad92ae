// Tells a resized or resaved copy of a photo by its pixels. Tiny thumbnails pick the nearest photo, and
// larger ones confirm it, since two dishes on one bench differ only in where their seeds lie.
import type { Size } from "../boxes/box.js";
import { decodePhoto, decodeSmall } from "./decode.js";

const COARSE_SIDE = 16;
const FINE_SIDE = 256;
/** In 8-bit levels: how far a copy is from its original, overall and in each kind of thumbnail. */
const SLACK = { brightness: 2, coarseMean: 2.5, fineMost: 32 };
/** Photos with less contrast than this are blank, and alike without being copies. */
const LEAST_CONTRAST = 24;
/** Bounds the search where a fixed camera makes all photos about as bright. */
const NEIGHBOURS = 1000;

export interface Likeness extends Size {
  path: string;
  /** [COARSE_SIDE, COARSE_SIDE, 3] */
  coarse: Uint8Array;
  brightness: number;
}

async function thumbnail(path: string, side: number): Promise<Uint8Array> {
  return (await decodePhoto(path, { width: side, height: side })).data;
}

/**
 * Averages [outer, length, inner] to [outer, COARSE_SIDE, inner], in equal cells of `span`. A value on
 * a border counts for both sides.
 */
function cellMeans(
  values: ArrayLike<number>,
  { length, span, inner }: { length: number; span: number; inner: number },
): Float32Array {
  const means = new Float32Array((values.length / length) * COARSE_SIDE);
  for (let slot = 0; slot * inner < means.length; slot++) {
    const [cell, start] = [slot % COARSE_SIDE, Math.floor(slot / COARSE_SIDE) * length];
    const from = (cell * span) / COARSE_SIDE;
    const to = Math.min(length, from + span / COARSE_SIDE);
    for (let at = Math.floor(from); at < to; at++) {
      const share = (Math.min(at + 1, to) - Math.max(at, from)) / (to - from);
      const [source, target] = [(start + at) * inner, slot * inner];
      for (let k = 0; k < inner; k++) means[target + k]! += share * values[source + k]!;
    }
  }
  return means;
}

async function coarseThumbnail(photo: Size & { path: string }): Promise<Uint8Array> {
  const { data, width, height, span } = await decodeSmall(photo, 3 * COARSE_SIDE);
  const rows = cellMeans(data, { length: height, span: span.height, inner: width * 3 });
  const cells = cellMeans(rows, { length: width, span: span.width, inner: 3 });
  return new Uint8Array(new Uint8ClampedArray(cells).buffer);
}

/** Decodes the whole photo, and so throws where any part of it is damaged. */
export async function likenessOf(photo: Size & { path: string }): Promise<Likeness> {
  const { path, width, height } = photo;
  const coarse = await coarseThumbnail(photo);
  const brightness = coarse.reduce((sum, value) => sum + value, 0) / coarse.length;
  return { path, width, height, coarse, brightness };
}

function isBlank({ coarse }: Likeness): boolean {
  const green = coarse.filter((_, at) => at % 3 === 1);
  return Math.max(...green) - Math.min(...green) < LEAST_CONTRAST;
}

function nearestOf(photo: Likeness, candidates: readonly Likeness[]): Likeness | undefined {
  let nearest: Likeness | undefined;
  let least = SLACK.coarseMean * photo.coarse.length;
  for (const other of candidates) {
    const stretch = (other.width * photo.height) / (other.height * photo.width);
    if (Math.abs(other.brightness - photo.brightness) > SLACK.brightness) continue;
    if (Math.abs(stretch - 1) > 0.02) continue;
    let apart = 0;
    for (let at = 0; at < photo.coarse.length && apart < least; at++) {
      apart += Math.abs(photo.coarse[at]! - other.coarse[at]!);
    }
    if (apart < least) [nearest, least] = [other, apart];
  }
  return nearest;
}

async function isCopy(a: Likeness, b: Likeness): Promise<boolean> {
  // At half its own size, the smaller photo is as sharp as the larger.
  const side = Math.min(FINE_SIDE, Math.ceil(Math.min(a.width, a.height, b.width, b.height) / 2));
  const [first, second] = await Promise.all([thumbnail(a.path, side), thumbnail(b.path, side)]);
  return first.every((value, at) => Math.abs(value - second[at]!) <= SLACK.fineMost);
}

/** Maps the path of each of `photos` that has a copy among `others` to the path of that copy. */
export async function lookAlikes(
  photos: readonly Likeness[],
  others: readonly Likeness[],
): Promise<Map<string, string>> {
  const byBrightness = (a: Likeness, b: Likeness): number => a.brightness - b.brightness;
  const sorted = others.toSorted(byBrightness);
  const twins = new Map<string, string>();
  let at = 0;
  for (const photo of photos.filter((own) => !isBlank(own)).sort(byBrightness)) {
    while (at < sorted.length && sorted[at]!.brightness < photo.brightness) at++;
    const nearest = nearestOf(photo, sorted.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS));
    if (nearest && (await isCopy(photo, nearest))) twins.set(photo.path, nearest.path);
  }
  return twins;
}
