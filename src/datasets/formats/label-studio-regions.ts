import { z } from "zod";
import { type Box, scaleBox, type Size } from "../../boxes/box.js";
import { InputError } from "../../files/errors.js";
import { checked, type Shape } from "../documents.js";
import { labelName, labelValue } from "../labels.js";
import { ellipseBounds, isFiniteBox, polygonBounds, turnedBounds } from "../outlines.js";

/** What was drawn, with all lengths in percent of the photo's width or height. */
export type Region = Record<string, unknown>;

const placed = z.object({ x: labelValue, y: labelValue, rotation: labelValue.nullish() });
const rectangle = placed.extend({ width: labelValue, height: labelValue });
const ellipse = placed.extend({ radiusX: labelValue, radiusY: labelValue });
const polygon = z.object({ points: z.array(z.tuple([labelValue, labelValue])).min(1) });
const brush = z.object({ rle: z.array(z.int().min(0).max(255)) });

const CHANNELS = 4;

/**
 * The bounds of a brush's mask. Its RGBA bytes are packed into a stream of bits: their count, the
 * size of a word, four sizes for the lengths of runs, and then runs of equal or of listed words.
 */
function brushBounds(packed: readonly number[], { width, height }: Size): Box {
  let position = 0;
  const read = (bits: number): number => {
    if (position + bits > packed.length * 8) throw new InputError("a brush's mask is cut short.");
    let value = 0;
    for (const end = position + bits; position < end; position++) {
      value = value * 2 + ((packed[position >> 3]! >> (7 - (position & 7))) & 1);
    }
    return value;
  };
  const count = read(32);
  if (count !== width * height * CHANNELS) {
    throw new InputError("a brush's mask has another size than its photo. Draw it again.");
  }
  const wordBits = read(5) + 1;
  const lengthBits = [0, 1, 2, 3].map(() => read(4) + 1);
  const box = { x1: width, y1: height, x2: 0, y2: 0 };
  const paint = (from: number, to: number): void => {
    // Only the last byte of a pixel, its opacity, tells whether it is painted.
    const [first, last] = [Math.floor(from / CHANNELS), Math.floor(to / CHANNELS) - 1];
    if (last < first) return;
    const [top, bottom] = [Math.floor(first / width), Math.floor(last / width)];
    box.x1 = Math.min(box.x1, top < bottom ? 0 : first % width);
    box.x2 = Math.max(box.x2, top < bottom ? width : (last % width) + 1);
    box.y1 = Math.min(box.y1, top);
    box.y2 = bottom + 1;
  };
  for (let at = 0; at < count;) {
    const isEqual = read(1) === 1;
    const end = at + 1 + read(lengthBits[read(2)]!);
    while (at < end) {
      const next = isEqual ? end : at + 1;
      if (read(wordBits) > 0) paint(at, next);
      at = next;
    }
  }
  return box;
}

/** In pixels where the photo's size is known, and otherwise in fractions of it. */
function boundsOf(region: Region, size: Size | undefined): Box | undefined {
  if (!size && ("rle" in region || region.rotation)) {
    throw new InputError("a region lacks original_width and original_height. Export it again.");
  }
  const [byX, byY] = [(size?.width ?? 1) / 100, (size?.height ?? 1) / 100];
  if ("rle" in region) return brushBounds(checked(brush, region).rle, size!);
  if ("points" in region) {
    return scaleBox(polygonBounds(checked(polygon, region).points.flat()), byX, byY);
  }
  if ("radiusX" in region) {
    const { x, y, radiusX, radiusY, rotation } = checked(ellipse, region);
    return ellipseBounds({ x: x * byX, y: y * byY }, radiusX * byX, radiusY * byY, rotation ?? 0);
  }
  // A key point has a width, which is that of its marker.
  if (!("height" in region)) return undefined;
  const { x, y, width, height, rotation } = checked(rectangle, region);
  const box = scaleBox({ x1: x, y1: y, x2: x + width, y2: y + height }, byX, byY);
  return turnedBounds(box, rotation ?? 0, { x: box.x1, y: box.y1 });
}

export function isRegion(value: Region): boolean {
  return ["x", "points", "rle", "vertices"].some((key) => key in value);
}

/** `tool` is the name of the drawing tool, which is the class where the tool offers no labels. */
export function shapeOf(region: Region, tool: string, size: Size | undefined): Shape {
  const key = Object.keys(region).find((name) => name.endsWith("labels")) ?? "choices";
  const [className] = checked(z.array(labelName), key in region ? region[key] : [tool]);
  if (className === undefined) throw new InputError("a region has no label. Give it one.");
  const box = boundsOf(region, size);
  if (box && !isFiniteBox(box)) throw new InputError("a region is of no finite size.");
  return { className, box };
}
