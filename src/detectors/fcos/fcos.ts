// FCOS (Tian et al. 2019): each cell near an object's centre gives its distance to the four sides.
import { area, center, type Detection, type TaughtBox } from "../../boxes/box.js";
import { Conv2d } from "../../nn/conv.js";
import { RARE_BIAS } from "../../nn/initial.js";
import { Module } from "../../nn/module.js";
import { GroupNorm } from "../../nn/norms.js";
import { noGrad } from "../../tensor/autograd.js";
import { scope } from "../../tensor/scope.js";
import { floatTensor, indexTensor, type Tensor } from "../../tensor/tensor.js";
import { Pyramid } from "../backbones/pyramid.js";
import { repeated, scaled } from "../blocks/conv-block.js";
import { boxTensor, decodeCandidates, rowsOf } from "../candidates.js";
import { boxesAround, CellGrid, listCells, shapesOf } from "../cells.js";
import type { Settled } from "../config.js";
import {
  type Backbone,
  type Candidates,
  type DenseOutputs,
  type Detector,
  DIVISOR,
  type FeatureMap,
  type Losses,
  type Target,
} from "../detector.js";
import { generalizedIou, shortfall, withNwd } from "../losses/boxes.js";
import { crossEntropy, focalLoss, targetsAt } from "../losses/classes.js";

/** In strides: how far from a box's centre a positive lies, and its distance to the farthest side. */
const CENTER_RADIUS = 1.5;
const REACH = { least: 4, most: 8 };

export interface FcosOutput {
  /** [B, cells, classes] */
  classLogits: Tensor;
  /** [B, cells, 4] in strides: left, top, right, bottom. */
  distances: Tensor;
  /** [B, cells, 1] */
  centerLogits: Tensor;
  grid: CellGrid;
  features: FeatureMap[];
}

interface Positive {
  box: TaughtBox;
  centerness: number;
}

/** By cell. Where boxes compete, the smallest wins. */
function assign(grid: CellGrid, targets: Target[]): Map<number, Positive> {
  const positives = new Map<number, Positive>();
  targets.forEach(({ boxes }, image) => {
    for (const box of boxes.toSorted((a, b) => area(a) - area(b))) {
      const middle = center(box);
      const cells = grid.inside(image, ({ stride }) => ({
        x1: Math.max(box.x1, middle.x - CENTER_RADIUS * stride),
        y1: Math.max(box.y1, middle.y - CENTER_RADIUS * stride),
        x2: Math.min(box.x2, middle.x + CENTER_RADIUS * stride),
        y2: Math.min(box.y2, middle.y + CENTER_RADIUS * stride),
      }));
      for (const cell of cells) {
        const { x, y, stride, level } = grid.at(cell);
        const [across, down] = [
          [x - box.x1, box.x2 - x],
          [y - box.y1, box.y2 - y],
        ];
        const reach = Math.max(...across, ...down) / stride;
        const isInRange =
          (level === 0 || reach > REACH.least) &&
          (level === grid.levels.length - 1 || reach < REACH.most);
        if (!isInRange || positives.has(cell)) continue;
        const balance = (sides: number[]): number => Math.min(...sides) / Math.max(...sides);
        positives.set(cell, { box, centerness: Math.sqrt(balance(across) * balance(down)) });
      }
    }
  });
  return positives;
}

const SMALL = { deviation: 0.01, bias: 0 };

class Tower extends Module {
  readonly convs: Conv2d[];
  readonly norms: GroupNorm[];

  constructor(width: number) {
    super();
    this.convs = repeated(4, () => new Conv2d(width, width, { kernel: 3, initial: SMALL }));
    this.norms = repeated(4, () => new GroupNorm(width));
  }

  forward(x: Tensor): Tensor {
    return scope(() =>
      this.convs.reduce((y, conv, at) => this.norms[at]!.forward(conv.forward(y)).relu(), x),
    );
  }
}

export class Fcos extends Module implements Detector<FcosOutput> {
  readonly pyramid: Pyramid;
  readonly p6: Conv2d;
  readonly p7: Conv2d;
  readonly classTower: Tower;
  readonly boxTower: Tower;
  readonly classes: Conv2d;
  readonly sides: Conv2d;
  readonly centerness: Conv2d;

