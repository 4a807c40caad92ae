import { joinMaps } from "../../nn/byte-map.js";
import { Module } from "../../nn/module.js";
import type { Tensor } from "../../tensor/tensor.js";
import { ConvBlock } from "./conv-block.js";

/** Spatial pyramid pooling: three chained 5x5 maxima see 5, 9 and 13 cells. */
export class Sppf extends Module {
  readonly reduce: ConvBlock;
  readonly merge: ConvBlock;

  constructor(from: number, to: number) {
    super();
    this.reduce = new ConvBlock(from, from / 2);
    this.merge = new ConvBlock(from * 2, to);
  }

  forward(x: Tensor): Tensor {
    const maps = [this.reduce.forward(x)];
    while (maps.length < 4) {
      maps.push(maps.at(-1)!.maxPool2d([5, 5], { stride: [1, 1], padding: [2, 2] }));
    }
    return this.merge.forward(joinMaps(maps));
  }
}
