import { Conv2d } from "../../nn/conv.js";
import { Module } from "../../nn/module.js";
import { noGrad } from "../../tensor/autograd.js";
import { cat } from "../../tensor/operators.generated.js";
import { scope } from "../../tensor/scope.js";
import type { Tensor } from "../../tensor/tensor.js";
import { ConvBlock } from "../blocks/conv-block.js";
import type { FeatureMap } from "../detector.js";
import { CellGrid } from "./cells.js";

/** Each side's distance from its cell's centre is a distribution over 0 to 15 strides. */
export const BINS = 16;

export interface HeadOutput {
  /** [B, cells, 4 * BINS]: left, top, right, bottom. */
  sideLogits: Tensor;
  /** [B, cells, classes] */
  classLogits: Tensor;
  grid: CellGrid;
}

class Branch extends Module {
  readonly first: ConvBlock;
  readonly second: ConvBlock;
  readonly output: Conv2d;

  constructor(from: number, width: number, to: number, initialBias: number) {
    super();
    this.first = new ConvBlock(from, width, { kernel: 3 });
    this.second = new ConvBlock(width, width, { kernel: 3 });
    this.output = new Conv2d(width, to);
    noGrad(() => void this.output.bias!.fill_(initialBias));
  }

  /** [B, from, H, W] to [B, H * W, to] */
  forward(x: Tensor): Tensor {
    const y = this.output.forward(this.second.forward(this.first.forward(x)));
    return y.permute([0, 2, 3, 1]).reshape([y.size(0), -1, y.size(1)]);
  }
}

/** The anchor-free head of YOLOv8: a box branch and a class branch on each level. */
export class Head extends Module {
  readonly boxes: Branch[];
  readonly classes: Branch[];

  constructor(levels: { channels: number; stride: number }[], classCount: number) {
    super();
    const finest = levels[0]!.channels;
    const boxWidth = Math.max(4 * BINS, finest / 4);
    const classWidth = Math.max(finest, Math.min(classCount, 100));
    this.boxes = levels.map(({ channels }) => new Branch(channels, boxWidth, 4 * BINS, 1));
    this.classes = levels.map(({ channels, stride }) => {
      // The odds of five objects in a photo of 640 px.
      const prior = Math.log(5 / classCount / (640 / stride) ** 2);
      return new Branch(channels, classWidth, classCount, prior);
    });
  }

  forward(features: FeatureMap[]): HeadOutput {
    const run = (branches: Branch[]): Tensor =>
      scope(() =>
        cat(
          features.map(({ map }, at) => branches[at]!.forward(map)),
          { dim: 1 },
        ),
      );
    const levels = features.map(({ map, stride }) => ({
      stride,
      rows: map.size(2),
      columns: map.size(3),
    }));
    return {
      sideLogits: run(this.boxes),
      classLogits: run(this.classes),
      grid: new CellGrid(levels),
    };
  }
}
