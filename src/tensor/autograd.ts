import { bridge } from "./bridge.js";
import { scope, type Synchronous } from "./scope.js";
import type { Tensor } from "./tensor.js";

let isDifferentiating = true;

export function gradientsAreOn(): boolean {
  return isDifferentiating;
}

/** A scope in which no operation is recorded for differentiation. */
export function noGrad<T>(body: () => Synchronous<T>): T {
  const before = isDifferentiating;
  bridge().setGradMode((isDifferentiating = false));
  try {
    return scope<T>(body);
  } finally {
    bridge().setGradMode((isDifferentiating = before));
  }
}

/** A stretch from weights to `ends` that autograd did not see, and that differentiates itself. */
interface Deferred {
  /** Freed once they have served. */
  ends: Tensor[];
  /** From the gradients of the ends to those of the weights. */
  backward(slopes: (Tensor | null)[]): Map<Tensor, Tensor | null>;
}

const deferred: Deferred[] = [];

/** Makes a stretch part of the next call of `gradients`. */
export function deferGradients(stretch: Deferred): void {
  deferred.push(stretch);
}

/** After a forward pass that failed, or whose gradients have been taken. */
export function dropDeferred(): void {
  for (const end of deferred.splice(0).flatMap(({ ends }) => ends)) end.dispose();
}

/** The gradient of a scalar for each input; null for an input that it does not depend on. */
export function gradients(output: Tensor, inputs: readonly Tensor[]): (Tensor | null)[] {
  try {
    const slopes = bridge().grad(
      [output],
      [...inputs, ...deferred.flatMap(({ ends }) => ends)],
      [],
    );
    const ofEnds = slopes.splice(inputs.length);
    return deferred.reduce((sums, stretch) => {
      const own = stretch.backward(ofEnds.splice(0, stretch.ends.length));
      return sums.map((sum, at) => {
        const added = own.get(inputs[at]!) ?? null;
        return sum && added ? sum.add(added) : (sum ?? added);
      });
    }, slopes);
  } finally {
    dropDeferred();
  }
}
