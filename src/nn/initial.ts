import { noGrad } from "../tensor/autograd.js";
import { zeros } from "../tensor/operators.generated.js";
import { scope } from "../tensor/scope.js";
import { floatTensor, type Tensor } from "../tensor/tensor.js";
import { parameter } from "./module.js";

/** Where a layer starts, if not from PyTorch's uniform draw. */
export interface Initial {
  /** Of normally drawn weights; 0 gives zeros. */
  deviation?: number;
  /** One value for all outputs, or one for each. */
  bias?: number | readonly number[];
}

/** Drawn as PyTorch draws the weights and biases of a layer with `fanIn` inputs to each output. */
export function uniformParameter(shape: number[], fanIn: number): Tensor {
  const bound = 1 / Math.sqrt(fanIn);
  return scope(() => parameter(zeros(shape).uniform_({ from: -bound, to: bound })));
}

export function normalParameter(shape: number[], deviation: number): Tensor {
  return scope(() => parameter(zeros(shape).normal_({ std: deviation })));
}

export function initialize(weight: Tensor, bias: Tensor | null, initial: Initial = {}): void {
  noGrad(() => {
    if (initial.deviation !== undefined) weight.normal_({ std: initial.deviation });
    if (initial.bias !== undefined) bias?.copy_(floatTensor([initial.bias].flat()));
  });
}

/** The bias at which a sigmoid starts at 1%, so that the many negatives do not swamp the first steps. */
export const RARE_BIAS = -Math.log(99);
