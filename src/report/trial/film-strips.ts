import pMap from "p-map";
import sharp from "sharp";
import { decodePhoto, photoSize, type Pixels } from "../../photos/decode.js";
import type { Circle } from "../../tracking/pose.js";
import { type Content, html } from "../html.js";
import { unlessUnreadable } from "./gallery.js";
import { hoursText, STATUS_COLORS } from "./seed-status.js";

/** A seed in one photo. */
export interface StripFrame extends Circle {
  path: string;
  hours: number;
  germinated: boolean;
}

export interface FilmStrip {
  caption: Content;
  frames: StripFrame[];
}

const TILES = 8;
const TILE_PX = 112;
/** The side of a tile in seed diameters, which leaves room for a young root. */
export const TILE_DIAMETERS = 2.4;

const STYLE = html`<style>
  .strip {
    margin: 0.9rem 0;
  }
  .strip figcaption {
    margin: 0 0 0.25rem;
    color: inherit;
  }
  .strip div {
    display: grid;
    grid-template-columns: repeat(${TILES}, minmax(0, ${TILE_PX}px));
    gap: 3px;
  }
  .strip span {
    font-size: 0.78rem;
    color: var(--soft);
    text-align: center;
  }
  .strip img {
    width: 100%;
    border-bottom: 4px solid;
  }
  @media screen and (max-width: 600px) {
    .strip div {
      grid-template-columns: repeat(${TILES / 2}, 1fr);
    }
  }
</style>`;

/** Which of `count` looks to show: the ends, those around the `event`, and others spread between. */
export function looksToShow(count: number, event: number | undefined): number[] {
  const around = event === undefined ? [] : [event - 2, event - 1, event, event + 1];
  const chosen = [...new Set([0, count - 1, ...around])].filter(
    (look) => look >= 0 && look < count,
  );
  chosen.sort((a, b) => a - b);
  while (chosen.length < Math.min(TILES, count)) {
    const gaps = chosen.slice(1).map((look, at) => look - chosen[at]!);
    const widest = gaps.indexOf(Math.max(...gaps));
    chosen.splice(widest + 1, 0, chosen[widest]! + Math.round(gaps[widest]! / 2));
  }
  return chosen;
}

/** Cuts a square out of the pixels, with grey for what lies outside them. */
export function cutSquare(
  { data, width, height }: Pixels,
  left: number,
  top: number,
  side: number,
): Uint8Array {
  const square = new Uint8Array(side * side * 3).fill(128);
  const [from, to] = [Math.max(0, left), Math.min(width, left + side)];
  for (let y = Math.max(0, top); from < to && y < Math.min(height, top + side); y++) {
    const row = data.subarray((y * width + from) * 3, (y * width + to) * 3);
    square.set(row, ((y - top) * side + from - left) * 3);
  }
  return square;
}

/** The tiles of one photo, which is decoded once and no larger than its smallest seed needs. */
async function tilesOf(path: string, frames: readonly StripFrame[]): Promise<Content[]> {
  const size = await photoSize(path);
  const smallest = frames.reduce((least, { radius }) => Math.min(least, radius), Infinity);
  const scale = Math.min(1, TILE_PX / (2 * smallest * TILE_DIAMETERS));
  const pixels = await decodePhoto(path, {
    width: Math.ceil(size.width * scale),
    height: Math.ceil(size.height * scale),
  });
  return pMap(
    frames,
    async ({ x, y, radius, hours, germinated }) => {
      const side = Math.ceil(2 * radius * TILE_DIAMETERS * scale);
      const square = cutSquare(
        pixels,
        Math.round(x * scale - side / 2),
        Math.round(y * scale - side / 2),
        side,
      );
      const jpeg = await sharp(square, { raw: { width: side, height: side, channels: 3 } })
        .resize(TILE_PX, TILE_PX)
        .jpeg({ quality: 80 })
        .toBuffer();
      const color = STATUS_COLORS[germinated ? "germinated" : "ungerminated"];
      return html`<span
        ><img
          src="data:image/jpeg;base64,${jpeg.toBase64()}"
          alt="${germinated ? "Germinated" : "Not germinated"}"
          style="border-color: ${color}"
        />${hoursText(hours)}</span
      >`;
    },
    { concurrency: 4 },
  );
}

export async function filmStrips(strips: readonly FilmStrip[]): Promise<Content> {
  const tiles = new Map<StripFrame, Content>();
  const byPhoto = Map.groupBy(
    strips.flatMap(({ frames }) => frames),
    ({ path }) => path,
  );
  await pMap(
    byPhoto,
    async ([path, frames]) => {
      const drawn = await tilesOf(path, frames).catch((error: unknown) =>
        frames.map(() => unlessUnreadable(error)),
      );
      frames.forEach((frame, at) => tiles.set(frame, drawn[at]));
    },
    { concurrency: 2 },
  );
  return [
    STYLE,
    strips.map(
      ({ caption, frames }) =>
        html`<figure class="strip">
          <figcaption>${caption}</figcaption>
          <div>${frames.map((frame) => tiles.get(frame))}</div>
        </figure>`,
    ),
  ];
}
