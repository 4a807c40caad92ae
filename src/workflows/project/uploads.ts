import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { extname, join } from "node:path";
import { pathParts } from "../../datasets/layout.js";
import { writeAtomic } from "../../files/atomic.js";
import { InputError } from "../../files/errors.js";
import { isLitter, isPhotoPath } from "../../photos/find.js";
import { OWN_FOLDER, type ProjectFolder } from "./folder.js";
import { bytesIfAny } from "./revisions.js";
import { readSheet, type Sheet } from "./sheets.js";

/** Copies a photo in, under a name that may have folders. It never replaces another. */
export async function addPhoto(
  folder: ProjectFolder,
  name: string,
  content: Uint8Array,
): Promise<void> {
  const parts = pathParts(name);
  if (!isPhotoPath(name) || name.includes("\0") || parts.some(isLitter) || parts[0] === OWN_FOLDER)
    throw new InputError(
      `${name}: only JPEG, PNG, TIFF and WebP photos with a plain name are added.`,
    );
  const path = folder.confined(join(folder.root, ...parts));
  if (!existsSync(path)) return writeAtomic(path, content);
  if (!(await bytesIfAny(path))?.equals(content))
    throw new InputError(
      `${name}: another photo has this name. Rename one, or add it in a folder.`,
    );
}

/** The table in a CSV or xlsx file's content. */
export async function parseSheet(
  folder: ProjectFolder,
  name: string,
  content: Uint8Array,
): Promise<Sheet> {
  await folder.prepare();
  const path = folder.own(`.import${extname(name).replace(/[^.\w]/g, "")}`);
  await writeAtomic(path, content);
  try {
    return await readSheet(path);
  } catch (error) {
    throw error instanceof InputError
      ? new InputError(error.message.replace(path, () => name))
      : error;
  } finally {
    await rm(path, { force: true });
  }
}
