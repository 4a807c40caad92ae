import { basename } from "node:path";
import { groupsOf } from "../lists/group.js";
import { classFinder, joinClasses, typedClasses } from "./class-names.js";
import type { Truth } from "./dataset.js";
import type { Shape } from "./documents.js";
import { isGarbled, NOT_UTF8 } from "./label-files.js";
import type { Labels } from "./labels.js";
import { polygonBounds } from "./outlines.js";
import type { Placement } from "./placement.js";

function boxesOf(shapes: Shape[], idOf: (name: string) => number): Truth[] {
  const objects = groupsOf(shapes, (shape) =>
    shape.group === undefined || shape.group === null
      ? shape
      : `${idOf(shape.className)} ${shape.group}`,
  );
  return objects.map((parts) => {
    const { className, crowd, box } = parts[0]!;
    const corners = parts.flatMap(({ box }) => [box!.x1, box!.y1, box!.x2, box!.y2]);
    const bounds = parts.length > 1 ? polygonBounds(corners) : box!;
    return { ...bounds, classId: idOf(className), ...(crowd && { crowd }) };
  });
}

/**
 * Turns named shapes into numbered boxes. The classes are those `declared`, in their order, and then
 * any others.
 */
export function labelsOfShapes(
  { byPhoto, splits, problems }: Placement,
  declared: readonly (readonly string[])[],
): Labels {
  const counts = new Map<string, number>();
  const firstFiles = new Map<string, string>();
  for (const { file, shapes = [] } of byPhoto.values()) {
    for (const { className, box } of shapes) {
      if (box) counts.set(className, (counts.get(className) ?? 0) + 1);
      firstFiles.getOrInsert(className, file);
    }
  }
  const classes = joinClasses([...declared, typedClasses(counts)]);
  const idOf = classFinder(classes);
  const declaredNames = new Set(declared.flat());
  for (const name of counts.keys()) {
    const [file, taken] = [firstFiles.get(name)!, classes[idOf(name)]];
    if (isGarbled(name)) problems.push({ file, message: NOT_UTF8, fatal: true });
    else if (taken !== name && !declaredNames.has(name)) {
      problems.push({ file, message: `the class "${name}" is taken to mean "${taken}".` });
    }
  }

  const labels: Labels = { classes, byPhoto: new Map(), splits, problems };
  for (const [photo, { file, shapes = [], frame }] of byPhoto) {
    const solid = shapes.filter(({ box }) => box);
    if (solid.length < shapes.length) {
      const message = `${basename(photo)}: points and lines give no box, so ${shapes.length - solid.length} are left out.`;
      problems.push({ file, photo, message });
      // A photo that is marked only with points is not empty.
      if (solid.length === 0) continue;
    }
    labels.byPhoto.set(photo, { file, boxes: boxesOf(solid, idOf), frame });
  }
  return labels;
}
