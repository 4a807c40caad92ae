// YOLOv5: three anchors on each cell, each with a box, an objectness and classes.
import { center, type Detection, type TaughtBox } from "../../boxes/box.js";
import { Conv2d } from "../../nn/conv.js";
import { Module } from "../../nn/module.js";
import { noGrad } from "../../tensor/autograd.js";
import { scope } from "../../tensor/scope.js";
import { floatTensor, indexTensor, type Tensor } from "../../tensor/tensor.js";
import { buildRows, levelsOf, type Row, runRows } from "../backbones/table.js";
import { type Block, repeated } from "../blocks/conv-block.js";
import { boxTensor, cornersFrom, decodeCandidates, pairsOf, rowsOf } from "../candidates.js";
import { CellGrid, listCells, shapesOf } from "../cells.js";
import type { Settled } from "../config.js";
import type {
  Candidates,
  DenseOutputs,
  Detector,
  FeatureMap,
  Losses,
  Target,
} from "../detector.js";
import { completeIou, shortfall, withNwd } from "../losses/boxes.js";
import { crossEntropy, targetsAt } from "../losses/classes.js";
import { priorLogit } from "./head.js";

/** Width and height in pixels, by level. */
// prettier-ignore
const ANCHORS = [
  [[10, 13], [16, 30], [33, 23]],
  [[30, 61], [62, 45], [59, 119]],
  [[116, 90], [156, 198], [373, 326]],
] as const;
const PER_CELL = 3;
const MOST_SIDE_RATIO = 4;
const LEAST_CHANCE = 1e-6;
/** The published 0.05 and 0.5 suit 80 classes on whole photos. On crops they leave boxes loose. */
const GAINS = { box: 0.2, class: 0.2, objectByLevel: [4, 1, 0.4] };

export interface AnchoredOutput {
  /** [B, cells * 3, 5 + classes]: x, y, width, height, objectness, classes. */
  logits: Tensor;
  grid: CellGrid;
  features: FeatureMap[];
}

interface Positive {
  /** Cell times 3, plus the anchor. */
  slot: number;
  box: TaughtBox;
  level: number;
}

/** Each box goes to the anchors of about its shape, in its own cell and the two nearest. */
function assign(grid: CellGrid, targets: Target[]): Positive[] {
  return targets.flatMap(({ boxes }, image) =>
    boxes.flatMap((box) => {
      const { x, y } = center(box);
      const near = grid.inside(image, ({ stride }) => ({
        x1: x - stride,
        y1: y - stride,
        x2: x + stride,
        y2: y + stride,
      }));
      return near.flatMap((cell) => {
        const { stride, level, ...at } = grid.at(cell);
        if (Math.min(Math.abs(at.x - x), Math.abs(at.y - y)) > stride / 2) return [];
        return ANCHORS[level]!.flatMap(([width, height], anchor) => {
          const ratios = [(box.x2 - box.x1) / width, (box.y2 - box.y1) / height];
          const fits = ratios.every(
            (ratio) => ratio < MOST_SIDE_RATIO && ratio > 1 / MOST_SIDE_RATIO,
          );
          return fits ? [{ slot: cell * PER_CELL + anchor, box, level }] : [];
        });
      });
    }),
  );
}

/** Corners in pixels, [..., N, 4], from the logits of the given slots. */
function boxesAt(logits: Tensor, grid: CellGrid, slots: readonly number[]): Tensor {
  const values = slots.flatMap((slot) => {
    const { x, y, stride, level } = grid.at(Math.floor(slot / PER_CELL));
    return [x - stride, y - stride, ...ANCHORS[level]![slot % PER_CELL]!, stride];
  });
  const priors = floatTensor(values, [slots.length, 5], logits.device);
  const [shift, growth] = pairsOf(logits.narrow(-1, 0, 4).sigmoid().mul(2));
  return cornersFrom(
    shift.mul(priors.narrow(1, 4, 1)).add(priors.narrow(1, 0, 2)),
    growth.square().mul(priors.narrow(1, 2, 2)),
  );
}

export class AnchoredYolo extends Module implements Detector<AnchoredOutput> {
  readonly layers: Block[];
  readonly outputs: Conv2d[];

  constructor(
    private readonly rows: readonly Row[],
    private readonly config: Settled,
  ) {
    super();
    const { classCount } = config;
    this.layers = buildRows(rows);
    this.outputs = levelsOf(rows).map(({ channels, stride }) => {
      const classes = repeated(classCount, () => Math.log(0.6 / classCount));
      const bias = repeated(PER_CELL, () => [0, 0, 0, 0, priorLogit(8, stride), ...classes]).flat();
      return new Conv2d(channels, bias.length, { initial: { bias } });
    });
  }

