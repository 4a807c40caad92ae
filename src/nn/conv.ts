import { zeros } from "../tensor/operators.generated.js";
import { scope } from "../tensor/scope.js";
import type { Tensor } from "../tensor/tensor.js";
import { Module, parameter } from "./module.js";

/** How a convolution walks its input, as [vertical, horizontal]. */
export interface ConvGeometry {
  stride: readonly number[];
  padding: readonly number[];
  dilation: readonly number[];
  groups: number;
}

export interface ConvOptions {
  kernel?: number;
  stride?: number;
  groups?: number;
  bias?: boolean;
}

/** Padded by half its kernel, and initialised as PyTorch does. */
export class Conv2d extends Module {
  readonly weight: Tensor;
  readonly bias: Tensor | null;
  readonly geometry: ConvGeometry;

  constructor(from: number, to: number, options: ConvOptions = {}) {
    super();
    const { kernel = 1, stride = 1, groups = 1, bias = true } = options;
    const bound = 1 / Math.sqrt((from / groups) * kernel * kernel);
    const drawn = (shape: number[]): Tensor =>
      scope(() => parameter(zeros(shape).uniform_({ from: -bound, to: bound })));
    this.weight = drawn([to, from / groups, kernel, kernel]);
    this.bias = bias ? drawn([to]) : null;
    const padding = kernel >> 1;
    this.geometry = {
      stride: [stride, stride],
      padding: [padding, padding],
      dilation: [1, 1],
      groups,
    };
  }

  /** Computes in the type of `x`; gradients return to the float32 weights through the cast. */
  forward(x: Tensor): Tensor {
    return x.conv2d(this.weight.cast(x.dtype), {
      bias: this.bias?.cast(x.dtype),
      ...this.geometry,
    });
  }
}
