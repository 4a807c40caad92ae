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
  /** A batch moves the running statistics by at least this share. */
  leastMomentum = 0;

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
    const { eps, frozen } = this.settings;
    const momentum = Math.max(this.settings.momentum, this.leastMomentum);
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

/**
 * At the usual momentum the statistics trail weights that change as fast as a short run's do, and
 * the gap compounds from layer to layer. The averaged model smooths this momentum's noise away.
 */
const LEAST_MOMENTUM = 0.2;
/** By then a plain mean moves less than that. */
export const PACED_STEPS = 1 / LEAST_MOMENTUM;

function normsOf(network: Module): BatchNorm2d[] {
  return [...network.modules()].flatMap(([, module]) =>
    module instanceof BatchNorm2d && !module.settings.frozen ? [module] : [],
  );
}

/** What a forward pass in training changes. */
export function runningStatistics(network: Module): Tensor[] {
  return normsOf(network).flatMap(({ runningMean, runningVar }) => [runningMean, runningVar]);
}

/**
 * Makes a network's running statistics a plain mean over its first steps. They start at a variance
 * of 1, of which the usual momentum leaves enough to spoil a short run's inference.
 */
export function paceStatistics(network: Module, stepsTaken: number): void {
  for (const norm of normsOf(network))
    norm.leastMomentum = Math.max(LEAST_MOMENTUM, 1 / (stepsTaken + 1));
}
