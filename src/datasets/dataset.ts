import type { LabeledBox, Size } from "../boxes/box.js";

/** A photo on disk, with its size once turned upright by its EXIF orientation. */
export interface Photo extends Size {
  /** Absolute. */
  path: string;
  /** Absent where the photo is unlabelled; empty where it is labelled as holding no objects. */
  boxes?: Truth[];
}

export interface Truth extends LabeledBox {
  /** COCO's `iscrowd`: a region of many objects, which is neither taught nor scored. */
  crowd?: boolean;
}

export type LabeledPhoto = Photo & { boxes: Truth[] };

export interface Problem {
  file: string;
  /** The photo that a fault in a label file concerns. */
  photo?: string;
  message: string;
  /** The labels cannot be trusted until this is fixed, so only `check` goes on past it. */
  fatal?: boolean;
}

export interface Dataset {
  classes: string[];
  /** Every photo that is in no validation or test split, labelled or not. */
  train: Photo[];
  val: Photo[];
  test: Photo[];
  problems: Problem[];
}

export function isLabeled(photo: Photo): photo is LabeledPhoto {
  return photo.boxes !== undefined;
}

export const SPLITS = ["train", "val", "test"] as const;
export type Split = (typeof SPLITS)[number];

export const LABEL_FORMATS = ["yolo", "coco", "voc"] as const;
export type LabelFormat = (typeof LABEL_FORMATS)[number];

export function allPhotos(dataset: Dataset): Photo[] {
  return SPLITS.flatMap((split) => dataset[split]);
}
