import { mkdir, readdir, realpath, stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import pMap from "p-map";
import { InputError } from "../files/errors.js";

const OUTPUT_MARKER = ".plumule-output";
const LITTER =
  /^(\..*|__MACOSX|@eaDir|#recycle|\$RECYCLE\.BIN|System Volume Information|lost\+found|node_modules)$/i;
const PHOTO_EXTENSION = /\.(jpe?g|png|tiff?|webp)$/i;

/** Orders text with its numbers by value, so that t2 precedes t10, in any locale. */
export const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

export function isPhotoPath(path: string): boolean {
  return PHOTO_EXTENSION.test(path);
}

export function withoutPhotoExtension(path: string): string {
  return path.replace(PHOTO_EXTENSION, "");
}

/** Whether a file or folder of this name is hidden, or left by an operating system. */
export function isLitter(name: string): boolean {
  return LITTER.test(name);
}

export function noPhotosError(
  where: string,
  hint = "Plumule reads JPEG, PNG, TIFF and WebP files.",
): InputError {
  return new InputError(`${where}: no photos found. ${hint}`);
}

/** Whether `path` is a file, a folder or not there. Links are followed. */
export async function kindOf(path: string): Promise<"file" | "folder" | undefined> {
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
    if (["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG"].includes(error.code ?? "")) return undefined;
    throw error;
  });
  return found && (found.isDirectory() ? "folder" : "file");
}

/**
 * Every file under `root` in natural order, without hidden files, the litter of operating systems
 * and subfolders of Plumule's own results. A folder that links reach twice is read once.
 */
export async function listFiles(root: string): Promise<string[]> {
  const files: string[] = [];
  const visited = new Set<string>();
  const linkedFolders: string[] = [];
  const visit = async (folder: string): Promise<void> => {
    const real = await realpath(folder);
    if (visited.has(real)) return;
    visited.add(real);
    const entries = await readdir(folder, { withFileTypes: true });
    if (folder !== root && entries.some(({ name }) => name === OUTPUT_MARKER)) return;
    for (const entry of entries.filter(({ name }) => !isLitter(name))) {
      const path = join(folder, entry.name);
      // Node cannot open a name whose bytes are not UTF-8. A photo is named when its turn comes.
      if (entry.name.includes("\uFFFD") && !isPhotoPath(path) && !(await kindOf(path))) {
        if (entry.isDirectory()) throw new InputError(`${path}: its name is not UTF-8. Rename it.`);
      } else if (entry.isDirectory()) await visit(path);
      else if (entry.isFile()) files.push(path);
      else if (!entry.isSymbolicLink()) continue;
      else if ((await kindOf(path)) !== "folder") files.push(path);
      // A link to a folder above would bring in all of that folder's other contents.
      else if (!join(real, "/").startsWith(join(await realpath(path), "/")))
        linkedFolders.push(path);
    }
  };
  await visit(root);
  // Links come last, so that a folder is listed under its own name where it has one.
  for (const folder of linkedFolders) await visit(folder);
  return files.sort(naturalOrder);
}

async function photosAt(input: string): Promise<string[]> {
  const path = resolve(input);
  const kind = await kindOf(path);
  if (!kind) throw new InputError(`${input}: there is no such file or folder.`);
  if (kind === "folder") return (await listFiles(path)).filter(isPhotoPath);
  return isPhotoPath(path) ? [path] : [];
}

/**
 * The photos among and under `inputs`, as absolute paths in natural order, each once. Other files
 * are passed over, since a shell's `*` brings label files along.
 */
export async function findPhotos(inputs: string[]): Promise<string[]> {
  const byRealPath = new Map<string, string>();
  for (const input of inputs) {
    const paths = await photosAt(input);
    // A broken link stays in the list, to be named as unreadable when its turn comes.
    const real = await pMap(paths, (path) => realpath(path).catch(() => path), { concurrency: 64 });
    paths.forEach((path, at) => {
      if (!byRealPath.has(real[at]!) || path === real[at]) byRealPath.set(real[at]!, path);
    });
  }
  if (byRealPath.size === 0) {
    throw noPhotosError(inputs.slice(0, 3).join(", ") + (inputs.length > 3 ? ", ..." : ""));
  }
  return [...byRealPath.values()].sort(naturalOrder);
}

/**
 * Keeps searches of a parent folder out of `folder`. Call it before writing there: a folder that
 * already holds photos is the user's own, and stays unmarked so that they are still found.
 * Returns whether it is marked.
 */
export async function markOutputFolder(folder: string): Promise<boolean> {
  const marker = join(folder, OUTPUT_MARKER);
  if (await kindOf(marker)) return true;
  if ((await kindOf(folder)) && (await listFiles(folder)).some(isPhotoPath)) {
    // Another shard may have marked the folder and drawn into it since the first look.
    return (await kindOf(marker)) !== undefined;
  }
  await mkdir(folder, { recursive: true });
  await writeFile(
    marker,
    "Plumule wrote this folder, and skips it when it looks for photos in a folder above.\n",
  );
  return true;
}
