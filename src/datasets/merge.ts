import { InputError } from "../files/errors.js";
import { classFinder, joinClasses } from "./class-names.js";
import type { Dataset, Photo } from "./dataset.js";

export function findClass(classes: readonly string[], name: string): number {
  return classFinder(classes)(name);
}

/** Renumbers boxes from one list of class names to another. A class in use must be in both. */
export function withClasses<T extends Photo>(
  photos: readonly T[],
  from: readonly string[],
  to: readonly string[],
): T[] {
  const ids = from.map(classFinder(to));
  return photos.map((photo) => {
    const boxes = photo.boxes?.map((box) => {
      const classId = ids[box.classId]!;
      if (classId >= 0) return { ...box, classId };
      throw new InputError(
        `${photo.path}: class "${from[box.classId]}" is not among ${to.join(", ")}. ` +
          "Rename the class in the labels.",
      );
    });
    return boxes ? { ...photo, boxes } : photo;
  });
}

/**
 * Joins data sets, matching classes by name. A photo that several hold is kept once, labelled if
 * any of them labels it, and out of training if any of them holds it out.
 */
export function mergeDatasets(sets: readonly Dataset[]): Dataset {
  const classes = joinClasses(sets.map((set) => set.classes));
  const placed = new Map<string, { split: "train" | "val" | "test"; photo: Photo }>();
  for (const split of ["val", "test", "train"] as const) {
    for (const photo of sets.flatMap((set) => withClasses(set[split], set.classes, classes))) {
      const earlier = placed.get(photo.path);
      if (!earlier?.photo.boxes) placed.set(photo.path, { split: earlier?.split ?? split, photo });
    }
  }
  const merged: Dataset = { classes, train: [], val: [], test: [], problems: [] };
  for (const { split, photo } of placed.values()) merged[split].push(photo);
  return { ...merged, problems: sets.flatMap(({ problems }) => problems) };
}
