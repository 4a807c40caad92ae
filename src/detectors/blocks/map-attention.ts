import { joinMaps } from "../../nn/byte-map.js";
import { Module } from "../../nn/module.js";
import type { Tensor } from "../../tensor/tensor.js";
import { type Block, ConvBlock, Sequence } from "./conv-block.js";

export interface AttentionShape {
  /** The channels of one head's values, and its keys' share of that. */
  headWidth: number;
  keyShare: number;
  /** Cells attend within this many runs of rows. */
  areas: number;
  /** Of the depthwise convolution that stands in for positions. */
  kernel: number;
  /** Of the feed-forward layer, as a multiple of the channels. */
  expansion: number;
}

/** The residual attention and feed-forward layers of YOLO11 and YOLO12, on a feature map. */
export class MapAttention extends Module {
  readonly qkv: ConvBlock;
  readonly output: ConvBlock;
  readonly position: ConvBlock;
  readonly feedForward: Sequence;
  readonly #sizes: { heads: number; key: number; value: number; areas: number };

  constructor(channels: number, { headWidth, keyShare, areas, kernel, expansion }: AttentionShape) {
    super();
    const heads = channels % headWidth === 0 ? channels / headWidth : 1;
    const value = channels / heads;
    this.#sizes = { heads, value, key: value * keyShare, areas };
    const linear = { activation: "none" } as const;
    const hidden = Math.floor(channels * expansion);
    this.qkv = new ConvBlock(channels, channels * (1 + 2 * keyShare), linear);
    this.output = new ConvBlock(channels, channels, linear);
    this.position = new ConvBlock(channels, channels, { ...linear, kernel, groups: channels });
    this.feedForward = new Sequence([
      new ConvBlock(channels, hidden),
      new ConvBlock(hidden, channels, linear),
    ]);
  }

  forward(x: Tensor): Tensor {
    const { heads, key, value, areas } = this.#sizes;
    const [images, channels, rows, columns] = x.shape as [number, number, number, number];
    const all = this.qkv
      .forward(x)
      .permute([0, 2, 3, 1])
      .reshape([images * areas, -1, heads, 2 * key + value])
      .transpose(1, 2); // [B * areas, heads, cells, queries + keys + values]
    const values = all.narrow(3, 2 * key, value);
    const attended = all.narrow(3, 0, key).attend(all.narrow(3, key, key), values);
    const toMap = (tokens: Tensor): Tensor =>
      tokens.transpose(1, 2).reshape([images, rows, columns, channels]).permute([0, 3, 1, 2]);
    const y = x.add(this.output.forward(toMap(attended).add(this.position.forward(toMap(values)))));
    return y.add(this.feedForward.forward(y));
  }
}

/** C2PSA: half the channels pass through the units. */
export class PartialAttention extends Module {
  readonly split: ConvBlock;
  readonly merge: ConvBlock;
  readonly units: Sequence;

  constructor(channels: number, units: Block[]) {
    super();
    this.split = new ConvBlock(channels, channels);
    this.merge = new ConvBlock(channels, channels);
    this.units = new Sequence(units);
  }

  forward(x: Tensor): Tensor {
    const [kept, attended] = this.split.forward(x).chunk(2, { dim: 1 });
    return this.merge.forward(joinMaps([kept!, this.units.forward(attended!)]));
  }
}
