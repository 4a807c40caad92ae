import { joinMaps } from "../../nn/byte-map.js";
import { Module } from "../../nn/module.js";
import { cat } from "../../tensor/operators.generated.js";
import { scope } from "../../tensor/scope.js";
import { floatTensor, type Tensor } from "../../tensor/tensor.js";
import { doubled } from "../backbones/table.js";
import { type Block, ConvBlock, repeated } from "../blocks/conv-block.js";
import { listCells } from "../cells.js";
import type { FeatureMap, Level } from "../detector.js";
import { EncoderLayer } from "./layers.js";

/** [cells, width]: the sines and cosines of the row, and then of the column. */
function positionsOf(map: Tensor): Tensor {
  const [, width, rows, columns] = map.shape as [number, number, number, number];
  const rates = repeated(width / 4, (at) => 10_000 ** (-at / (width / 4)));
  const waves = (place: number): number[] =>
    [Math.sin, Math.cos].flatMap((wave) => rates.map((rate) => wave(place * rate)));
  const along = (count: number, shape: number[]): Tensor =>
    floatTensor(repeated(count, waves).flat(), shape, map.device).expand([
      rows,
      columns,
      width / 2,
    ]);
  return cat([along(rows, [rows, 1, width / 2]), along(columns, [1, columns, width / 2])], {
    dim: 2,
  })
    .reshape([rows * columns, width])
    .cast(map.dtype);
}

/** RT-DETR's neck: attention within the coarsest level, and convolutions across the levels. */
export class HybridEncoder extends Module {
  readonly projections: ConvBlock[];
  readonly attention: EncoderLayer;
  readonly laterals: ConvBlock[];
  readonly topDown: Block[];
  readonly halvings: ConvBlock[];
  readonly bottomUp: Block[];

  /** `fusion` makes a block from twice the width to the width. */
  constructor(levels: readonly Level[], width: number, fusion: () => Block) {
    super();
    this.projections = levels.map(
      ({ channels }) => new ConvBlock(channels, width, { activation: "none" }),
    );
    this.attention = new EncoderLayer({ width, dropout: 0 });
    this.laterals = repeated(2, () => new ConvBlock(width, width));
    this.topDown = repeated(2, fusion);
    this.halvings = repeated(2, () => new ConvBlock(width, width, { kernel: 3, stride: 2 }));
    this.bottomUp = repeated(2, fusion);
  }

  forward(features: readonly FeatureMap[]): FeatureMap[] {
    return scope(() => {
      const maps = features.map(({ map }, at) => this.projections[at]!.forward(map));
      const coarsest = maps.pop()!;
      const [images, width, rows, columns] = coarsest.shape as [number, number, number, number];
      const attended = this.attention.forward(listCells([coarsest]), positionsOf(coarsest));
      let x = attended.reshape([images, rows, columns, width]).permute([0, 3, 1, 2]);
      const laterals = this.topDown.map((block, at) => {
        const lateral = this.laterals[at]!.forward(x);
        x = scope(() => block.forward(joinMaps([doubled(lateral), maps.pop()!])));
        return lateral;
      });
      const outputs = [x];
      this.bottomUp.forEach((block, at) => {
        const halved = this.halvings[at]!.forward(outputs[at]!);
        outputs.push(scope(() => block.forward(joinMaps([halved, laterals.pop()!]))));
      });
      return outputs.map((map, at) => ({ map, stride: features[at]!.stride }));
    });
  }
}
