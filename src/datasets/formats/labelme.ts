import { z } from "zod";
import { type Box, distance } from "../../boxes/box.js";
import { InputError } from "../../files/errors.js";
import { checked, type DocumentFormat, hasKey, type Shape } from "../documents.js";
import { labelName, labelValue, statedSize } from "../labels.js";
import { ellipseBounds, isFiniteBox, polygonBounds } from "../outlines.js";

const shapeSchema = z.object({
  label: labelName,
  points: z.array(z.tuple([labelValue, labelValue])),
  // Files from before 2018 hold only polygons, and do not say so.
  shape_type: z.string().nullish(),
  group_id: z.union([z.number(), z.string()]).nullish(),
});
const schema = z.object({
  shapes: z.array(shapeSchema),
  imagePath: z.string().nullish(),
  imageWidth: z.unknown().optional(),
  imageHeight: z.unknown().optional(),
});

const WITHOUT_AREA = ["point", "points", "line", "linestrip"];

/** LabelMe's lists of labels begin with these two, which name no objects. */
export function isPseudoClass(name: string): boolean {
  return name === "__ignore__" || name === "_background_";
}

/** A circle is its centre and a point on its rim. Other shapes give their corners, in any order. */
function boundsOf({ points, shape_type: kind }: z.output<typeof shapeSchema>): Box {
  const [centre, rim] = points.map(([x, y]) => ({ x, y }));
  if (kind === "circle" && rim) {
    return ellipseBounds(centre!, distance(centre!, rim), distance(centre!, rim));
  }
  const box = polygonBounds(points.flat());
  // A mask's corners are its first and last pixels.
  return kind === "mask" ? { ...box, x2: box.x2 + 1, y2: box.y2 + 1 } : box;
}

function shapeOf(shape: z.output<typeof shapeSchema>, at: number): Shape[] {
  const { label: className, shape_type, group_id } = shape;
  const kind = shape_type ?? "polygon";
  if (isPseudoClass(className)) return [];
  if (WITHOUT_AREA.includes(kind)) return [{ className }];
  const box = boundsOf(shape);
  if (!isFiniteBox(box)) throw new InputError(`shapes[${at}] has no points. Draw it again.`);
  return [{ className, box, group: kind === "polygon" || kind === "mask" ? group_id : undefined }];
}

/** A JSON file for each photo, as LabelMe and its offshoots write it. */
export const labelMe: DocumentFormat = {
  name: "LabelMe",
  syntax: "json",
  isPerPhoto: true,
  read(content) {
    const marks = ["imagePath", "imageData", "imageWidth", "flags"];
    if (!hasKey(content, "shapes") || !marks.some((key) => key in content)) return undefined;
    const { shapes, imagePath, imageWidth, imageHeight } = checked(schema, content);
    const frame = statedSize(imageWidth, imageHeight);
    return { entries: [{ photoName: imagePath ?? "", shapes: shapes.flatMap(shapeOf), frame }] };
  },
};
