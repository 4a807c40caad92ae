// The region proposal network of Faster R-CNN.
import type { Box } from "../../boxes/box.js";
import { nonMaxSuppression } from "../../boxes/nms.js";
import { Conv2d } from "../../nn/conv.js";
import { Module } from "../../nn/module.js";
import { primitive } from "../../tensor/bridge.js";
import { cat, stack } from "../../tensor/operators.generated.js";
import { scope } from "../../tensor/scope.js";
import { floatTensor, indexTensor, type Tensor } from "../../tensor/tensor.js";
import { repeated } from "../blocks/conv-block.js";
import { boxAt, boxTensor, clipped, pairsOf, rowsOf } from "../candidates.js";
import { CellGrid, listCells, shapesOf } from "../cells.js";
import type { FeatureMap, Losses, Target } from "../detector.js";
import { engineRandom } from "../engine-random.js";
import type { NwdSettings } from "../losses/boxes.js";
import { crossEntropy } from "../losses/classes.js";
import { applyDeltas, deltaLoss } from "./deltas.js";
import { drawSamples } from "./sampling.js";

/** Height over width. An anchor's side is 8 strides: 32 to 512 px. */
const ASPECTS = [0.5, 1, 2];
const ANCHOR_STRIDES = 8;
const GAINS = { shift: 1, growth: 1 };
const MATCHING = { positiveIou: 0.7, negativeIou: 0.3, keepsBest: true, positiveShare: 0.5 };
const SUPPRESSION_IOU = 0.7;
const LEAST_SIDE = 1e-3;

export interface AnchorOutput {
  /** [B, anchors] and [B, anchors, 4] */
  logits: Tensor;
  deltas: Tensor;
  grid: CellGrid;
}

function anchorsOf(grid: CellGrid): Box[] {
  return grid.all().flatMap((cell) => {
    const { x, y, stride } = grid.at(cell);
    return ASPECTS.map((aspect) => {
      const half = (ANCHOR_STRIDES * stride) / 2;
      const [across, down] = [
        Math.round(half / Math.sqrt(aspect)),
        Math.round(half * Math.sqrt(aspect)),
      ];
      return { x1: x - across, y1: y - down, x2: x + across, y2: y + down };
    });
  });
}

/** The indices of at most `limit` boxes that survive suppression and score over 0, padded with -1. */
function survivors(boxes: Tensor, scores: Tensor, limit: number): Tensor {
  return primitive("plumule::nms", [boxes, scores, SUPPRESSION_IOU, limit], () => {
    const corners = boxes.floats();
    const all = Array.from(scores.floats(), (score, index) => ({
      ...boxAt(corners, index),
      score,
      index,
      classId: 0,
    }));
    const kept = nonMaxSuppression(
      all.filter(({ score }) => score > 0),
      { iou: SUPPRESSION_IOU },
    );
    return indexTensor(
      repeated(limit, (at) => kept[at]?.index ?? -1),
      boxes.device,
    );
  });
}

export class ProposalNetwork extends Module {
  readonly conv: Conv2d;
  readonly objectness: Conv2d;
  readonly deltas: Conv2d;
  /** Of the last pass, since all training steps have one size. */
  #anchors = { shape: "", boxes: [] as Box[] };

  constructor(width: number) {
    super();
    const initial = { deviation: 0.01, bias: 0 };
    this.conv = new Conv2d(width, width, { kernel: 3, activation: "relu", initial });
    this.objectness = new Conv2d(width, ASPECTS.length, { initial });
    this.deltas = new Conv2d(width, 4 * ASPECTS.length, { initial });
  }

  #anchorsOn(grid: CellGrid): Box[] {
    const shape = JSON.stringify(grid.levels);
    if (shape !== this.#anchors.shape) this.#anchors = { shape, boxes: anchorsOf(grid) };
    return this.#anchors.boxes;
  }

