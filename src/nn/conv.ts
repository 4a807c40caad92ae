import type { Tensor } from "../tensor/tensor.js";
import {
  type Activation,
  type ConvGeometry,
  type ConvWeights,
  convolve,
  FusableConv,
} from "./fused-conv.js";
import { type Initial, initialize, uniformParameter } from "./initial.js";

export interface ConvOptions {
  kernel?: number;
  stride?: number;
  groups?: number;
  activation?: Activation;
}

/** Padded so that a side that the stride divides shrinks by exactly the stride. */
export function geometryOf({ kernel = 1, stride = 1, groups = 1 }: ConvOptions): ConvGeometry {
  const padding = (kernel - 1) >> 1;
  return { stride: [stride, stride], padding: [padding, padding], dilation: [1, 1], groups };
}

export class Conv2d extends FusableConv {
  readonly weight: Tensor;
  readonly bias: Tensor | null;

  constructor(
    from: number,
    to: number,
    options: ConvOptions & { bias?: boolean; initial?: Initial } = {},
  ) {
    super(geometryOf(options), options.activation ?? "none");
    const { kernel = 1, groups = 1, bias = true } = options;
    const fanIn = (from / groups) * kernel * kernel;
    this.weight = uniformParameter([to, from / groups, kernel, kernel], fanIn);
    this.bias = bias ? uniformParameter([to], fanIn) : null;
    initialize(this.weight, this.bias, options.initial);
  }

  folded(): ConvWeights {
    return this;
  }

  protected unfused(x: Tensor): Tensor {
    return convolve(x, this, this.geometry);
  }
}
