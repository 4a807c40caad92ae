import { basename, dirname } from "node:path";
import { isClassList, listFor, type ClassList } from "../class-list.js";
import type { Truth } from "../dataset.js";
import { rounded } from "../../lists/numbers.js";
import { classFinder, joinClasses } from "../class-names.js";
import { isGarbled, linesOf, NOT_UTF8, readLines, readStart } from "../label-files.js";
import { labelNumber, orphanProblem, type Labels, type NamedPhoto } from "../labels.js";
import { polygonBounds } from "../outlines.js";
import { isLabelFolder, pathParts } from "../layout.js";
import type { PhotoIndex } from "../photo-index.js";

/** Without a list of names, a higher class number is taken for a mistake. */
const MAX_UNNAMED_CLASSES = 1000;
/** Coordinates above this are pixels, not a box that overhangs the photo. */
const MAX_FRACTION = 2;

/** Gives a box in fractions of the photo, or else what is wrong with the line. */
function parseLine(line: string, hasKeypoints: boolean): Truth | string {
  if (isGarbled(line)) return NOT_UTF8;
  const fields = line.split(/[\s;]/.test(line) ? /,?[\s;]+/ : ",").filter(Boolean);
  const [classId = NaN, ...values] = fields.map(labelNumber);
  const isPolygon = !hasKeypoints && values.length >= 6;
  // A fifth value is a score or a track's number.
  const isComplete = isPolygon ? values.length % 2 === 0 : values.length >= 4;
  if (!Number.isInteger(classId) || classId < 0 || !isComplete || !values.every(Number.isFinite)) {
    return `"${line.slice(0, 60)}" is not a class number followed by x, y, width and height. Correct it.`;
  }
  if ((isPolygon ? values : values.slice(0, 4)).some((value) => value > MAX_FRACTION)) {
    return "the coordinates look like pixels. Divide them by the photo's width and height.";
  }
  if (isPolygon) return { ...polygonBounds(values), classId };
  const [x, y, width, height] = values as [number, number, number, number];
  return { x1: x - width / 2, y1: y - height / 2, x2: x + width / 2, y2: y + height / 2, classId };
}

function unknownClass(classId: number, list: ClassList | undefined): string | undefined {
  if (classId < (list?.names.length ?? MAX_UNNAMED_CLASSES)) return undefined;
  const known = list ? `${basename(list.file)} lists 0-${list.names.length - 1}` : "none is named";
  return `class ${classId} is unknown; ${known}. Add the class or correct this line.`;
}

function holdsBoxes(file: string): boolean {
  const first = linesOf(readStart(file)).find(Boolean);
  if (first === undefined) return pathParts(dirname(file)).slice(-2).some(isLabelFolder);
  return typeof parseLine(first, false) !== "string";
}

/** Reads the YOLO label files among `files`. Each folder may number its classes in its own list. */
export function readYolo(
  files: readonly string[],
  photos: PhotoIndex,
  lists: readonly ClassList[],
  hasKeypoints: boolean,
): Labels {
  const texts = files.filter((file) => /\.txt$/i.test(file) && !isClassList(file));
  const pairs = photos.pair(new Map(texts.map((file) => [file, file.slice(0, -".txt".length)])));
  const classes = joinClasses(lists.map(({ names }) => names));
  const idOf = classFinder(classes);
  const labels: Labels = { classes, byPhoto: new Map(), problems: [] };
  for (const file of texts) {
    const photo = pairs.get(file);
    if (!photo) {
      if (holdsBoxes(file)) labels.problems.push(orphanProblem(file));
      continue;
    }
    const list = listFor(file, lists);
    const boxes: Truth[] = [];
    for (const [at, line] of readLines(file).entries()) {
      if (line === "" || line.startsWith("#")) continue;
      const box = parseLine(line, hasKeypoints);
      const fault = typeof box === "string" ? box : unknownClass(box.classId, list);
      if (typeof box === "string" || fault) {
        labels.problems.push({ file, message: `line ${at + 1}: ${fault}`, fatal: true });
        break;
      }
      while (!list && classes.length <= box.classId) classes.push(`class ${classes.length}`);
      boxes.push(list ? { ...box, classId: idOf(list.names[box.classId]!) } : box);
    }
    labels.byPhoto.set(photo, { file, boxes, frame: "fractions" });
  }
  return labels;
}

export function formatYolo({ boxes, width, height }: NamedPhoto): string {
  return boxes
    .map(({ classId, x1, y1, x2, y2 }) => {
      const centre = [(x1 + x2) / 2 / width, (y1 + y2) / 2 / height];
      const values = [...centre, (x2 - x1) / width, (y2 - y1) / height];
      return `${classId} ${values.map((value) => rounded(value, 7)).join(" ")}\n`;
    })
    .join("");
}
