import { area, intersection, iou, type Detection } from "../boxes/box.js";
import { BoxGrid } from "../boxes/grid.js";
import type { Truth } from "../datasets/dataset.js";

export interface ScoredPhoto {
  truth: Truth[];
  detections: Detection[];
}

/** The overlap at which a detection has found an object, for everything but AP. */
export const FOUND_IOU = 0.5;

/** A detection that found nothing. */
export const UNMATCHED = -1;
/** A detection inside a crowd region, which is neither right nor wrong. */
export const IGNORED = -2;

function overlap(detection: Detection, truth: Truth): number {
  if (!truth.crowd) return iou(detection, truth);
  const shared = intersection(detection, truth);
  return shared > 0 ? shared / area(detection) : 0;
}

/**
 * COCO's greedy matching: each of `ranked`, in order, takes the free true box that it overlaps most.
 * Gives [limits, ranked] indices into `truth`, or UNMATCHED or IGNORED. `limits` are rising IoUs.
 */
export function matchDetections(
  ranked: readonly Detection[],
  truth: readonly Truth[],
  limits: readonly number[],
  { acrossClasses = false }: { acrossClasses?: boolean } = {},
): Int32Array {
  const matches = new Int32Array(limits.length * ranked.length).fill(UNMATCHED);
  const taken = new Uint8Array(limits.length * truth.length);
  const grid = BoxGrid.of(truth);
  ranked.forEach((detection, rank) => {
    const near = grid.filter(
      detection,
      (id) =>
        (acrossClasses || truth[id]!.classId === detection.classId) &&
        overlap(detection, truth[id]!) >= limits[0]!,
    );
    if (near.length === 0) return;
    const overlaps = near.map((id) => overlap(detection, truth[id]!));
    for (let level = 0; level < limits.length; level++) {
      let best = UNMATCHED;
      let bestOverlap = limits[level]!;
      for (let at = 0; at < near.length; at++) {
        const id = near[at]!;
        if (overlaps[at]! < bestOverlap || taken[level * truth.length + id]) continue;
        if (!truth[id]!.crowd) {
          best = id;
          bestOverlap = overlaps[at]!;
        } else if (best === UNMATCHED) best = IGNORED;
      }
      if (best >= 0) taken[level * truth.length + best] = 1;
      matches[level * ranked.length + rank] = best;
    }
  });
  return matches;
}

/** How many objects of each class there are. Crowd regions are none. */
export function countByClass(boxes: readonly Truth[], classCount: number): number[] {
  const counts = new Array<number>(classCount).fill(0);
  for (const { classId, crowd } of boxes) if (!crowd) counts[classId]!++;
  return counts;
}
