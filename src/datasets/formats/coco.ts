import { basename } from "node:path";
import { z } from "zod";
import type { Box } from "../../boxes/box.js";
import { InputError } from "../../files/errors.js";
import { rounded } from "../../lists/numbers.js";
import { type Replayable, replayable } from "../../lists/replayable.js";
import { checked, type DocumentFormat, hasKey, type Shape } from "../documents.js";
import { labelName, labelNumber, type NamedPhoto, statedSize } from "../labels.js";
import { isFiniteBox, polygonBounds } from "../outlines.js";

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
  categories: z.array(z.object({ id, name: labelName, supercategory: anything })).default([]),
});

type CocoFile = z.infer<typeof schema>;
type Annotation = NonNullable<CocoFile["annotations"]>[number];

/** Captions and predictions are COCO files too, but have no categories or no images. */
function isCoco(content: unknown): boolean {
  const annotations = hasKey(content, "annotations") && content.annotations;
  const hasClasses =
    hasKey(content, "categories") ||
    (Array.isArray(annotations) && annotations.some((own) => hasKey(own, "category_id")));
  return hasClasses && hasKey(content, "images");
}

/** Class names in the order of their ids, without the unused parent that Roboflow adds. */
function classesOf({ categories, annotations = [] }: CocoFile): string[] {
  const used = new Set(annotations.map(({ category_id }) => category_id));
  const parents = new Set(
    categories.flatMap(({ name, supercategory }) =>
      supercategory === name ? [] : [supercategory],
    ),
  );
  return categories
    .filter(
      ({ id, name, supercategory }) => used.has(id) || !parents.has(name) || supercategory === name,
    )
    .sort((a, b) => Number(a.id) - Number(b.id) || 0)
    .map(({ name }) => name);
}

function boxOf({ bbox, segmentation }: Annotation): Box {
  const [x = NaN, y = NaN, width = NaN, height = NaN] = (bbox ?? []).map(labelNumber);
  const outline = Array.isArray(segmentation) && !(width > 0) ? segmentation.flat() : [];
  return outline.length > 0
    ? polygonBounds(outline.map(labelNumber))
    : { x1: x, y1: y, x2: x + width, y2: y + height };
}

function shapesByImage({ categories, images, annotations = [] }: CocoFile): Map<string, Shape[]> {
  const names = new Map(categories.map(({ id, name }) => [id, name]));
  if (names.size < categories.length) throw new InputError("two categories have the same id.");
  const shapes = new Map(images.map(({ id }): [string, Shape[]] => [id, []]));
  if (shapes.size < images.length) throw new InputError("two images have the same id.");
  for (const [at, annotation] of annotations.entries()) {
    const className = names.get(annotation.category_id);
    if (className === undefined) {
      throw new InputError(
        `annotations[${at}]: category ${annotation.category_id} is unknown. Add it to the categories.`,
      );
    }
    const box = boxOf(annotation);
    if (!isFiniteBox(box)) {
      throw new InputError(`annotations[${at}] needs a bbox of four numbers or a polygon.`);
    }
    const crowd = annotation.iscrowd === true || labelNumber(annotation.iscrowd) === 1;
    shapes.get(annotation.image_id)?.push({ className, box, crowd });
  }
  return shapes;
}

export const coco: DocumentFormat = {
  name: "COCO",
  syntax: "json",
  isPerPhoto: false,
  read(content, file) {
    if (!isCoco(content)) return undefined;
    const parsed = checked(schema, content);
    const { images, annotations } = parsed;
    const shapes = shapesByImage(parsed);
    const strays = annotations?.filter(({ image_id }) => !shapes.has(image_id)).length;
    const isUnlabeled =
      !annotations || (annotations.length === 0 && /unlabel/i.test(basename(file)));
    return {
      classes: classesOf(parsed),
      entries: images.map(({ id, file_name, width, height }) => ({
        photoName: file_name,
        shapes: isUnlabeled ? undefined : shapes.get(id),
        frame: statedSize(width, height),
      })),
      warnings: strays ? [`${strays} annotations name no listed image.`] : [],
    };
  },
};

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
