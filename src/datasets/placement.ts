import { existsSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { isPhotoPath } from "../photos/find.js";
import type { Problem, Split } from "./dataset.js";
import type { Entry, LabelDocument } from "./documents.js";
import { orphanProblem } from "./labels.js";
import { pathParts, type SplitNames } from "./layout.js";
import type { PhotoIndex } from "./photo-index.js";
import { listedTwice } from "./split-lists.js";

type Documents = ReadonlyMap<string, LabelDocument>;

/** Label documents, matched with the photos on disk. Maps are keyed by the photo's path. */
export interface Placement {
  byPhoto: Map<string, Entry & { file: string }>;
  splits?: Map<string, Split>;
  problems: Problem[];
}

/** Places files that each describe one photo. */
export function placeEach(documents: Documents, photos: PhotoIndex): Placement {
  const placement: Placement = { byPhoto: new Map(), problems: [] };
  const statedName = ({ entries }: LabelDocument): string =>
    isPhotoPath(entries[0]!.photoName) ? entries[0]!.photoName.replaceAll("\\", "/") : "";
  const pairs = photos.pair(
    new Map(
      Array.from(documents, ([file, document]) => {
        const stem = file.slice(0, -extname(file).length);
        return [file, isPhotoPath(stem) ? stem : stem + extname(statedName(document))];
      }),
    ),
  );
  // Photos are often renamed along with their labels, so the name inside is only the second clue.
  const claimed = new Set(pairs.values());
  const byStatedName = (file: string, name: string): string | undefined =>
    [resolve(dirname(file), name), join(dirname(file), pathParts(name).at(-1) ?? "")]
      .map((path) => (name ? photos.at(path) : undefined))
      .find((photo) => photo && !claimed.has(photo));
  for (const [file, document] of documents) {
    const photo = pairs.get(file) ?? byStatedName(file, statedName(document));
    if (!photo) {
      placement.problems.push(orphanProblem(file));
      continue;
    }
    claimed.add(photo);
    placement.byPhoto.set(photo, { ...document.entries[0]!, file });
  }
  return placement;
}

/** A photo outside the searched folder, where the file's own path for it still holds. */
function photoElsewhere(name: string, file: string): string | undefined {
  return [".", "..", "../images"]
    .map((base) => resolve(dirname(file), base, name))
    .find((path) => isPhotoPath(path) && existsSync(path));
}

/** Places files that each list many photos. */
export function placeListed(
  documents: Documents,
  photos: PhotoIndex,
  names: SplitNames,
): Placement {
  const { byPhoto, splits, problems }: Required<Placement> = {
    byPhoto: new Map(),
    splits: new Map(),
    problems: [],
  };
  const namedAs = { train: new Set<string>(), heldOut: new Map<string, string>() };
  for (const [file, { entries }] of documents) {
    const found = Map.groupBy(
      entries,
      ({ photoName }) => photos.find(photoName, file) ?? photoElsewhere(photoName, file),
    );
    for (const { photoName } of found.get(undefined) ?? []) {
      problems.push({ file, message: `${photoName} is missing, or in several folders at once.` });
    }
    const ownSplit = names.ofFile(file);
    for (const [photo, listed] of found) {
      if (photo === undefined) continue;
      for (const split of listed.map((entry) => entry.split ?? ownSplit)) {
        if ((splits.get(photo) ?? "train") === "train") splits.set(photo, split ?? "train");
        if (split === "train" && !/trainval/i.test(basename(file))) namedAs.train.add(photo);
        if (split && split !== "train") namedAs.heldOut.set(photo, file);
      }
      const labeled = listed.filter(({ shapes }) => shapes);
      if (labeled.length === 0) continue;
      if (new Set(labeled.map(({ photoName }) => photoName)).size > 1) {
        const message = `${labeled[0]!.photoName} and its namesakes lead to one photo. Restore the folders.`;
        problems.push({ file, message, fatal: true });
      }
      const shapes = labeled.flatMap((entry) => entry.shapes!);
      // Where files overlap, as a whole set does with its splits, the fullest labels stand.
      if (shapes.length <= (byPhoto.get(photo)?.shapes!.length ?? -1)) continue;
      byPhoto.set(photo, { ...labeled[0]!, shapes, file });
    }
  }
  problems.push(...listedTwice(namedAs.train, namedAs.heldOut));
  return { byPhoto, splits, problems };
}