  forward(features: readonly FeatureMap[]): AnchorOutput {
    return scope(() => {
      const hidden = features.map(({ map }) => this.conv.forward(map));
      const run = (conv: Conv2d): Tensor =>
        listCells(hidden.map((map) => conv.forward(map))).float();
      const images = hidden[0]!.size(0);
      return {
        logits: run(this.objectness).reshape([images, -1]),
        deltas: run(this.deltas).reshape([images, -1, 4]),
        grid: new CellGrid(shapesOf(features), 0),
      };
    });
  }

  /** Each image's `limit` best boxes, [B, limit, 4], and 1 or 0 for whether each is real, [B, limit]. */
  propose(
    { logits, deltas, grid }: AnchorOutput,
    limit: number,
  ): { boxes: Tensor; isReal: Tensor } {
    const { device } = logits;
    const anchors = boxTensor(this.#anchorsOn(grid), device);
    let start = 0;
    const picks = grid.levels.map(({ rows, columns }) => {
      const count = rows * columns * ASPECTS.length;
      const [, best] = logits.narrow(1, start, count).topk(Math.min(limit, count));
      return best.add((start += count) - count);
    });
    // Levels are suppressed apart, by laying them side by side.
    const { width } = grid.imageSize;
    const shifts = picks.flatMap((best, level) =>
      repeated(best.size(1), () => [level * width, 0, level * width, 0]),
    );
    const apart = floatTensor(shifts.flat(), [shifts.length, 4], device);
    const perImage = cat(picks, { dim: 1 })
      .unbind()
      .map((picked, image) => {
        const own = (values: Tensor): Tensor => values.select(0, image).indexSelect(0, picked);
        const boxes = clipped(
          applyDeltas(own(deltas), anchors.indexSelect(0, picked), GAINS),
          grid.imageSize,
        );
        const [low, high] = pairsOf(boxes);
        const hasArea = low
          .sub(high)
          .amax({ dim: [1] })
          .neg()
          .gt(LEAST_SIDE)
          .float();
        const kept = survivors(boxes.add(apart), own(logits).sigmoid().mul(hasArea), limit);
        return { boxes: boxes.indexSelect(0, kept.clamp({ min: 0 })), isReal: kept.gt(-1).float() };
      });
    return {
      boxes: stack(perImage.map(({ boxes }) => boxes)),
      isReal: stack(perImage.map(({ isReal }) => isReal)),
    };
  }

  /** Means over `count` sampled anchors of each image. */
  loss(
    { logits, deltas, grid }: AnchorOutput,
    targets: Target[],
    count: number,
    nwd: NwdSettings,
  ): Losses {
    const { device } = logits;
    const [anchors, random] = [this.#anchorsOn(grid), engineRandom()];
    const samples = targets.flatMap((target, image) =>
      drawSamples(anchors, target, { ...MATCHING, count }, random).map((sample) => ({
        ...sample,
        row: image * anchors.length + sample.index,
        weight: target.weight ?? 1,
      })),
    );
    const positives = samples.filter(({ truth }) => truth && !truth.isLoose);
    const rowsFor = (values: Tensor, some: typeof samples): Tensor =>
      rowsOf(
        values,
        indexTensor(
          some.map(({ row }) => row),
          device,
        ),
      );
    const total = (values: Tensor, some: typeof samples): Tensor =>
      values
        .mul(
          floatTensor(
            some.map(({ weight }) => weight / samples.length),
            values.shape,
            device,
          ),
        )
        .sum();
    const isObject = floatTensor(
      samples.map(({ truth }) => (truth ? (truth.chance ?? 1) : 0)),
      [samples.length, 1],
      device,
    );
    const misfit = deltaLoss(
      rowsFor(deltas, positives),
      boxTensor(
        positives.map(({ reference }) => reference),
        device,
      ),
      boxTensor(
        positives.map(({ truth }) => truth!),
        device,
      ),
      { ...nwd, ...GAINS },
    );
    return {
      object: total(crossEntropy(rowsFor(logits.unsqueeze(2), samples), isObject), samples),
      proposal: total(misfit, positives),
    };
  }
}