  constructor(
    readonly backbone: Backbone,
    private readonly config: Settled,
  ) {
    super();
    const width = scaled(256, config.width);
    const output = (to: number, bias: number): Conv2d =>
      new Conv2d(width, to, { kernel: 3, initial: { ...SMALL, bias } });
    this.pyramid = new Pyramid(backbone.levels.slice(-3), width);
    this.p6 = new Conv2d(width, width, { kernel: 3, stride: 2 });
    this.p7 = new Conv2d(width, width, { kernel: 3, stride: 2 });
    this.classTower = new Tower(width);
    this.boxTower = new Tower(width);
    this.classes = output(config.classCount, RARE_BIAS);
    // From 0, ReLU would leave half the sides with no gradient.
    this.sides = output(4, 2);
    this.centerness = output(1, 0);
  }

  forward(images: Tensor): FcosOutput {
    return scope(() =>
      this.repeatable("all", images, (input) => {
        const features = this.pyramid.forward(this.backbone.forward(input));
        const p6 = this.p6.forward(features.at(-1)!.map);
        features.push({ map: p6, stride: 64 }, { map: this.p7.forward(p6.relu()), stride: 128 });
        const [forClasses, forBoxes] = [this.classTower, this.boxTower].map((tower) =>
          features.map(({ map }) => tower.forward(map)),
        );
        const run = (conv: Conv2d, maps: Tensor[]): Tensor =>
          listCells(maps.map((map) => conv.forward(map))).float();
        return {
          classLogits: run(this.classes, forClasses!),
          distances: run(this.sides, forBoxes!).relu(),
          centerLogits: run(this.centerness, forBoxes!),
          // A stack of padded 3x3 convolutions centres each cell on its top left pixel.
          grid: new CellGrid(shapesOf(features), 0),
          features,
        };
      }),
    );
  }

  loss({ classLogits, distances, centerLogits, grid }: FcosOutput, targets: Target[]): Losses {
    const { device } = classLogits;
    const assigned = assign(grid, targets);
    const [cells, positives] = [[...assigned.keys()], [...assigned.values()]];
    const { classCount } = this.config;
    const classIds = positives.map(({ box }, at) => cells[at]! * classCount + box.classId);
    // A score is the root of the class's probability times the centerness.
    const chances = positives.map(({ box: { chance = 1 }, centerness }) =>
      Math.min(1, chance ** 2 / centerness),
    );
    const untaughtIds = positives.flatMap(({ box }, at) =>
      repeated(
        box.chance === undefined ? 0 : classCount,
        (id) => cells[at]! * classCount + id,
      ).filter((id) => id !== classIds[at]),
    );
    return scope(() => {
      const rows = indexTensor(cells, device);
      const weights = floatTensor(
        grid.weights(targets, cells),
        [targets.length, grid.count, 1],
        device,
      ).div(Math.max(1, cells.length));
      const perPositive = (values: number[]): Tensor => floatTensor(values, [cells.length], device);
      const placed = perPositive(positives.map(({ box }) => (box.isLoose ? 0 : 1))).mul(
        rowsOf(weights, rows).reshape([-1]),
      );
      const overPositives = (values: Tensor): Tensor => values.mul(placed).sum();
      const classWeights =
        untaughtIds.length > 0
          ? weights.mul(shortfall(targetsAt(classLogits, untaughtIds)))
          : weights;
      const predicted = boxesAround(rowsOf(distances, rows), grid.geometry(cells, device));
      const truth = boxTensor(
        positives.map(({ box }) => box),
        device,
      );
      const centerness = perPositive(positives.map((each) => each.centerness));
      return {
        [DIVISOR]: floatTensor([cells.length], [], device),
        class: focalLoss(classLogits, targetsAt(classLogits, classIds, perPositive(chances)))
          .mul(classWeights)
          .sum(),
        box: overPositives(
          withNwd(shortfall(generalizedIou(predicted, truth)), predicted, truth, this.config),
        ),
        centerness: overPositives(
          crossEntropy(rowsOf(centerLogits, rows).reshape([-1]), centerness),
        ),
      };
    });
  }

  dense({ classLogits, distances, centerLogits, grid }: FcosOutput): DenseOutputs {
    return {
      logits: classLogits,
      boxes: boxesAround(distances, grid.geometry(grid.all(), distances.device)),
      qualityLogits: centerLogits,
    };
  }

  candidates(out: FcosOutput): Candidates {
    const { logits, boxes } = this.dense(out);
    const scores = logits.sigmoid().mul(out.centerLogits.sigmoid()).sqrt();
    return { boxes: boxes.unsqueeze(2), scores, size: out.grid.imageSize };
  }

  decode(out: FcosOutput, minScore: number): Detection[][] {
    return noGrad(() => decodeCandidates(this.candidates(out), minScore));
  }

  features(out: FcosOutput): FeatureMap[] {
    return out.features;
  }

  rowNames(tensor: string, classes: readonly string[]): readonly string[] | undefined {
    return tensor.startsWith("classes.") ? classes : undefined;
  }
}
