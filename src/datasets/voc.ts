import { basename, dirname, extname, join } from "node:path";
import { XMLBuilder, XMLParser, XMLValidator } from "fast-xml-parser";
import { messageOf } from "../files/errors.js";
import { isPhotoPath, naturalOrder } from "../photos/find.js";
import type { Problem, Truth } from "./dataset.js";
import { rounded } from "../lists/numbers.js";
import {
  isFiniteBox,
  labelNumber,
  orphanProblem,
  polygonBounds,
  readLabelText,
  statedSize,
  type Labels,
  type NamedPhoto,
} from "./labels.js";
import { pathParts } from "./layout.js";
import type { PhotoIndex } from "./photo-index.js";

type Fields = Record<string, unknown>;

interface VocObject {
  name?: unknown;
  bndbox?: Fields;
  polygon?: Fields;
  iscrowd?: unknown;
}

interface Annotation {
  filename?: unknown;
  size?: Fields;
  object?: VocObject[];
}

const parser = new XMLParser({
  parseTagValue: false,
  htmlEntities: true,
  isArray: (name) => name === "object" || name === "pt",
});
const builder = new XMLBuilder({ format: true });

/** Gives what is wrong with a broken annotation, and undefined for XML of another kind. */
function parseAnnotation(file: string, hasPhoto: boolean): Annotation | string | undefined {
  const text = readLabelText(file).trimStart();
  const isOtherKind = /<[a-z]/i.test(text) || !hasPhoto;
  if (!/<annotation[\s>/]/.test(text) && isOtherKind) return undefined;
  const verdict = XMLValidator.validate(text);
  if (verdict !== true) return `line ${verdict.err.line}: ${verdict.err.msg.slice(0, 100)}`;
  try {
    const { annotation } = parser.parse(text) as { annotation?: Annotation | "" };
    return annotation === "" ? {} : annotation;
  } catch (error) {
    return messageOf(error);
  }
}

function boxOf({ bndbox, polygon, iscrowd }: VocObject, classId: number): Truth {
  if (!bndbox && polygon) {
    // Either <pt><x/><y/></pt> for each corner, or <x1/><y1/><x2/> and so on.
    const corners = (polygon.pt as Fields[] | undefined)?.flatMap(({ x, y }) => [x, y]);
    return polygonBounds((corners ?? Object.values(polygon)).map(labelNumber), classId);
  }
  const side = (name: string): number => labelNumber(bndbox?.[name]);
  const box = { x1: side("xmin"), y1: side("ymin"), x2: side("xmax"), y2: side("ymax"), classId };
  return iscrowd === "1" ? { ...box, crowd: true } : box;
}

function nameOf({ name }: VocObject): string {
  return typeof name === "string" ? name : "";
}

/** Reads the Pascal VOC files among `files`. Classes that `listed` lacks follow it, sorted. */
export function readVoc(
  files: readonly string[],
  photos: PhotoIndex,
  listed: readonly string[],
): Labels {
  const problems: Problem[] = [];
  const annotations = new Map<string, Annotation>();
  const stemOf = (file: string): string => file.slice(0, -".xml".length);
  for (const file of files.filter((path) => /\.xml$/i.test(path))) {
    const annotation = parseAnnotation(file, photos.at(stemOf(file)) !== undefined);
    if (typeof annotation === "object") annotations.set(file, annotation);
    if (typeof annotation !== "string") continue;
    const message = `this is not valid XML in UTF-8 (${annotation}). Save the labels again.`;
    problems.push({ file, message, fatal: true });
  }
  const statedName = ({ filename }: Annotation): string =>
    typeof filename === "string" && isPhotoPath(filename) ? pathParts(filename).at(-1)! : "";
  const pairs = photos.pair(
    new Map(
      Array.from(annotations, ([file, annotation]) => {
        const extension = isPhotoPath(stemOf(file)) ? "" : extname(statedName(annotation));
        return [file, stemOf(file) + extension];
      }),
    ),
  );
  // Photos are often renamed along with their labels, so <filename> is only the second clue.
  const claimed = new Set(pairs.values());
  const used = new Set([...annotations.values()].flatMap(({ object = [] }) => object.map(nameOf)));
  const classes = [...new Set([...listed, ...[...used].filter(Boolean).sort(naturalOrder)])];
  const ids = new Map(classes.map((name, id) => [name, id]));
  const labels: Labels = { classes, byPhoto: new Map(), problems };
  for (const [file, annotation] of annotations) {
    const stated = statedName(annotation) && photos.at(join(dirname(file), statedName(annotation)));
    const photo = pairs.get(file) ?? (stated && !claimed.has(stated) ? stated : undefined);
    if (!photo) {
      problems.push(orphanProblem(file));
      continue;
    }
    claimed.add(photo);
    const boxes = (annotation.object ?? []).map((own) => boxOf(own, ids.get(nameOf(own)) ?? -1));
    const broken = boxes.findIndex((box) => box.classId < 0 || !isFiniteBox(box));
    if (broken >= 0) {
      const message = `object ${broken + 1} needs a name and numbers for xmin, ymin, xmax and ymax.`;
      problems.push({ file, message, fatal: true });
      continue;
    }
    const frame = statedSize(annotation.size?.width, annotation.size?.height);
    labels.byPhoto.set(photo, { file, boxes, frame });
  }
  return labels;
}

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
  return builder.build({ annotation: { filename: basename(photo.name), size, object } });
}
