import { byFallingScore, type Detection, iou, shareInside } from "../boxes/box.js";
import { withoutRepeats } from "../boxes/nms.js";

/** Boxes of different classes that overlap by more than this show one object. */
const SAME_OBJECT_IOU = 0.5;
/** So do a box and one that takes up a good part of it, as a bare seed does of its seedling. */
const PART = { iou: 0.3, inside: 0.9 };

function showOneObject(a: Detection, b: Detection): boolean {
  const overlap = iou(a, b);
  const isPart = overlap > PART.iou && Math.max(shareInside(a, b), shareInside(b, a)) > PART.inside;
  return isPart || overlap > SAME_OBJECT_IOU;
}

/** The scores from which detections count. */
export interface Thresholds {
  /** By class. */
  thresholds: readonly number[];
  /** By class and band of size, in their place. */
  sizeThresholds?: readonly (readonly number[])[];
}

export function lowestThreshold({ thresholds, sizeThresholds = [] }: Thresholds): number {
  return Math.min(...thresholds, ...sizeThresholds.flat());
}

/**
 * The detections that count as objects, best first: those that reach their class's threshold, with
 * an object that was found under several classes left to the one that scores highest.
 */
export function countedDetections<T extends Detection>(
  detections: readonly T[],
  { thresholds, sizeThresholds }: Thresholds,
): T[] {
  const passes = ({ score, classId, sizeBand = -1 }: T): boolean =>
    score >= (sizeThresholds?.[classId]![sizeBand] ?? thresholds[classId]!);
  return withoutRepeats(
    byFallingScore(detections.filter(passes)),
    (box, kept) => box.classId !== kept.classId && showOneObject(box, kept),
  );
}
