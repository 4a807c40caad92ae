import { joinMaps } from "../../nn/byte-map.js";
import { Module } from "../../nn/module.js";
import type { Tensor } from "../../tensor/tensor.js";
import { ConvBlock } from "./conv-block.js";

/** Halves a map's sides: half its channels by a strided convolution, and half by their maxima. */
export class ADown extends Module {
  readonly strided: ConvBlock;
  readonly pooled: ConvBlock;

  constructor(from: number, to: number) {
    super();
    this.strided = new ConvBlock(from / 2, to / 2, { kernel: 3, stride: 2 });
    this.pooled = new ConvBlock(from / 2, to / 2);
  }

  forward(x: Tensor): Tensor {
    const [first, second] = x.avgPool2d([2, 2], { stride: [1, 1] }).chunk(2, { dim: 1 });
    const maxima = second!.maxPool2d([3, 3], { stride: [2, 2], padding: [1, 1] });
    return joinMaps([this.strided.forward(first!), this.pooled.forward(maxima)]);
  }
}
