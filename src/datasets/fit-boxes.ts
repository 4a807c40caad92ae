import { basename } from "node:path";
import { area, clipBox, iou, scaleBox } from "../boxes/box.js";
import { withoutRepeats } from "../boxes/nms.js";
import type { Photo, Problem, Truth } from "./dataset.js";
import type { PhotoLabels } from "./labels.js";

/** Rounding and counting from 1 put sound boxes this far past the edge. */
const SLACK_PIXELS = 1.01;
const DUPLICATE_IOU = 0.98;

function boxCount(count: number): string {
  return count === 1 ? "1 box" : `${count} boxes`;
}

/**
 * A photo's labels as sound boxes in its pixels, with every repair added to `problems`. Undefined
 * where nothing usable is left, since that says nothing of the photo being empty.
 */
export function fitBoxes(
  photo: Photo,
  { file, boxes, frame }: PhotoLabels,
  problems: Problem[],
): Truth[] | undefined {
  const { width, height } = photo;
  const report = (text: string, fatal?: true): void =>
    void problems.push({
      file,
      photo: photo.path,
      message: `${basename(photo.path)}: ${text}`,
      ...(fatal && { fatal }),
    });
  const stated = frame === "fractions" ? { width: 1, height: 1 } : (frame ?? photo);
  const [byX, byY] = [width / stated.width, height / stated.height];
  if (frame !== "fractions" && (byX !== 1 || byY !== 1)) {
    const sizes = `the labels give its size as ${stated.width}x${stated.height}, but upright it is ${width}x${height}.`;
    if (Math.abs(byX / byY - 1) > 0.01 && boxes.length > 0) {
      report(`${sizes} Correct the size, or label the photo as it is now.`, true);
      return undefined;
    }
    report(`${sizes} Its boxes are scaled to fit.`);
  }

  const solid = boxes.map((box) => scaleBox(box, byX, byY)).filter((box) => area(box) > 0);
  const overhanging = solid.filter(
    ({ x1, y1, x2, y2 }) => Math.max(-x1, -y1, x2 - width, y2 - height) > SLACK_PIXELS,
  );
  const inside = solid.map((box) => clipBox(box, photo)).filter((box) => area(box) > 0);
  const distinct = withoutRepeats(
    inside,
    (box, kept) =>
      box.classId === kept.classId && box.crowd === kept.crowd && iou(box, kept) > DUPLICATE_IOU,
  );
  const faults: [number, string][] = [
    [boxes.length - solid.length, "with no width or height (degenerate), left out."],
    [overhanging.length, "out of bounds, cut to the part inside the photo."],
    [inside.length - distinct.length, "drawn twice (duplicate), kept once."],
  ];
  for (const [count, fault] of faults) if (count > 0) report(`${boxCount(count)} ${fault}`);
  return distinct.length > 0 || boxes.length === 0 ? distinct : undefined;
}
