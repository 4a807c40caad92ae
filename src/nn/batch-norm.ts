import { ones, zeros } from "../tensor/operators.generated.js";
import { scope } from "../tensor/scope.js";
import type { Tensor } from "../tensor/tensor.js";
import { Module, parameter } from "./module.js";

export class BatchNorm2d extends Module {
  readonly weight: Tensor;
  readonly bias: Tensor;
  readonly runningMean: Tensor;
  readonly runningVar: Tensor;

  constructor(
    channels: number,
    private readonly settings: { eps: number; momentum: number },
  ) {
    super();
    this.weight = scope(() => parameter(ones([channels])));
    this.bias = scope(() => parameter(zeros([channels])));
    this.runningMean = zeros([channels]).keep();
    this.runningVar = ones([channels]).keep();
  }

  forward(x: Tensor): Tensor {
    const { weight, bias, runningMean, runningVar, training } = this;
    const { momentum, eps } = this.settings;
    return x.batchNorm(weight, bias, runningMean, runningVar, training, momentum, eps, true);
  }

  /** One convolution that equals, at inference, a bias-free one with `kernel` followed by this. */
  fold(kernel: Tensor): { weight: Tensor; bias: Tensor } {
    const gain = this.weight.mul(this.runningVar.add(this.settings.eps).rsqrt());
    return {
      weight: kernel.mul(gain.reshape([-1, 1, 1, 1])),
      bias: this.bias.sub(this.runningMean.mul(gain)),
    };
  }
}
