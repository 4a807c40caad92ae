import sharp, { type OverlayOptions } from "sharp";
import { area, type Box, clipBox, grown, type LabeledBox } from "../boxes/box.js";
import { orderStatistic } from "../lists/numbers.js";
import type { Pixels } from "./decode.js";
import { classColor } from "./palette.js";

/** Past this many boxes, captions would hide the objects, and the legend alone names classes. */
const MAX_CAPTIONS = 40;
const MAX_NAME_LENGTH = 40;
/** The width of an average character, as a share of the font size. */
const CHARACTER_WIDTH = 0.62;

type DrawnBox = LabeledBox & { score?: number };

/** Paints into the pixels, which unlike an SVG overlay costs nothing for the photo's empty parts. */
function outline(pixels: Pixels, box: Box, thickness: number, color: Buffer): void {
  const canvas = Buffer.from(pixels.data.buffer, pixels.data.byteOffset, pixels.data.length);
  const clipped = clipBox(box, pixels);
  const [left, right] = [Math.round(clipped.x1), Math.round(clipped.x2)];
  const [top, bottom] = [Math.round(clipped.y1), Math.round(clipped.y2)];
  const paint = (y: number, from: number, to: number): void => {
    if (to > from) canvas.fill(color, (y * pixels.width + from) * 3, (y * pixels.width + to) * 3);
  };
  for (let y = top; y < bottom; y++) {
    if (y < top + thickness || y >= bottom - thickness) paint(y, left, right);
    paint(y, left, Math.min(right, left + thickness));
    paint(y, Math.max(left, right - thickness), right);
  }
}

interface Tag {
  text: string;
  classId: number;
  x: number;
  y: number;
}

function tagOverlay(tag: Tag, fontSize: number, photo: Pixels): OverlayOptions {
  const characters = [...tag.text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, " ")];
  const length = characters.reduce((sum, letter) => sum + (letter > "\u2E7F" ? 1.7 : 1), 1);
  const width = Math.min(photo.width, Math.ceil(length * fontSize * CHARACTER_WIDTH));
  const height = Math.min(photo.height, Math.ceil(fontSize * 1.3));
  const text = characters.map((letter) => `&#${letter.codePointAt(0)};`).join("");
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
    <rect width="100%" height="100%" fill="${classColor(tag.classId)}"/>
    <text x="50%" y="${fontSize}" text-anchor="middle" font-family="sans-serif"
      font-size="${fontSize}">${text}</text></svg>`;
  return {
    input: Buffer.from(svg),
    left: Math.round(Math.max(0, Math.min(tag.x, photo.width - width))),
    top: Math.round(Math.max(0, Math.min(tag.y, photo.height - height))),
  };
}

/** A JPEG of the photo with its boxes, their scores where there is room, and a count per class. */
export async function drawBoxes(
  pixels: Pixels,
  boxes: DrawnBox[],
  classes: string[],
): Promise<Uint8Array> {
  const { width, height } = pixels;
  const canvas = { width, height, data: new Uint8Array(pixels.data) };
  const longerSide = Math.max(width, height);
  const typicalSide = Math.sqrt(orderStatistic(boxes.map(area), 0.5));
  const thickness = Math.max(1, Math.round(Math.min(longerSide / 400, typicalSide / 12)));
  // Lines lie outside the boxes, so that they hide nothing, and have a dark rim for pale paper.
  const dark = Buffer.alloc(3, 20);
  for (const box of boxes) outline(canvas, grown(box, thickness + 1), 1, dark);
  for (const box of boxes) {
    const color = Buffer.from(classColor(box.classId).slice(1), "hex");
    outline(canvas, grown(box, thickness), thickness, color);
  }

  const legendSize = Math.max(11, Math.round(longerSide / 55));
  const captionSize = Math.max(9, Math.round(Math.min(legendSize, typicalSide / 3)));
  const captions = (boxes.length > MAX_CAPTIONS ? [] : boxes).flatMap(({ score, ...box }) => {
    if (score === undefined) return [];
    const corner = { x: box.x1 - thickness, y: box.y1 - thickness - captionSize * 1.3 };
    return tagOverlay({ text: score.toFixed(2), ...box, ...corner }, captionSize, pixels);
  });
  const legend = classes
    .map((name, classId) => ({
      name,
      classId,
      own: boxes.filter((box) => box.classId === classId),
    }))
    .filter(({ own }) => own.length > 0)
    .map(({ name, classId, own }, row) => {
      const text = `${name.slice(0, MAX_NAME_LENGTH)}: ${own.length}`;
      const y = row * Math.ceil(legendSize * 1.3);
      return tagOverlay({ text, classId, x: 0, y }, legendSize, pixels);
    });
  return sharp(canvas.data, { raw: { width, height, channels: 3 }, limitInputPixels: false })
    .composite([...captions, ...legend])
    .jpeg({ quality: 88, chromaSubsampling: "4:4:4" })
    .toBuffer();
}
