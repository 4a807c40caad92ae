import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError } from "../files/errors.js";
import { kindOf } from "../photos/find.js";
import { originalOf } from "../photos/series.js";
import { Random } from "../random/random.js";
import { isLabeled, type Photo } from "./dataset.js";
import { readLines } from "./label-files.js";
import { PhotoIndex } from "./photo-index.js";

/** Under one seed, a smaller fraction's photos are among a larger one's. */
function drawnPhotos(photos: readonly Photo[], fraction: number, seed: number): Set<string> {
  if (!(fraction > 0 && fraction <= 1)) {
    throw new InputError(
      `--labeled ${fraction}: give a fraction above 0 and up to 1, such as 0.1.`,
    );
  }
  const labeled = photos.filter(isLabeled).map(({ path }) => path);
  const originals = new Random(seed, "labeled").shuffled([
    ...Map.groupBy(labeled, originalOf).values(),
  ]);
  return new Set(originals.slice(0, Math.max(1, Math.round(fraction * originals.length))).flat());
}

async function listedPhotos(photos: readonly Photo[], list: string): Promise<Set<string>> {
  if ((await kindOf(list)) !== "file") {
    throw new InputError(`${list}: there is no such file. Give a list of photos or a fraction.`);
  }
  const file = resolve(list);
  const paths = new Set(photos.map(({ path }) => path));
  const index = new PhotoIndex([...paths]);
  let byRealPath: Map<string, string> | undefined;
  const listed = new Set<string>();
  for (const [at, line] of readLines(file).entries()) {
    if (line === "" || line.startsWith("#")) continue;
    const name = line.replace(/^"(.*)"$/, "$1");
    const stated = resolve(dirname(file), name.replaceAll("\\", "/"));
    let photo = paths.has(stated) ? stated : undefined;
    if (!photo && !name.includes("\0") && (await kindOf(stated))) {
      // A file that exists is meant itself, never a namesake among the training photos.
      byRealPath ??= new Map(Array.from(paths, (path) => [realpathSync.native(path), path]));
      photo = byRealPath.get(realpathSync.native(stated));
    } else photo ??= index.find(name, file);
    if (!photo) {
      throw new InputError(
        `${list}: line ${at + 1}: ${name.slice(0, 200)} is not among the training photos. ` +
          "List one photo a line, relative to this file.",
      );
    }
    listed.add(photo);
  }
  if (listed.size === 0) throw new InputError(`${list}: this list names no photos.`);
  return listed;
}

/** Hides all labels but those of the photos in a list file, or of a drawn fraction. */
export async function keepLabels(
  photos: readonly Photo[],
  labeled: string | number,
  seed: number,
): Promise<Photo[]> {
  const isFraction = typeof labeled === "number" || /^[\d.]+$/.test(labeled);
  const kept = isFraction
    ? drawnPhotos(photos, Number(labeled), seed)
    : await listedPhotos(photos, labeled);
  return photos.map(({ boxes, ...photo }) =>
    boxes && kept.has(photo.path) ? { ...photo, boxes } : photo,
  );
}
