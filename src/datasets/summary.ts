import { allPhotos, isLabeled, type Dataset, type Split } from "./dataset.js";

export interface DatasetSummary {
  /** Readable photos in all splits. */
  photos: number;
  /** Photos with labels, the empty ones included. */
  labeled: number;
  unlabeled: number;
  /** Photos labelled as holding no objects. */
  empty: number;
  boxes: number;
  /** Boxes by class name. */
  classes: Record<string, number>;
  /** Photos by split. */
  splits: Record<Split, number>;
}

export function summarize(dataset: Dataset): DatasetSummary {
  const photos = allPhotos(dataset);
  const labeled = photos.filter(isLabeled);
  const boxes = labeled.flatMap((photo) => photo.boxes);
  const counts = dataset.classes.map(() => 0);
  for (const { classId } of boxes) counts[classId]!++;
  return {
    photos: photos.length,
    labeled: labeled.length,
    unlabeled: photos.length - labeled.length,
    empty: labeled.filter((photo) => photo.boxes.length === 0).length,
    boxes: boxes.length,
    classes: Object.fromEntries(dataset.classes.map((name, id) => [name, counts[id]!])),
    splits: { train: dataset.train.length, val: dataset.val.length, test: dataset.test.length },
  };
}
