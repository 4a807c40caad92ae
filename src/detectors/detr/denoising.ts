// Contrastive denoising (Zhang et al. 2023): extra queries start from jolted true boxes. Those
// jolted a little must find their object, and those jolted more must answer "nothing".
import { clipBox, type LabeledBox } from "../../boxes/box.js";
import type { Random } from "../../random/random.js";
import { indexTensor, type Tensor } from "../../tensor/tensor.js";
import { repeated } from "../blocks/conv-block.js";
import type { Target } from "../detector.js";
import { centerAndSize, type Match } from "./set-loss.js";

const WRONG_CLASS_CHANCE = 0.25;

export interface NoisyQueries {
  /** For each image. They come in groups of `groupSize`: positives, then negatives. */
  count: number;
  groupSize: number;
  /** One for each query of each image; `classCount` marks a query that only pads. */
  classIds: number[];
  /** Four for each: centre and size. */
  boxes: number[];
  matches: Match[];
}

function jolted(box: LabeledBox, least: number, random: Random): number[] {
  const moved = (edge: number, side: number): number =>
    edge + ((random.chance(0.5) ? 1 : -1) * random.uniform(least, least + 1) * side) / 2;
  const [width, height] = [box.x2 - box.x1, box.y2 - box.y1];
  const corners = {
    x1: moved(box.x1, width),
    y1: moved(box.y1, height),
    x2: moved(box.x2, width),
    y2: moved(box.y2, height),
  };
  return centerAndSize(clipBox(corners, { width: 1, height: 1 }));
}

/** About `positives` positives for each image. Undefined where no image has an object. */
export function noisyQueries(
  targets: readonly Target[],
  positives: number,
  classCount: number,
  random: Random,
): NoisyQueries | undefined {
  const most = Math.max(...targets.map(({ boxes }) => boxes.length));
  if (most === 0) return undefined;
  const groupSize = 2 * most;
  const noisy: NoisyQueries = {
    count: groupSize * Math.max(1, Math.floor(positives / most)),
    groupSize,
    classIds: [],
    boxes: [],
    matches: [],
  };
  targets.forEach(({ boxes }, image) => {
    for (let query = 0; query < noisy.count; query++) {
      const [box, isPositive] = [boxes[query % most], query % groupSize < most];
      const classId =
        box && (random.chance(WRONG_CLASS_CHANCE) ? random.integer(classCount) : box.classId);
      noisy.classIds.push(classId ?? classCount);
      noisy.boxes.push(...(box ? jolted(box, isPositive ? 0 : 1, random) : [0, 0, 0, 0]));
      if (box && isPositive) noisy.matches.push({ image, query, box });
    }
  });
  return noisy;
}

/** True where a row may see a column, with the noisy queries first. Only its own group sees one. */
export function visibility(
  { count, groupSize }: NoisyQueries,
  ordinary: number,
  device: string,
): Tensor {
  const groupOf = (query: number): number => (query < count ? Math.floor(query / groupSize) : -1);
  const groups = indexTensor(repeated(count + ordinary, groupOf), device);
  return groups.unsqueeze(1).eq(groups).maximum(groups.eq(-1));
}
