import { z } from "zod";
import type { Size } from "../boxes/box.js";
import type { Problem, Split, Truth } from "./dataset.js";

/** Fewer photos without objects than this are no sign of unfinished work. */
const MANY_EMPTY = 10;

/** What a label file says of one photo, before it is checked against the photo. */
export interface PhotoLabels {
  file: string;
  boxes: Truth[];
  /** What the coordinates refer to: a stated size, shares of the photo, or else its pixels. */
  frame?: Size | "fractions";
}

/** What the reader of one format found. Maps are keyed by the photo's path. */
export interface Labels {
  /** The format's name, once it has been chosen. */
  format?: string;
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

/** Whether so many photos lack objects that they were more likely never labelled. */
export function isMostlyEmpty(empty: number, all: number): boolean {
  return empty >= MANY_EMPTY && empty > all / 2;
}

/** A number with a decimal point or comma, or else NaN. */
export function labelNumber(value: unknown): number {
  if (typeof value === "number") return value;
  return typeof value === "string" && value.trim() ? Number(value.replace(",", ".")) : NaN;
}

/** A class's name on one line, and spelled alike whichever system it was typed on. */
export function tidyName(name: string): string {
  return name.normalize("NFC").replace(/\s+/g, " ").trim();
}

export const labelValue = z.preprocess(labelNumber, z.number());
export const labelName = z
  .union([z.number(), z.string()])
  .transform((name) => tidyName(String(name)))
  .pipe(z.string().min(1));

/** A size as a label file states it. Some programs leave it out or write zeros. */
export function statedSize(width: unknown, height: unknown): Size | undefined {
  const size = { width: labelNumber(width), height: labelNumber(height) };
  return size.width > 0 && size.height > 0 ? size : undefined;
}
