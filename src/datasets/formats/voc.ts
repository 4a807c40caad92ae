import { basename } from "node:path";
import type { Box } from "../../boxes/box.js";
import { InputError } from "../../files/errors.js";
import { formatXml } from "../../files/xml.js";
import { rounded } from "../../lists/numbers.js";
import { type DocumentFormat, hasKey, type Shape } from "../documents.js";
import { labelNumber, type NamedPhoto, statedSize, tidyName } from "../labels.js";
import { isFiniteBox, polygonBounds } from "../outlines.js";

type Fields = Record<string, unknown>;

/** With the fields of LabelMe's web tool, whose files are built alike. */
interface VocObject {
  name?: unknown;
  bndbox?: Fields;
  polygon?: Fields & { pt?: Fields | Fields[] };
  iscrowd?: unknown;
  deleted?: unknown;
}

interface Annotation {
  filename?: unknown;
  size?: Fields;
  imagesize?: Fields;
  object?: VocObject | VocObject[];
}

function boxOf({ bndbox, polygon }: VocObject): Box {
  if (!bndbox && polygon) {
    // Either <pt><x/><y/></pt> for each corner, or <x1/><y1/><x2/> and so on.
    const corners = polygon.pt && [polygon.pt].flat().flatMap(({ x, y }) => [x, y]);
    return polygonBounds((corners || Object.values(polygon)).map(labelNumber));
  }
  const side = (name: string): number => labelNumber(bndbox?.[name]);
  return { x1: side("xmin"), y1: side("ymin"), x2: side("xmax"), y2: side("ymax") };
}

function shapeOf(object: VocObject, at: number): Shape[] {
  if (object.deleted === "1") return [];
  const [className, box] = [object.name, boxOf(object)];
  if (typeof className === "string" && className !== "" && isFiniteBox(box)) {
    return [{ className: tidyName(className), box, crowd: object.iscrowd === "1" }];
  }
  throw new InputError(`object ${at + 1} needs a name and numbers for xmin, ymin, xmax and ymax.`);
}

export const voc: DocumentFormat = {
  name: "Pascal VOC",
  syntax: "xml",
  isPerPhoto: true,
  read(content) {
    if (!hasKey(content, "annotation")) return undefined;
    if (Array.isArray(content.annotation)) {
      throw new InputError("it holds several <annotation> elements. Give each photo its own file.");
    }
    const { filename, size, imagesize, object = [] } = content.annotation as Annotation;
    const entry = {
      photoName: typeof filename === "string" ? filename : "",
      shapes: [object].flat().flatMap(shapeOf),
      frame: statedSize(size?.width ?? imagesize?.ncols, size?.height ?? imagesize?.nrows),
    };
    return { entries: [entry] };
  },
};

export function formatVoc(photo: NamedPhoto, classes: readonly string[]): string {
  const object = photo.boxes.map(({ classId, crowd, x1, y1, x2, y2 }) => ({
    name: classes[classId],
    pose: "Unspecified",
    truncated: 0,
    difficult: crowd ? 1 : 0,
    ...(crowd && { iscrowd: 1 }),
    bndbox: {
      xmin: rounded(x1, 3),
      ymin: rounded(y1, 3),
      xmax: rounded(x2, 3),
      ymax: rounded(y2, 3),
    },
  }));
  const size = { width: photo.width, height: photo.height, depth: 3 };
  return formatXml({ annotation: { filename: basename(photo.name), size, object } });
}
