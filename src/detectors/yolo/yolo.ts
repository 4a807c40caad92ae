import type { Detection } from "../../boxes/box.js";
import { Module } from "../../nn/module.js";
import { cat } from "../../tensor/operators.generated.js";
import { scope } from "../../tensor/scope.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { Block } from "../blocks/conv-block.js";
import type { DenseOutputs, Detector, FeatureMap, Losses, Target } from "../detector.js";
import { decodeDense, decodeDetections } from "./decode.js";
import { Head, type HeadOutput } from "./head.js";
import { yoloLoss } from "./loss.js";

/** One layer of a YOLO family's table. It reads the row above it. */
export interface Row {
  channels: number;
  build: (from: number, to: number) => Block;
  /** Doubles the input's sides first. */
  upsample?: boolean;
  /** Then appends the channels of the earlier row with this name. */
  join?: string;
  name?: string;
  /** Feeds the head, at this stride. */
  outputStride?: number;
}

export interface YoloOutput extends HeadOutput {
  features: FeatureMap[];
}

export class Yolo extends Module implements Detector<YoloOutput> {
  readonly layers: Block[];
  readonly head: Head;

  constructor(
    private readonly rows: readonly Row[],
    classCount: number,
  ) {
    super();
    this.layers = rows.map(({ build, channels, join }, at) => {
      const joined = join ? rows.find(({ name }) => name === join)!.channels : 0;
      return build((rows[at - 1]?.channels ?? 3) + joined, channels);
    });
    const levels = rows.flatMap(({ channels, outputStride: stride }) =>
      stride ? [{ channels, stride }] : [],
    );
    this.head = new Head(levels, classCount);
  }

  forward(images: Tensor): YoloOutput {
    const named = new Map<string, Tensor>();
    const features: FeatureMap[] = [];
    let x = images;
    this.rows.forEach(({ upsample, join, name, outputStride }, at) => {
      // A scope for each layer lets the next one reuse its memory while that is still in cache.
      x = scope(() => {
        let input = upsample ? x.upsampleNearest2d([x.size(2) * 2, x.size(3) * 2]) : x;
        if (join) input = cat([input, named.get(join)!], { dim: 1 });
        return this.layers[at]!.forward(input);
      });
      if (name) named.set(name, x);
      if (outputStride) features.push({ map: x, stride: outputStride });
    });
    return { ...this.head.forward(features), features };
  }

  loss(out: YoloOutput, targets: Target[]): Losses {
    return scope(() => yoloLoss(out, targets));
  }

  decode(out: YoloOutput, minScore: number): Detection[][] {
    return decodeDetections(out, minScore);
  }

  features(out: YoloOutput): FeatureMap[] {
    return out.features;
  }

  dense(out: YoloOutput): DenseOutputs {
    return scope(() => decodeDense(out));
  }
}
