// Dense Teacher's pseudo-labels: the teacher's own outputs at its best locations, and their loss.
import { boxAt, boxTensor, rowsOf } from "../detectors/candidates.js";
import type { Box } from "../boxes/box.js";
import type { DenseOutputs, Losses } from "../detectors/detector.js";
import { generalizedIou, shortfall } from "../detectors/losses/boxes.js";
import { crossEntropy, targetsAt } from "../detectors/losses/classes.js";
import { sumOf } from "../lists/numbers.js";
import { floatTensor, indexTensor, type Tensor } from "../tensor/tensor.js";

const CLASS_GAIN = 4;

export interface DenseLabel {
  /** Within its image. */
  location: number;
  /** By class. */
  scores: number[];
  box: Box;
  /** From 0 to 1, where the detector rates its boxes. */
  quality?: number;
}

/** The `count` locations of a whole batch whose best class scores highest, by image. */
export function bestLocations(
  { logits, boxes, qualityLogits }: DenseOutputs,
  count: number,
): DenseLabel[][] {
  const [images, locations, classCount] = logits.shape as [number, number, number];
  const best = logits.amax({ dim: [2] }).reshape([-1]);
  const [, rows] = best.topk(Math.min(count, best.count));
  const scores = rowsOf(logits, rows).sigmoid().floats();
  const corners = rowsOf(boxes, rows).floats();
  const qualities = qualityLogits && rowsOf(qualityLogits, rows).sigmoid().floats();
  const labels = Array.from({ length: images }, (): DenseLabel[] => []);
  rows.integers().forEach((row, at) => {
    labels[Math.floor(row / locations)]!.push({
      location: row % locations,
      scores: Array.from(scores.subarray(at * classCount, (at + 1) * classCount)),
      box: boxAt(corners, at),
      quality: qualities?.[at],
    });
  });
  return labels;
}

/**
 * Quality focal loss (Li et al. 2020) against the labels' scores, and against 0 elsewhere; GIoU and
 * the quality's cross-entropy at the labels alone. `labels` are of the last images of `outputs`.
 */
export function denseLosses(outputs: DenseOutputs, labels: DenseLabel[][]): Losses {
  const { device } = outputs.logits;
  const [images, locations, classCount] = outputs.logits.shape as [number, number, number];
  const own = (values: Tensor): Tensor => values.narrow(0, images - labels.length, labels.length);
  const all = labels.flat();
  const rows = labels.flatMap((some, image) =>
    some.map(({ location }) => image * locations + location),
  );
  const values = (numbers: number[]): Tensor => floatTensor(numbers, [numbers.length], device);
  const rowIds = indexTensor(rows, device);
  const meanOf = (losses: Tensor): Tensor => losses.sum().div(Math.max(1, all.length));

  const logits = own(outputs.logits);
  const ids = rows.flatMap((row, at) => all[at]!.scores.map((_, id) => row * classCount + id));
  const targets = targetsAt(logits, ids, values(all.flatMap(({ scores }) => scores)));
  const focal = crossEntropy(logits, targets).mul(logits.sigmoid().sub(targets).square());
  // A teacher that sees nothing would otherwise divide by nearly 0.
  const objectMass = Math.max(
    1,
    sumOf(all, ({ scores }) => Math.max(...scores)),
  );
  const taught = boxTensor(
    all.map(({ box }) => box),
    device,
  );
  const qualities = outputs.qualityLogits && rowsOf(own(outputs.qualityLogits), rowIds);
  return {
    class: focal.sum().mul(CLASS_GAIN / objectMass),
    box: meanOf(shortfall(generalizedIou(rowsOf(own(outputs.boxes), rowIds), taught))),
    ...(qualities && {
      quality: meanOf(
        crossEntropy(qualities.reshape([-1]), values(all.map(({ quality }) => quality!))),
      ),
    }),
  };
}
