import { readFile } from "node:fs/promises";
import { digestOf } from "../../files/digest.js";
import { InputError } from "../../files/errors.js";

/** A value with a fingerprint of the stored state that it was read from. */
export interface Revised<T> {
  value: T;
  revision: string;
}

/** A save that would overwrite a change which its author has not seen. */
export class EditConflict extends InputError {}

export async function bytesIfAny(path: string): Promise<Buffer | undefined> {
  return readFile(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return undefined;
    throw error;
  });
}

/** Of the files' content, so that an edit by another program counts like one by another tab. */
export async function revisionOf(...paths: string[]): Promise<string> {
  return digestOf(await Promise.all(paths.map(bytesIfAny)));
}

export function requireRevision(seen: string, current: string, what: string): void {
  if (seen !== current) throw new EditConflict(`${what} changed in another tab or program.`);
}
