import { ones, zeros } from "../tensor/operators.generated.js";
import { scope } from "../tensor/scope.js";
import type { Tensor } from "../tensor/tensor.js";
import { Module, parameter } from "./module.js";

abstract class Norm extends Module {
  readonly weight: Tensor;
  readonly bias: Tensor;

  constructor(channels: number) {
    super();
    this.weight = scope(() => parameter(ones([channels])));
    this.bias = scope(() => parameter(zeros([channels])));
  }

  protected affine({ dtype }: Tensor): { weight: Tensor; bias: Tensor } {
    return { weight: this.weight.cast(dtype), bias: this.bias.cast(dtype) };
  }
}

/** Over the last dimension. */
export class LayerNorm extends Norm {
  forward(x: Tensor): Tensor {
    return x.layerNorm([x.size(-1)], this.affine(x));
  }
}

/** Groups of 8 channels, which at the usual 256 makes the usual 32 groups. */
export class GroupNorm extends Norm {
  forward(x: Tensor): Tensor {
    return x.groupNorm(x.size(1) / 8, this.affine(x));
  }
}
