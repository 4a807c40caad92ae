import { InputError } from "./errors.js";

/** How deep JSON, XML and YAML may nest. Labelling programs and spreadsheets need about ten. */
export const MAX_NESTING = 100;

export function refuseAbove(path: string, bytes: number, megabytes: number): void {
  if (bytes <= megabytes * 2 ** 20) return;
  throw new InputError(`${path}: this file is over the limit of ${megabytes} MB. Split it.`);
}
