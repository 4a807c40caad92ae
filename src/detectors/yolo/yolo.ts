// YOLOv8 and the later families that share its anchor-free head and its losses.
import type { Detection } from "../../boxes/box.js";
import { Module } from "../../nn/module.js";
import { noGrad } from "../../tensor/autograd.js";
import { scope } from "../../tensor/scope.js";
import { indexTensor, type Tensor } from "../../tensor/tensor.js";
import { buildRows, levelsOf, type Row, runRows } from "../backbones/table.js";
import type { Block } from "../blocks/conv-block.js";
import { detectionsAbove } from "../candidates.js";
import type { Settled } from "../config.js";
import type {
  Backbone,
  Candidates,
  DenseOutputs,
  Detector,
  FeatureMap,
  Losses,
  Target,
} from "../detector.js";
import { BINS, boxesFrom, type HeadOutput, sideLogitsAt } from "./decode.js";
import { Head } from "./head.js";
import { yoloLoss } from "./loss.js";

export interface YoloOutput extends HeadOutput {
  features: FeatureMap[];
}

export class Yolo extends Module implements Detector<YoloOutput> {
  readonly layers: Block[];
  readonly head: Head;

  constructor(
    private readonly rows: readonly Row[],
    private readonly config: Settled,
    classBranch: "full" | "separable",
    readonly backbone?: Backbone,
  ) {
    super();
    this.layers = buildRows(rows, backbone?.levels);
    this.head = new Head(levelsOf(rows), config.classCount, classBranch);
  }

  forward(images: Tensor): YoloOutput {
    return this.repeatable("all", images, (input) => {
      const features = runRows(this.rows, this.layers, input, this.backbone?.forward(input));
      return { ...this.head.forward(features), features };
    });
  }

  loss(out: YoloOutput, targets: Target[]): Losses {
    return scope(() => yoloLoss(out, targets, this.config));
  }

  /** Decodes boxes only where a class scores above `minScore`. */
  decode(out: YoloOutput, minScore: number): Detection[][] {
    const { classLogits, grid } = out;
    const { device } = classLogits;
    return noGrad(() =>
      detectionsAbove(minScore, classLogits.float().sigmoid(), grid.imageSize, (hits) => {
        const cells = hits.map((hit) => Math.floor(hit / this.config.classCount));
        return boxesFrom(
          sideLogitsAt(out, indexTensor(cells, device)),
          grid.geometry(cells, device),
        );
      }),
    );
  }

  candidates(out: YoloOutput): Candidates {
    const { boxes, logits } = this.dense(out);
    return { boxes: boxes.unsqueeze(2), scores: logits.sigmoid(), size: out.grid.imageSize };
  }

  features(out: YoloOutput): FeatureMap[] {
    return out.features;
  }

  dense({ classLogits, sideLogits, grid }: YoloOutput): DenseOutputs {
    return scope(() => {
      const sides = sideLogits.float().reshape([sideLogits.size(0), -1, 4, BINS]);
      return {
        logits: classLogits.float(),
        boxes: boxesFrom(sides, grid.geometry(grid.all(), sides.device)),
      };
    });
  }

  rowNames(tensor: string, classes: readonly string[]): readonly string[] | undefined {
    return /^head\.classes\.\d\.output\./.test(tensor) ? classes : undefined;
  }
}
