import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { z } from "zod";
import { messageOf } from "../files/errors.js";
import { groupBy } from "../lists/group.js";
import { type Replayable, replayable } from "../lists/replayable.js";
import { isPhotoPath } from "../photos/find.js";
import type { Problem, Split, Truth } from "./dataset.js";
import { rounded } from "../lists/numbers.js";
import {
  isFiniteBox,
  labelNumber,
  polygonBounds,
  readLabelText,
  statedSize,
  type Labels,
  type NamedPhoto,
} from "./labels.js";
import { isLabelFolder, type SplitNames } from "./layout.js";
import type { PhotoIndex } from "./photo-index.js";

const id = z.union([z.number(), z.string()]).transform(String);
const anything = z.unknown().optional();
const schema = z.object({
  images: z.array(z.object({ id, file_name: z.string(), width: anything, height: anything })),
  annotations: z
    .array(
      z.object({
        image_id: id,
        category_id: id,
        bbox: z.array(z.unknown()).nullish(),
        segmentation: anything,
        iscrowd: anything,
      }),
    )
    .optional(),
  categories: z
    .array(z.object({ id, name: id.pipe(z.string().trim().min(1)), supercategory: anything }))
    .default([]),
});

type CocoFile = z.infer<typeof schema> & { file: string };
type Annotation = NonNullable<CocoFile["annotations"]>[number];

/** Gives undefined for JSON of another kind, such as settings, captions or predictions. */
function parseFile(file: string, problems: Problem[]): CocoFile | undefined {
  const text = readLabelText(file);
  const fail = (fault: string): undefined =>
    void problems.push({ file, message: `${fault}. Export the labels again.`, fatal: true });
  let content: unknown;
  try {
    content = JSON.parse(text);
  } catch (error) {
    const meantAsCoco =
      text.trim() === "" ||
      /"(file_name|image_id|categories)"/.test(text) ||
      /coco|annotation|instances/i.test(basename(file)) ||
      isLabelFolder(basename(dirname(file)));
    return meantAsCoco
      ? fail(`this is not valid JSON in UTF-8 (${messageOf(error).replace(/\s+/g, " ")})`)
      : undefined;
  }
  const has = (key: string): boolean => content instanceof Object && key in content;
  if (!has("images") || !(has("categories") || text.includes('"category_id"'))) return undefined;
  const { data, error } = schema.safeParse(content);
  if (data) return { ...data, file };
  return fail(`${z.core.toDotPath(error.issues[0]!.path)} is missing, empty or of the wrong kind`);
}

/** Class names in the order of their ids, without the unused parent that Roboflow adds. */
function classesOf(files: CocoFile[]): string[] {
  const names = files.flatMap(({ categories, annotations = [] }) => {
    const used = new Set(annotations.map(({ category_id }) => category_id));
    const isParent = (own: CocoFile["categories"][number]): boolean =>
      !used.has(own.id) &&
      categories.some((other) => other.supercategory === own.name && other.id !== own.id) &&
      own.supercategory !== own.name;
    return categories
      .filter((category) => !isParent(category))
      .sort((a, b) => Number(a.id) - Number(b.id) || 0)
      .map(({ name }) => name);
  });
  return [...new Set(names)];
}

function boxOf({ bbox, segmentation, iscrowd }: Annotation, classId: number): Truth {
  const [x = NaN, y = NaN, width = NaN, height = NaN] = (bbox ?? []).map(labelNumber);
  const outline = Array.isArray(segmentation) && !(width > 0) ? segmentation.flat() : [];
  const box =
    outline.length > 0
      ? polygonBounds(outline.map(labelNumber), classId)
      : { x1: x, y1: y, x2: x + width, y2: y + height, classId };
  return Number(iscrowd) === 1 ? { ...box, crowd: true } : box;
}

/** Gives each image's boxes by its id, or else what makes the file unusable. */
function boxesByImage(coco: CocoFile, classes: string[]): Map<string, Truth[]> | string {
  const ids = new Map(coco.categories.map(({ id, name }) => [id, classes.indexOf(name)]));
  if (ids.size < coco.categories.length) return "two categories have the same id.";
  const boxes = new Map(coco.images.map(({ id }): [string, Truth[]] => [id, []]));
  if (boxes.size < coco.images.length) return "two images have the same id.";
  for (const [at, annotation] of (coco.annotations ?? []).entries()) {
    const classId = ids.get(annotation.category_id);
    if (classId === undefined) {
      return `annotations[${at}]: category ${annotation.category_id} is unknown. Add it to the categories.`;
    }
    const box = boxOf(annotation, classId);
    if (!isFiniteBox(box)) return `annotations[${at}] needs a bbox of four numbers or a polygon.`;
    boxes.get(annotation.image_id)?.push(box);
  }
  return boxes;
}

