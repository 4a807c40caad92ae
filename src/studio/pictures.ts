// Photos as a browser can show them: upright JPEGs, decoded just as a model sees them.
import { stat } from "node:fs/promises";
import { LRUCache } from "lru-cache";
import sharp, { type Sharp } from "sharp";
import { cutSquare, TILE_DIAMETERS } from "../report/trial/film-strips.js";
import { decodePhoto, photoSize, type Pixels } from "../photos/decode.js";
import type { Circle } from "../tracking/pose.js";

const TILE_PX = 224;
const KEPT_PIXEL_BYTES = 300e6;

/** Changes when the file does. */
export async function stampOf(path: string): Promise<string> {
  const { mtimeMs, size } = await stat(path);
  return `${mtimeMs}-${size}`;
}

async function shrunk(path: string, scaleOf: (longerSide: number) => number): Promise<Pixels> {
  const { width, height } = await photoSize(path);
  const scale = Math.min(1, scaleOf(Math.max(width, height)));
  return decodePhoto(path, { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
}

function rawImage({ data, width, height }: Pixels): Sharp {
  return sharp(data, { raw: { width, height, channels: 3 }, limitInputPixels: false });
}

/** With a longer side of at most `side` pixels. */
export async function picture(path: string, side: number): Promise<Buffer> {
  const pixels = await shrunk(path, (longer) => side / longer);
  return rawImage(pixels).jpeg({ quality: 90, optimiseCoding: false }).toBuffer();
}

/** Cuts seeds out of photos, which stay decoded while the user goes from seed to seed. */
export class Tiles {
  private readonly decoded = new LRUCache<string, Pixels, { path: string; scale: number }>({
    maxSize: KEPT_PIXEL_BYTES,
    sizeCalculation: ({ data }) => data.length,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context: { path, scale } }) => shrunk(path, () => scale),
  });

  async of(path: string, { x, y, radius }: Circle): Promise<Buffer> {
    const span = 2 * radius * TILE_DIAMETERS;
    // Powers of two, so that seeds of about one size share a decoding.
    const scale = Math.min(1, 2 ** Math.round(Math.log2(TILE_PX / span)));
    const key = `${path} ${scale} ${await stampOf(path)}`;
    const pixels = await this.decoded.forceFetch(key, { context: { path, scale } });
    const side = Math.ceil(span * scale);
    const [left, top] = [x, y].map((middle) => Math.round(middle * scale - side / 2));
    const data = cutSquare(pixels, left!, top!, side);
    return rawImage({ data, width: side, height: side }).jpeg({ quality: 90 }).toBuffer();
  }
}
