import { BatchNorm2d } from "../../nn/batch-norm.js";
import { Conv2d, type ConvOptions } from "../../nn/conv.js";
import { FusedConvSilu } from "../../nn/fused-conv.js";
import { Module } from "../../nn/module.js";
import type { Tensor } from "../../tensor/tensor.js";

/** A module from one feature map to another. */
export interface Block extends Module {
  forward(x: Tensor): Tensor;
}

/** Convolution, batch normalisation and SiLU. */
export class ConvBlock extends Module {
  readonly conv: Conv2d;
  readonly bn: BatchNorm2d;
  #fused: FusedConvSilu | undefined;

  constructor(from: number, to: number, options: Omit<ConvOptions, "bias"> = {}) {
    super();
    this.conv = new Conv2d(from, to, { ...options, bias: false });
    this.bn = new BatchNorm2d(to, { eps: 1e-3, momentum: 0.03 });
  }

  forward(x: Tensor): Tensor {
    return this.#fused?.forward(x) ?? this.bn.forward(this.conv.forward(x)).silu();
  }

  protected override setFused(fused: boolean): void {
    this.#fused?.dispose();
    const { weight, geometry } = this.conv;
    this.#fused = fused ? new FusedConvSilu(this.bn.fold(weight), geometry) : undefined;
  }
}
