// Soft Teacher's two questions to its teacher. A second stage answers them for any region. A dense
// detector has an answer ready at every location.
import { type Box, iou, type LabeledBox } from "../boxes/box.js";
import { boxAt } from "../detectors/candidates.js";
import type { Detector } from "../detectors/detector.js";
import { chunksOf } from "../lists/group.js";
import { mean } from "../lists/numbers.js";
import type { Random } from "../random/random.js";

const JITTER = { copies: 10, scale: 0.06 };
const SIDES = ["x1", "y1", "x2", "y2"] as const;

function lengthAlong(box: Box, side: (typeof SIDES)[number]): number {
  return side.startsWith("x") ? box.x2 - box.x1 : box.y2 - box.y1;
}

function jittered(box: LabeledBox, random: Random): LabeledBox {
  const moved = { ...box };
  for (const side of SIDES) moved[side] += random.normal(0, JITTER.scale * lengthAlong(box, side));
  return moved;
}

/** For each region, the nearest box among the locations that score over `leastScore`. */
function refineByLocations(
  teacher: Detector,
  output: unknown,
  regions: LabeledBox[][],
  leastScore: number,
): Box[][] {
  const { boxes, scores } = teacher.candidates(output);
  const [corners, best] = [boxes.floats(), scores.amax({ dim: [2] }).floats()];
  const count = scores.size(1);
  return regions.map((own, image) => {
    const guesses: Box[] = [];
    for (let at = image * count; at < (image + 1) * count; at++) {
      if (best[at]! > leastScore) guesses.push(boxAt(corners, at));
    }
    return own.map((region) =>
      guesses.reduce((a, b) => (iou(b, region) > iou(a, region) ? b : a), guesses[0] ?? region),
    );
  });
}

/**
 * Box jittering: the teacher refines disturbed copies of each box. The spread is the mean standard
 * deviation of their sides, as a share of the box's size.
 */
export function spreadsOf(
  teacher: Detector,
  output: unknown,
  boxes: LabeledBox[][],
  { leastScore, random }: { leastScore: number; random: Random },
): number[][] {
  const copies = boxes.map((own) =>
    own.flatMap((box) => Array.from({ length: JITTER.copies }, () => jittered(box, random))),
  );
  const refined =
    teacher.regions?.(output).refine(copies) ??
    refineByLocations(teacher, output, copies, leastScore);
  return refined.map((own, image) =>
    chunksOf(own, JITTER.copies).map((alike, at) =>
      mean(
        SIDES.map((side) => {
          const middle = mean(alike.map((box) => box[side]));
          const variance = mean(alike.map((box) => (box[side] - middle) ** 2));
          return Math.sqrt(variance) / lengthAlong(boxes[image]![at]!, side);
        }),
      ),
    ),
  );
}

/** The probability of background: in each of the student's `sampled` regions, or at each location. */
export function backgroundOf(
  teacher: Detector,
  output: unknown,
  sampled: Box[][] | undefined,
): ArrayLike<number>[] {
  if (sampled) return teacher.regions!(output).background(sampled);
  const best = teacher.dense!(output).logits.amax({ dim: [2] });
  return chunksOf(Array.from(best.neg().sigmoid().floats()), best.size(1));
}
