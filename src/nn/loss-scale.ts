import { DType } from "../tensor/dtype.js";
import { full } from "../tensor/operators.generated.js";
import type { Runtime } from "../tensor/runtime.js";
import type { Tensor } from "../tensor/tensor.js";

const FIRST_SCALE = 2 ** 10;
const STEPS_TO_DOUBLE = 500;

/**
 * fp16 rounds small gradients to zero, so its loss is multiplied by as much as does not overflow.
 * Other precisions keep a scale of 1. It finds its level within steps, and is not checkpointed.
 */
export class LossScale {
  readonly value: Tensor;
  readonly #soundSteps: Tensor | undefined;

  constructor({ device, precision }: Runtime) {
    const adapts = precision === "fp16";
    this.value = full([], adapts ? FIRST_SCALE : 1, { dtype: DType.float32, device }).keep();
    this.#soundSteps = adapts ? full([], 0, { dtype: DType.int32, device }).keep() : undefined;
  }

  /** After each step. Returns 1 where it was rejected for a cause that a lower scale cannot cure. */
  adapt(rejected: Tensor, loss: Tensor): Tensor {
    if (!this.#soundSteps) return rejected;
    const isCurable = this.value.gt(1).mul(loss.isFinite());
    this.value.updateLossScale_(this.#soundSteps, rejected, 2, 0.5, STEPS_TO_DOUBLE);
    return rejected.mul(isCurable.eq(0));
  }

  dispose(): void {
    this.value.dispose();
    this.#soundSteps?.dispose();
  }
}
