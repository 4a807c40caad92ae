import { readFileSync, statSync } from "node:fs";
import type { Size } from "../boxes/box.js";
import { InputError } from "../files/errors.js";
import type { Problem, Split, Truth } from "./dataset.js";

/** COCO's own training labels, with outlines on 118,000 photos, take 450 MB. */
const MAX_LABEL_MEGABYTES = 500;

/** What a label file says of one photo, before it is checked against the photo. */
export interface PhotoLabels {
  file: string;
  boxes: Truth[];
  /** What the coordinates refer to: a stated size, shares of the photo, or else its pixels. */
  frame?: Size | "fractions";
}

/** What the reader of one format found. Maps are keyed by the photo's path. */
export interface Labels {
  classes: string[];
  byPhoto: Map<string, PhotoLabels>;
  /** Where the label files themselves tell the split. */
  splits?: Map<string, Split>;
  problems: Problem[];
}

/** A photo's labels on their way to a file. `name` is the photo's path as that file gives it. */
export interface NamedPhoto extends Size {
  name: string;
  boxes: (Truth & { score?: number })[];
}

export function orphanProblem(file: string): Problem {
  return { file, message: "these labels have no photo of their own, and are left out." };
}

/** Synchronous, which for thousands of small files is several times faster. */
export function readLabelText(path: string): string {
  if (statSync(path).size > MAX_LABEL_MEGABYTES * 1e6) {
    throw new InputError(`${path}: this file is over ${MAX_LABEL_MEGABYTES} MB. Split it.`);
  }
  return new TextDecoder().decode(readFileSync(path));
}

/** Trimmed, with blank lines kept so that positions give line numbers. */
export function readLines(path: string): string[] {
  return readLabelText(path)
    .split(/\r\n?|\n/)
    .map((line) => line.trim());
}

/** A number with a decimal point or comma, or else NaN. */
export function labelNumber(value: unknown): number {
  if (typeof value === "number") return value;
  return typeof value === "string" && value.trim() ? Number(value.replace(",", ".")) : NaN;
}

/** A size as a label file states it. Some programs leave it out or write zeros. */
export function statedSize(width: unknown, height: unknown): Size | undefined {
  const size = { width: labelNumber(width), height: labelNumber(height) };
  return size.width > 0 && size.height > 0 ? size : undefined;
}

/** The bounds of a polygon given as x, y, x, y and so on. */
export function polygonBounds(points: readonly number[], classId: number): Truth {
  const box = { x1: Infinity, y1: Infinity, x2: -Infinity, y2: -Infinity, classId };
  for (let at = 0; at < points.length; at += 2) {
    box.x1 = Math.min(box.x1, points[at]!);
    box.x2 = Math.max(box.x2, points[at]!);
    box.y1 = Math.min(box.y1, points[at + 1] ?? NaN);
    box.y2 = Math.max(box.y2, points[at + 1] ?? NaN);
  }
  return box;
}

export function isFiniteBox({ x1, y1, x2, y2 }: Truth): boolean {
  return Number.isFinite(x1 + y1 + x2 + y2);
}
