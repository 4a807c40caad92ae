import { Conv2d } from "../../nn/conv.js";
import { Module } from "../../nn/module.js";
import { scope } from "../../tensor/scope.js";
import type { Tensor } from "../../tensor/tensor.js";
import { type Block, ConvBlock, Sequence } from "../blocks/conv-block.js";
import { CellGrid, listCells, shapesOf } from "../cells.js";
import type { FeatureMap, Level } from "../detector.js";
import { BINS, type HeadOutput } from "./decode.js";

const LAYERS = {
  full: (from: number, to: number): Block => new ConvBlock(from, to, { kernel: 3 }),
  separable: (from: number, to: number): Block =>
    new Sequence([new ConvBlock(from, from, { kernel: 3, groups: from }), new ConvBlock(from, to)]),
};

class Branch extends Module {
  readonly first: Block;
  readonly second: Block;
  readonly output: Conv2d;

  constructor(
    [from, width, to]: [number, number, number],
    bias: number,
    kind: keyof typeof LAYERS,
  ) {
    super();
    this.first = LAYERS[kind](from, width);
    this.second = LAYERS[kind](width, width);
    this.output = new Conv2d(width, to, { initial: { bias } });
  }

  forward(x: Tensor): Tensor {
    return this.output.forward(this.second.forward(this.first.forward(x)));
  }
}

/** The logarithm of the odds that a cell holds one of `objects` in a photo of 640 px. */
export function priorLogit(objects: number, stride: number): number {
  return Math.log(objects / (640 / stride) ** 2);
}

/** The anchor-free head of YOLOv8: a box branch and a class branch on each level. */
export class Head extends Module {
  readonly boxes: Branch[];
  readonly classes: Branch[];

  constructor(levels: Level[], classCount: number, classBranch: keyof typeof LAYERS) {
    super();
    const finest = levels[0]!.channels;
    const boxWidth = Math.max(4 * BINS, finest / 4);
    const classWidth = Math.max(finest, Math.min(classCount, 100));
    this.boxes = levels.map(
      ({ channels }) => new Branch([channels, boxWidth, 4 * BINS], 1, "full"),
    );
    this.classes = levels.map(
      ({ channels, stride }) =>
        new Branch(
          [channels, classWidth, classCount],
          priorLogit(5 / classCount, stride),
          classBranch,
        ),
    );
  }

  forward(features: FeatureMap[]): HeadOutput {
    const run = (branches: Branch[]): Tensor =>
      scope(() => listCells(features.map(({ map }, at) => branches[at]!.forward(map))));
    return {
      sideLogits: run(this.boxes),
      classLogits: run(this.classes),
      grid: new CellGrid(shapesOf(features)),
    };
  }
}
