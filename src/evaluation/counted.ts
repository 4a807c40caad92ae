import { byFallingScore, iou, type Detection } from "../boxes/box.js";
import { withoutRepeats } from "../boxes/nms.js";

/** Boxes of different classes that overlap by more than this show one object. */
const SAME_OBJECT_IOU = 0.5;

/**
 * The detections that count as objects, best first: those that reach their class's threshold, with
 * an object that was found under several classes left to the one that scores highest.
 */
export function countedDetections<T extends Detection>(
  detections: readonly T[],
  thresholds: readonly number[],
): T[] {
  return withoutRepeats(
    byFallingScore(detections.filter(({ score, classId }) => score >= thresholds[classId]!)),
    (box, kept) => box.classId !== kept.classId && iou(box, kept) > SAME_OBJECT_IOU,
  );
}
