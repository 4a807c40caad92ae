import sharp from "sharp";
import { clipBox, type Box, type Size } from "../../boxes/box.js";
import { decodePhoto, photoSize } from "../../photos/decode.js";
import { type Content, html } from "../html.js";

/** An outline on a photo, in the photo's own pixels. */
export interface Mark extends Box {
  color: string;
  label?: string | number;
  round?: boolean;
  dashed?: boolean;
}

export interface MarkedPhoto {
  path: string;
  /** The part to show. By default, all of it. */
  region?: Box;
  marks: readonly Mark[];
  caption: Content;
}

export interface KeyEntry {
  color: string;
  label: string;
}

/** Past these, labels would hide the seeds and outlines would swell the page. */
const MAX_LABELS = 120;
const MAX_MARKS = 2000;
/** Marks are laid out on a picture of this width, whatever its pixels. */
const VIEW_WIDTH = 1000;

export const MARK_STYLE = html`<style>
  .marked {
    width: 100%;
    fill: none;
    stroke-width: 4;
    font: 600 30px sans-serif;
  }
  .marked text {
    fill: #fff;
    stroke: #000;
    stroke-width: 5;
    paint-order: stroke;
    text-anchor: middle;
  }
  .marked.dense {
    stroke-width: 2.5;
    font-size: 19px;
  }
  .key span {
    margin-right: 1.2rem;
    white-space: nowrap;
  }
  .key i {
    display: inline-block;
    width: 0.9em;
    height: 0.9em;
    margin-right: 0.35em;
    border: 1px solid var(--soft);
    border-radius: 50%;
    vertical-align: -0.1em;
  }
</style>`;

export function colorKey(entries: readonly KeyEntry[]): Content {
  const entry = ({ label, color }: KeyEntry): Content =>
    html`<span><i style="background: ${color}"></i>${label}</span> `;
  return html`<p class="note key">${entries.map(entry)}</p>`;
}

async function cropJpeg(
  path: string,
  size: Size,
  region: Box,
  longerSide: number,
): Promise<Buffer> {
  const scale = Math.min(1, longerSide / Math.max(region.x2 - region.x1, region.y2 - region.y1));
  const shrink = (length: number): number => Math.max(1, Math.round(length * scale));
  const { data, width, height } = await decodePhoto(path, {
    width: shrink(size.width),
    height: shrink(size.height),
  });
  const [left, top] = [Math.floor(region.x1 * scale), Math.floor(region.y1 * scale)];
  return sharp(data, { raw: { width, height, channels: 3 }, limitInputPixels: false })
    .extract({
      left,
      top,
      width: Math.min(width - left, shrink(region.x2 - region.x1)),
      height: Math.min(height - top, shrink(region.y2 - region.y1)),
    })
    .jpeg({ quality: 72 })
    .toBuffer();
}

/** A photo with its marks drawn as vectors, which stay sharp in print. */
export async function markedPhoto(
  { path, region, marks, caption }: MarkedPhoto,
  longerSide: number,
): Promise<Content> {
  const size = await photoSize(path);
  const shown = clipBox(region ?? { x1: 0, y1: 0, x2: size.width, y2: size.height }, size);
  const jpeg = await cropJpeg(path, size, shown, longerSide);
  const scaled = (length: number): number =>
    Math.round((length * VIEW_WIDTH) / (shown.x2 - shown.x1));
  const height = scaled(shown.y2 - shown.y1);
  const outline = ({ x1, y1, x2, y2, color, round, dashed }: Mark): Content =>
    html`<rect
      x="${scaled(x1 - shown.x1)}"
      y="${scaled(y1 - shown.y1)}"
      width="${scaled(x2 - x1)}"
      height="${scaled(y2 - y1)}"
      stroke="${color}"
      ${round && html`rx="50%"`}
      ${dashed && html`stroke-dasharray="9 6"`}
    />`;
  const label = ({ x1, y1, x2, label, round }: Mark): Content =>
    label !== undefined &&
    html`<text
      x="${scaled((x1 + x2) / 2 - shown.x1)}"
      y="${Math.max(30, scaled(y1 - shown.y1) + (round ? -5 : 34))}"
      >${label}</text
    >`;
  return html`<figure>
    <svg
      class="marked ${marks.length > 40 && "dense"}"
      viewBox="0 0 ${VIEW_WIDTH} ${height}"
      role="img"
      aria-label="A photo with its marks"
    >
      <image
        href="data:image/jpeg;base64,${jpeg.toBase64()}"
        width="${VIEW_WIDTH}"
        height="${height}"
        preserveAspectRatio="none"
      />
      ${marks.length <= MAX_MARKS && marks.map(outline)}
      ${marks.length <= MAX_LABELS && marks.map(label)}
    </svg>
    <figcaption>${caption}${marks.length > MAX_MARKS && " Too many to mark."}</figcaption>
  </figure>`;
}