/** A photo outside the searched folder, where the file's own path for it still holds. */
function photoElsewhere(name: string, file: string): string | undefined {
  return [".", "..", "../images"]
    .map((base) => resolve(dirname(file), base, name))
    .find((path) => isPhotoPath(path) && existsSync(path));
}

/** Reads the COCO files among `files`. */
export function readCoco(files: readonly string[], photos: PhotoIndex, names: SplitNames): Labels {
  const problems: Problem[] = [];
  const parsed = files.flatMap(
    (file) => (/\.json$/i.test(file) && parseFile(file, problems)) || [],
  );
  const splits = new Map<string, Split>();
  const labels: Labels = { classes: classesOf(parsed), byPhoto: new Map(), splits, problems };
  for (const coco of parsed) {
    const { file, images, annotations } = coco;
    const boxes = boxesByImage(coco, labels.classes);
    if (typeof boxes === "string") {
      problems.push({ file, message: boxes, fatal: true });
      continue;
    }
    const strays = annotations?.filter(({ image_id }) => !boxes.has(image_id)).length;
    if (strays) problems.push({ file, message: `${strays} annotations name no listed image.` });
    const isUnlabeled =
      !annotations || (annotations.length === 0 && /unlabel/i.test(basename(file)));
    const split = names.ofFile(file);
    const byPhoto = groupBy(
      images,
      ({ file_name }) => photos.find(file_name, file) ?? photoElsewhere(file_name, file),
    );
    for (const { file_name } of byPhoto.get(undefined) ?? []) {
      problems.push({ file, message: `${file_name} is missing, or in several folders at once.` });
    }
    for (const [photo, entries] of byPhoto) {
      if (photo === undefined) continue;
      if (new Set(entries.map(({ file_name }) => file_name)).size > 1) {
        const message = `${entries[0]!.file_name} and its namesakes lead to one photo. Restore the folders.`;
        problems.push({ file, message, fatal: true });
      }
      const earlier = splits.get(photo);
      if (!earlier || earlier === "train") splits.set(photo, split ?? "train");
      const own = entries.flatMap(({ id }) => boxes.get(id)!);
      // Where files overlap, as a whole set does with its splits, the fullest labels stand.
      if (isUnlabeled || own.length <= (labels.byPhoto.get(photo)?.boxes.length ?? -1)) continue;
      const frame = statedSize(entries[0]!.width, entries[0]!.height);
      labels.byPhoto.set(photo, { file, boxes: own, frame });
    }
  }
  return labels;
}

function annotationOf(
  { x1, y1, x2, y2, classId, crowd, score }: NamedPhoto["boxes"][number],
  id: number,
  imageId: number,
): object {
  return {
    id,
    image_id: imageId,
    category_id: classId + 1,
    bbox: [x1, y1, x2 - x1, y2 - y1].map((value) => rounded(value, 3)),
    area: rounded((x2 - x1) * (y2 - y1), 3),
    iscrowd: crowd ? 1 : 0,
    ...(score !== undefined && { score: rounded(score, 5) }),
  };
}

/** A COCO file in pieces, since that of a million photos is longer than a string can be. */
export function formatCoco(
  photos: Replayable<NamedPhoto>,
  classes: readonly string[],
): AsyncIterable<string> {
  const item = (id: number, value: object): string => (id > 1 ? "," : "") + JSON.stringify(value);
  return replayable(async function* () {
    yield '{"info":{},"images":[';
    let imageId = 0;
    for await (const { name, width, height } of photos) {
      yield item(++imageId, { id: imageId, file_name: name, width, height });
    }
    yield '],"annotations":[';
    let boxId = 0;
    imageId = 0;
    for await (const { boxes } of photos) {
      imageId++;
      yield boxes.map((box) => item(++boxId, annotationOf(box, boxId, imageId))).join("");
    }
    yield `],"categories":${JSON.stringify(classes.map((name, at) => ({ id: at + 1, name })))}}\n`;
  });
}
