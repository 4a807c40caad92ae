import { BatchNorm2d, type NormSettings } from "../../nn/batch-norm.js";
import { Conv2d, type ConvOptions, geometryOf } from "../../nn/conv.js";
import { convolve, FusableConv } from "../../nn/fused-conv.js";
import { Module } from "../../nn/module.js";
import type { Tensor } from "../../tensor/tensor.js";

/** A module from one feature map to another. */
export interface Block extends Module {
  forward(x: Tensor): Tensor;
}

export const USUAL_NORM: NormSettings = { eps: 1e-3, momentum: 0.03 };

/** Convolution, batch normalisation and, unless another activation is named, SiLU. */
export class ConvBlock extends FusableConv {
  readonly conv: Conv2d;
  readonly bn: BatchNorm2d;

  constructor(from: number, to: number, options: ConvOptions & { norm?: NormSettings } = {}) {
    super(geometryOf(options), options.activation ?? "silu");
    this.conv = new Conv2d(from, to, { ...options, bias: false, activation: "none" });
    this.bn = new BatchNorm2d(to, options.norm ?? USUAL_NORM);
  }

  folded(): { weight: Tensor; bias: Tensor } {
    return this.bn.fold(this.conv.weight);
  }

  protected unfused(x: Tensor): Tensor {
    if (this.bn.settings.frozen) return convolve(x, this.folded(), this.geometry);
    return this.bn.forward(this.conv.forward(x));
  }
}

export class Sequence extends Module {
  constructor(readonly blocks: Block[]) {
    super();
  }

  forward(x: Tensor): Tensor {
    return this.blocks.reduce((y, block) => block.forward(y), x);
  }
}

export function repeated<T>(count: number, make: (at: number) => T): T[] {
  return Array.from({ length: count }, (_, at) => make(at));
}

/** `channels` times `width`, rounded up to a multiple that suits vector units. */
export function scaled(channels: number, width: number, multiple = 8): number {
  return Math.ceil((channels * width) / multiple) * multiple;
}
