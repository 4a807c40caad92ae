import { bridge } from "./bridge.js";
import { scope, type Synchronous } from "./scope.js";
import type { Tensor } from "./tensor.js";

/** A scope in which no operation is recorded for differentiation. */
export function noGrad<T>(body: () => Synchronous<T>): T {
  const before = bridge().setGradMode(false);
  try {
    return scope<T>(body);
  } finally {
    bridge().setGradMode(before);
  }
}

/** The gradient of a scalar for each input; null for an input that it does not depend on. */
export function gradients(output: Tensor, inputs: readonly Tensor[]): (Tensor | null)[] {
  return bridge().grad(output, inputs);
}
