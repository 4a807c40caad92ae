import { ones, zeros } from "../tensor/operators.generated.js";
import { scope } from "../tensor/scope.js";
import type { Tensor } from "../tensor/tensor.js";
import { Module, parameter } from "./module.js";

export interface NormSettings {
  eps: number;
  momentum: number;
  /** Nothing in it is learnt or updated, as suits pretrained weights and small batches. */
  frozen?: boolean;
}

export class BatchNorm2d extends Module {
  readonly weight: Tensor;
  readonly bias: Tensor;
  readonly runningMean: Tensor;
  readonly runningVar: Tensor;

  constructor(
    channels: number,
    readonly settings: NormSettings,
  ) {
    super();
    const own = (tensor: Tensor): Tensor => (settings.frozen ? tensor.keep() : parameter(tensor));
    this.weight = scope(() => own(ones([channels])));
    this.bias = scope(() => own(zeros([channels])));
    this.runningMean = zeros([channels]).keep();
    this.runningVar = ones([channels]).keep();
  }

  forward(x: Tensor): Tensor {
    const { weight, bias, runningMean, runningVar } = this;
    const { momentum, eps, frozen } = this.settings;
    const training = this.training && !frozen;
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
