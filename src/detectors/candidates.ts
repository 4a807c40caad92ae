import { area, type Box, clipBox, type Detection, type Size } from "../boxes/box.js";
import { nonMaxSuppression } from "../boxes/nms.js";
import { noGrad } from "../tensor/autograd.js";
import { cat } from "../tensor/operators.generated.js";
import { floatTensor, indexTensor, type Tensor } from "../tensor/tensor.js";
import type { Candidates } from "./detector.js";

export const SUPPRESSION_IOU = 0.5;
/** Queries or proposals may have run out where this share of them score this much. */
const CROWDED = { share: 0.75, score: 0.3 };

export function boxTensor(boxes: readonly Box[], device: string): Tensor {
  return floatTensor(
    boxes.flatMap(({ x1, y1, x2, y2 }) => [x1, y1, x2, y2]),
    [boxes.length, 4],
    device,
  );
}

/** The box at `index` of a flat list of corners. */
export function boxAt(corners: ArrayLike<number>, index: number): Box {
  const at = 4 * index;
  return { x1: corners[at]!, y1: corners[at + 1]!, x2: corners[at + 2]!, y2: corners[at + 3]! };
}

/** Corners, [..., 4], from centres and sizes, [..., 2] each. */
export function cornersFrom(centers: Tensor, sizes: Tensor): Tensor {
  const half = sizes.mul(0.5);
  return cat([centers.sub(half), centers.add(half)], { dim: -1 });
}

export function clipped(boxes: Tensor, { width, height }: Size): Tensor {
  return boxes
    .clamp({ min: 0 })
    .minimum(floatTensor([width, height, width, height], [4], boxes.device));
}

/** The two halves of the last dimension: two corners, or a centre and a size. */
export function pairsOf(boxes: Tensor): [Tensor, Tensor] {
  return boxes.chunk(2, { dim: -1 }) as [Tensor, Tensor];
}

/** The given rows of a tensor whose leading dimensions count as one, in float32: [N, C]. */
export function rowsOf(values: Tensor, rows: Tensor): Tensor {
  return values
    .reshape([-1, values.size(-1)])
    .indexSelect(0, rows)
    .float();
}

/**
 * Each image's detections from `scores`, [B, N, classes]. `boxesOf` is asked only for those above
 * `minScore`, which it is given as indices into the flattened scores.
 */
export function detectionsAbove(
  minScore: number,
  scores: Tensor,
  size: Size,
  boxesOf: (hits: number[]) => Tensor,
): Detection[][] {
  const [images, count, classCount] = scores.shape as [number, number, number];
  const { hits, values, corners } = noGrad(() => {
    const all = scores.reshape([-1]);
    const above = all.gt(minScore).nonzero().reshape([-1]);
    const hits = Array.from(above.integers());
    return { hits, values: all.indexSelect(0, above).floats(), corners: boxesOf(hits).floats() };
  });
  const found = Array.from({ length: images }, (): Detection[] => []);
  hits.forEach((hit, at) => {
    const box = clipBox(
      { ...boxAt(corners, at), classId: hit % classCount, score: values[at]! },
      size,
    );
    if (area(box) > 0) found[Math.floor(hit / classCount / count)]!.push(box);
  });
  return found.map((boxes) => nonMaxSuppression(boxes, { iou: SUPPRESSION_IOU }));
}

export function decodeCandidates(
  { boxes, scores, size }: Candidates,
  minScore: number,
): Detection[][] {
  const classesPerBox = scores.size(2) / boxes.size(2);
  return detectionsAbove(minScore, scores, size, (hits) =>
    rowsOf(
      boxes,
      indexTensor(
        hits.map((hit) => Math.floor(hit / classesPerBox)),
        boxes.device,
      ),
    ),
  );
}

/** For each image, whether any run of `slots` in its scores, [B, N, classes], is nearly all objects. */
export function areCrowded(scores: Tensor, slots: number): boolean[] {
  const fullest = noGrad(() => {
    const isTaken = scores
      .amax({ dim: [2] })
      .gt(CROWDED.score)
      .float();
    return isTaken
      .reshape([scores.size(0), -1, slots])
      .sumOver([2])
      .amax({ dim: [1] })
      .floats();
  });
  return Array.from(fullest, (taken) => taken > CROWDED.share * slots);
}