  forward(images: Tensor): AnchoredOutput {
    return this.repeatable("all", images, (input) => {
      const features = runRows(this.rows, this.layers, input);
      const cells = listCells(features.map(({ map }, at) => this.outputs[at]!.forward(map)));
      const logits = cells.reshape([cells.size(0), -1, 5 + this.config.classCount]);
      return { logits, grid: new CellGrid(shapesOf(features)), features };
    });
  }

  /** Each term is a mean within each level, summed over the levels. */
  loss({ logits, grid }: AnchoredOutput, targets: Target[]): Losses {
    const { device } = logits;
    const { classCount } = this.config;
    const positives = assign(grid, targets);
    const slots = positives.map(({ slot }) => slot);
    const cells = slots.map((slot) => Math.floor(slot / PER_CELL));
    const cellWeights = grid.weights(targets, cells);
    const perLevel = ANCHORS.map((_, at) => positives.filter(({ level }) => level === at).length);
    const shares = positives.map(({ level }, at) => cellWeights[cells[at]!]! / perLevel[level]!);
    const objectShares = cellWeights.map((weight, cell) => {
      const { level } = grid.at(cell);
      const { rows, columns } = grid.levels[level]!;
      return (weight * GAINS.objectByLevel[level]!) / (targets.length * rows * columns * PER_CELL);
    });
    return scope(() => {
      const own = rowsOf(logits, indexTensor(slots, device));
      /** [positives]: their shares of the loss, where a box teaches the matter at all. */
      const weightsIf = (teaches: (box: TaughtBox) => boolean): Tensor =>
        floatTensor(
          positives.map(({ box }, at) => (teaches(box) ? shares[at]! : 0)),
          [shares.length],
          device,
        );
      const [predicted, truth] = [
        boxesAt(own, grid, slots),
        boxTensor(
          positives.map(({ box }) => box),
          device,
        ),
      ];
      const overlap = completeIou(predicted, truth);
      const classes = own.narrow(1, 5, classCount);
      const classIds = positives.map(({ box }, at) => at * classCount + box.classId);
      // A doubtful box teaches its own chance as objectness, and any other its overlap.
      const chances = floatTensor(
        positives.map(({ box }) => box.chance ?? -1),
        [slots.length],
        device,
      );
      const objectness = chances.gt(-1).where(chances, overlap.detach());
      const objects = logits.select(2, 4).float().reshape([-1, PER_CELL]);
      return {
        box: withNwd(shortfall(overlap), predicted, truth, this.config)
          .mul(weightsIf(({ isLoose }) => !isLoose))
          .sum()
          .mul(GAINS.box),
        object: crossEntropy(objects, targetsAt(objects, slots, objectness))
          .mul(floatTensor(objectShares, [objectShares.length, 1], device))
          .sum(),
        class: crossEntropy(classes, targetsAt(classes, classIds))
          .mul(weightsIf(({ chance }) => chance === undefined).unsqueeze(1))
          .sum()
          .mul(GAINS.class / classCount),
      };
    });
  }

  candidates({ logits, grid }: AnchoredOutput): Candidates {
    const all = logits.float();
    const chances = all.narrow(2, 4, 1 + this.config.classCount).sigmoid();
    return {
      boxes: boxesAt(
        all,
        grid,
        repeated(grid.count * PER_CELL, (slot) => slot),
      ).unsqueeze(2),
      scores: chances.narrow(2, 1, this.config.classCount).mul(chances.narrow(2, 0, 1)),
      size: grid.imageSize,
    };
  }

  /** The logits are those of objectness times class. */
  dense(out: AnchoredOutput): DenseOutputs {
    const { boxes, scores } = this.candidates(out);
    const chances = scores.clamp({ min: LEAST_CHANCE, max: 1 - LEAST_CHANCE });
    return { logits: chances.div(shortfall(chances)).log(), boxes: boxes.select(2, 0) };
  }

  decode(out: AnchoredOutput, minScore: number): Detection[][] {
    return noGrad(() => decodeCandidates(this.candidates(out), minScore));
  }

  features(out: AnchoredOutput): FeatureMap[] {
    return out.features;
  }

  rowNames(tensor: string, classes: readonly string[]): readonly string[] | undefined {
    if (!tensor.startsWith("outputs.")) return undefined;
    const fields = [
      "x",
      "y",
      "width",
      "height",
      "object",
      ...classes.map((name) => `class ${name}`),
    ];
    return repeated(PER_CELL, (anchor) => fields.map((field) => `${anchor} ${field}`)).flat();
  }
}
