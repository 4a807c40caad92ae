import { dirname, extname, relative } from "node:path";
import { groupBy } from "../lists/group.js";
import { withoutPhotoExtension } from "../photos/find.js";
import { formatCoco } from "./coco.js";
import { SPLITS, type Dataset, type LabelFormat, type Photo, type Split } from "./dataset.js";
import type { NamedPhoto } from "./labels.js";
import { isInside, isLayoutFolder, pathParts } from "./layout.js";
import { planWrite, type OutputFile } from "./own-files.js";
import { formatVoc } from "./voc.js";
import { formatYoloConfig } from "./yolo-config.js";
import { formatYolo } from "./yolo.js";

/** The deepest folder that holds all of `paths`. */
export function commonFolder(paths: readonly string[]): string {
  let folder = dirname(paths[0] ?? ".");
  for (const path of paths) {
    while (!isInside(folder, path) && dirname(folder) !== folder) folder = dirname(folder);
  }
  return folder;
}

/** The same for any two names that some disk, or their label files, would confuse. */
function stemKey(name: string): string {
  return withoutPhotoExtension(name).normalize("NFC").toLowerCase();
}

function lines(items: readonly string[]): string {
  return items.map((item) => `${item}\n`).join("");
}

/** A YOLO or VOC file for each photo. `a.jpg` and `a.png` get `a.jpg.txt` and `a.png.txt`. */
function filePerPhoto(
  format: "yolo" | "voc",
  folder: string,
  photos: readonly NamedPhoto[],
  classes: readonly string[],
): OutputFile[] {
  const namesakes = groupBy(photos, ({ name }) => stemKey(name));
  return photos.map((photo) => {
    const isAlone = namesakes.get(stemKey(photo.name))!.length === 1;
    const stem = `${folder}/${isAlone ? withoutPhotoExtension(photo.name) : photo.name}`;
    return format === "yolo"
      ? { path: `${stem}.txt`, text: formatYolo(photo) }
      : { path: `${stem}.xml`, text: formatVoc(photo, classes) };
  });
}

export interface WriteLabelsOptions {
  /** Photos are named by their paths below this folder; by default the deepest that holds all. */
  root?: string;
  /** Tells apart the parts of one result that share a folder, such as "1-of-4". */
  part?: string;
}

/**
 * Writes labels alone, in place of those written there before: `labels/` (YOLO) or `Annotations/`
 * (VOC) with `classes.txt`, or `annotations.json` (COCO, with any scores). Files that the user made
 * or corrected are kept, and returned.
 */
export async function writeLabels(
  format: LabelFormat,
  folder: string,
  photos: readonly (Photo & Pick<NamedPhoto, "boxes">)[],
  classes: readonly string[],
  { root = commonFolder(photos.map(({ path }) => path)), part }: WriteLabelsOptions = {},
): Promise<{ kept: string[] }> {
  const named = photos.map((photo) => ({
    ...photo,
    name: pathParts(relative(root, photo.path)).join("/"),
  }));
  if (named.some(({ name }) => name.startsWith("../")))
    throw new RangeError(`A photo is outside ${root}.`);
  const suffix = part ? `.${part}` : "";
  const files: OutputFile[] =
    format === "coco"
      ? [{ path: `annotations${suffix}.json`, text: formatCoco(named, classes) }]
      : [
          ...filePerPhoto(format, format === "yolo" ? "labels" : "Annotations", named, classes),
          { path: "classes.txt", text: lines(classes) },
        ];
  const plan = await planWrite(folder, `${format}${suffix}`, files);
  await plan.write();
  return { kept: plan.foreign };
}

/** Names the photos' copies by their paths below their common folder, with no stem twice. */
function copyNames(photos: readonly Photo[]): string[] {
  const root = commonFolder(photos.map(({ path }) => path));
  const taken = new Set<string>();
  return photos.map(({ path }) => {
    // Other YOLO readers find labels by the last `images` in a path, so no second one may follow.
    const parts = pathParts(relative(root, path)).filter((part) => !isLayoutFolder(part));
    let stem = withoutPhotoExtension(parts.join("/"));
    while (taken.has(stemKey(stem + extname(path)))) stem += "_";
    taken.add(stemKey(stem + extname(path)));
    return stem + extname(path);
  });
}

/** Every file of a self-standing copy of a data set, in the format's most usual layout. */
export function datasetFiles(format: LabelFormat, dataset: Dataset): OutputFile[] {
  const { classes } = dataset;
  const splits = SPLITS.filter((split) => dataset[split].length > 0);
  const names = new Map(splits.map((split) => [split, copyNames(dataset[split])]));
  const everyName = [...names.values()].flat();
  const splitsCollide = new Set(everyName.map(stemKey)).size < everyName.length;

  const filesOf = (split: Split): OutputFile[] => {
    // VOC keeps all splits in one folder, where their names allow it.
    const prefix = format === "voc" && splitsCollide ? `${split}/` : "";
    const photos = dataset[split].map((photo, at) => ({
      ...photo,
      name: prefix + names.get(split)![at]!,
    }));
    const labeled = photos.flatMap(({ boxes, ...photo }) => (boxes ? { ...photo, boxes } : []));
    const folder = format === "voc" ? "JPEGImages" : `images/${split}`;
    const copies = photos.map(({ name, path }) => ({ path: `${folder}/${name}`, copyOf: path }));
    switch (format) {
      case "yolo":
        return [...copies, ...filePerPhoto(format, `labels/${split}`, labeled, classes)];
      case "coco":
        return [
          ...copies,
          { path: `annotations/instances_${split}.json`, text: formatCoco(labeled, classes) },
        ];
      case "voc": {
        // Other readers expect labels for each listed photo, and unlisted photos are training ones.
        const listed = (split === "train" ? labeled : photos).map(({ name }) =>
          withoutPhotoExtension(name),
        );
        const list = { path: `ImageSets/Main/${split}.txt`, text: lines(listed) };
        return [...copies, ...filePerPhoto(format, "Annotations", labeled, classes), list];
      }
    }
  };
  const files = splits.flatMap(filesOf);
  if (format === "yolo") files.push({ path: "data.yaml", text: formatYoloConfig(classes, splits) });
  if (format === "voc") files.push({ path: "classes.txt", text: lines(classes) });
  return files;
}
