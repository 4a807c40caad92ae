import { extname, relative } from "node:path";
import type { Monitored } from "../files/progress.js";
import { type Replayable, replayable } from "../lists/replayable.js";
import { withoutPhotoExtension } from "../photos/find.js";
import { formatCoco } from "./formats/coco.js";
import { SPLITS, type Dataset, type LabelFormat, type Photo, type Split } from "./dataset.js";
import type { NamedPhoto } from "./labels.js";
import { commonFolder, isLayoutFolder, pathParts } from "./layout.js";
import { planWrite, type OutputFile } from "./own-files.js";
import { formatVoc } from "./formats/voc.js";
import { formatYoloConfig } from "./formats/yolo-config.js";
import { formatYolo } from "./formats/yolo.js";

/** The same for any two names that some disk, or their label files, would confuse. */
function stemKey(name: string): string {
  return withoutPhotoExtension(name).normalize("NFC").toLowerCase();
}

function lines(items: readonly string[]): string {
  return items.map((item) => `${item}\n`).join("");
}

/** Makes a photo's YOLO or VOC file. Where `names` has `a.jpg` and `a.png`, they get `a.jpg.txt` and `a.png.txt`. */
function labelFileMaker(
  format: "yolo" | "voc",
  folder: string,
  names: readonly string[],
  classes: readonly string[],
): (photo: NamedPhoto) => OutputFile {
  const seen = new Set<string>();
  const shared = new Set(names.map(stemKey).filter((key) => seen.size === seen.add(key).size));
  return (photo) => {
    const isAlone = !shared.has(stemKey(photo.name));
    const stem = `${folder}/${isAlone ? withoutPhotoExtension(photo.name) : photo.name}`;
    return format === "yolo"
      ? { path: `${stem}.txt`, text: formatYolo(photo) }
      : { path: `${stem}.xml`, text: formatVoc(photo, classes) };
  };
}

function labelFiles(
  format: LabelFormat,
  photos: Replayable<NamedPhoto>,
  classes: readonly string[],
): Replayable<OutputFile> {
  if (format === "coco") return [{ path: "annotations.json", pieces: formatCoco(photos, classes) }];
  return replayable(async function* () {
    const names = await Array.fromAsync(photos, ({ name }) => name);
    const folder = format === "yolo" ? "labels" : "Annotations";
    const fileOf = labelFileMaker(format, folder, names, classes);
    for await (const photo of photos) yield fileOf(photo);
    yield { path: "classes.txt", text: lines(classes) };
  });
}

/**
 * Writes labels alone, in place of those written there before: `labels/` (YOLO) or `Annotations/`
 * (VOC) with `classes.txt`, or `annotations.json` (COCO, with any scores). Files that the user made
 * or corrected are kept, and returned.
 */
export async function writeLabels(
  format: LabelFormat,
  folder: string,
  photos: Replayable<NamedPhoto>,
  classes: readonly string[],
  monitor?: Monitored,
): Promise<{ kept: string[] }> {
  const plan = await planWrite(folder, format, labelFiles(format, photos, classes));
  await plan.write(monitor);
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
    const labeledNames = labeled.map(({ name }) => name);
    switch (format) {
      case "yolo":
        return [
          ...copies,
          ...labeled.map(labelFileMaker(format, `labels/${split}`, labeledNames, classes)),
        ];
      case "coco":
        return [
          ...copies,
          { path: `annotations/instances_${split}.json`, pieces: formatCoco(labeled, classes) },
        ];
      case "voc": {
        // Other readers expect labels for each listed photo, and unlisted photos are training ones.
        const listed = (split === "train" ? labeled : photos).map(({ name }) =>
          withoutPhotoExtension(name),
        );
        const list = { path: `ImageSets/Main/${split}.txt`, text: lines(listed) };
        return [
          ...copies,
          ...labeled.map(labelFileMaker(format, "Annotations", labeledNames, classes)),
          list,
        ];
      }
    }
  };
  const files = splits.flatMap(filesOf);
  if (format === "yolo") files.push({ path: "data.yaml", text: formatYoloConfig(classes, splits) });
  if (format === "voc") files.push({ path: "classes.txt", text: lines(classes) });
  return files;
}
