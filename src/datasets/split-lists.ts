import { basename, parse } from "node:path";
import type { Problem, Split } from "./dataset.js";
import { readNames } from "./label-files.js";
import { splitNamed } from "./layout.js";
import type { PhotoIndex } from "./photo-index.js";

/** Reports the photos that lists put on both sides of a split. `heldOut` maps photos to their lists. */
export function listedTwice(
  train: ReadonlySet<string>,
  heldOut: ReadonlyMap<string, string>,
): Problem[] {
  const shared = heldOut.keys().filter((photo) => train.has(photo));
  return Array.from(
    Map.groupBy(shared, (photo) => heldOut.get(photo)!),
    ([file, own]) => ({
      file,
      message: `${own.length} of its photos, such as ${basename(own[0]!)}, are also listed for training, and are not trained on.`,
    }),
  );
}

/** The splits that lists give, such as Darknet's `valid.txt` and VOC's `ImageSets/Main/val.txt`. */
export function listedSplits(
  files: readonly string[],
  photos: PhotoIndex,
  problems: Problem[],
): Map<string, Split> {
  const splits = new Map<string, Split>();
  const [train, heldOut] = [new Set<string>(), new Map<string, string>()];
  const lists = files.flatMap((file) => {
    const split = /\.txt$/i.test(file) && splitNamed(parse(file).name);
    if (!split || /ImageSets.(?!Main)|trainval[^\\/]*$/.test(file)) return [];
    // test.txt may be the labels of test.jpg.
    return photos.at(file.slice(0, -".txt".length)) ? [] : [{ file, split }];
  });
  if (lists.every(({ split }) => split === "train")) return splits;
  for (const { file, split } of lists) {
    for (const line of readNames(file).filter(Boolean)) {
      const photo = photos.find(line, file) ?? photos.find(line.split(/\s/)[0]!, file);
      if (!photo) continue;
      if (split === "train") train.add(photo);
      else heldOut.set(photo, file);
      if (split !== "train" && splits.get(photo) !== "val") splits.set(photo, split);
    }
  }
  problems.push(...listedTwice(train, heldOut));
  return splits;
}
