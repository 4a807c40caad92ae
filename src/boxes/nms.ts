import { byFallingScore, iou, type Box, type Detection } from "./box.js";
import { BoxGrid } from "./grid.js";

/** Keeps each box, in order, unless it `repeats` one already kept. Repeats must overlap. */
export function withoutRepeats<T extends Box>(
  boxes: readonly T[],
  repeats: (box: T, kept: T) => boolean,
): T[] {
  const kept: T[] = [];
  const grid = new BoxGrid(boxes);
  for (const box of boxes) {
    if (grid.some(box, (id) => repeats(box, kept[id]!))) continue;
    grid.add(kept.length, box);
    kept.push(box);
  }
  return kept;
}

/** Drops every detection that overlaps a better, kept one by more than `iou`. Best first. */
export function nonMaxSuppression<T extends Detection>(
  detections: readonly T[],
  { iou: limit, acrossClasses = false }: { iou: number; acrossClasses?: boolean },
): T[] {
  return withoutRepeats(
    byFallingScore(detections),
    (box, kept) => (acrossClasses || box.classId === kept.classId) && iou(box, kept) > limit,
  );
}
