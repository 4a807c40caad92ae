import { Module } from "../../nn/module.js";
import type { Tensor } from "../../tensor/tensor.js";
import { ADown } from "../blocks/adown.js";
import { gelan, type Unit } from "../blocks/chains.js";
import { type Block, ConvBlock, scaled } from "../blocks/conv-block.js";
import type { Backbone, FeatureMap, Level } from "../detector.js";
import { buildRows, levelsOf, type Row, runRows } from "./table.js";

export interface GelanShape {
  width: number;
  adown: boolean;
  branched: Unit;
}

/** The rows that YOLOv9 and RT-DETR-SoilCuc are made of. */
export function gelanRows({ width, adown, branched }: GelanShape): {
  strided: (channels: number) => Row;
  halve: (channels: number) => Row;
  stage: (channels: number, split: number, inner: number) => Row;
} {
  const row = (channels: number, build: Row["build"]): Row => ({
    channels: scaled(channels, width),
    build,
  });
  const strided = (channels: number): Row =>
    row(channels, (from, to) => new ConvBlock(from, to, { kernel: 3, stride: 2 }));
  return {
    strided,
    halve: adown ? (channels) => row(channels, (from, to) => new ADown(from, to)) : strided,
    stage: (channels, split, inner) =>
      row(channels, (from, to) =>
        gelan(from, to, { split: scaled(split, width), inner: scaled(inner, width) }, branched),
      ),
  };
}

/** RT-DETR-SoilCuc's backbone. The paper gives no widths; these fit its savings over ResNet-18. */
export class GelanBackbone extends Module implements Backbone {
  readonly layers: Block[];
  readonly levels: Level[];
  readonly #rows: Row[];

  constructor(shape: GelanShape) {
    super();
    const { strided, halve, stage } = gelanRows(shape);
    this.#rows = [
      strided(32),
      strided(64),
      stage(128, 64, 32),
      halve(128),
      { ...stage(256, 128, 64), outputStride: 8 },
      halve(256),
      { ...stage(384, 384, 192), outputStride: 16 },
      halve(384),
      { ...stage(512, 512, 256), outputStride: 32 },
    ];
    this.layers = buildRows(this.#rows);
    this.levels = levelsOf(this.#rows);
  }

  forward(images: Tensor): FeatureMap[] {
    return runRows(this.#rows, this.layers, images);
  }
}
