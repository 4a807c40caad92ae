// These are synchronous, which for thousands of small files is several times faster.
import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { InputError } from "../files/errors.js";
import { refuseAbove } from "../files/limits.js";

const START_BYTES = 2 ** 14;
const MAX_LINES = 2e6;

/** COCO's own training labels, with outlines on 118,000 photos, take 450 MB. */
function mostMegabytes(path: string): number {
  if (/\.ya?ml$/i.test(path)) return 1;
  return /\.json$/i.test(path) ? 500 : 100;
}

export function readLabelBytes(path: string): Buffer {
  refuseAbove(path, statSync(path).size, mostMegabytes(path));
  return readFileSync(path);
}

export function readLabelText(path: string): string {
  return new TextDecoder().decode(readLabelBytes(path));
}

/** Enough of a file to tell what it is, whatever its size. */
export function readStart(path: string): string {
  const file = openSync(path, "r");
  try {
    const start = Buffer.allocUnsafe(START_BYTES);
    return new TextDecoder().decode(start.subarray(0, readSync(file, start)));
  } finally {
    closeSync(file);
  }
}

/** Trimmed, with blank lines kept so that positions give line numbers. */
export function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/, MAX_LINES + 1).map((line) => line.trim());
}

export function readLines(path: string): string[] {
  const lines = linesOf(readLabelText(path));
  if (lines.length <= MAX_LINES) return lines;
  throw new InputError(`${path}: this file has over ${MAX_LINES / 1e6} million lines. Split it.`);
}

export const NOT_UTF8 = "this is not UTF-8 text. Save it as UTF-8.";

/** Whether text was decoded from another encoding, in which two names could have become one. */
export function isGarbled(text: string): boolean {
  return text.includes("\0") || text.includes("\uFFFD");
}

/** The lines of a list of classes or photos. */
export function readNames(path: string): string[] {
  const lines = readLines(path);
  if (lines.some(isGarbled)) throw new InputError(`${path}: ${NOT_UTF8}`);
  return lines;
}
