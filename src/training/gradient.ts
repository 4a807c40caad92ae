// A batch's gradient, from its parts: those that a rank takes one after another for want of memory,
// and those of the other ranks.
import { DIVISOR, type Losses } from "../detectors/detector.js";
import { gradients, noGrad } from "../tensor/autograd.js";
import { flattenAll, full, stack } from "../tensor/operators.generated.js";
import type { Ranks } from "../tensor/ranks.js";
import { scope } from "../tensor/scope.js";
import type { Tensor } from "../tensor/tensor.js";

/** One part's forward pass. */
export interface Forward {
  losses: Losses;
  total: Tensor;
  viewCount: number;
}

/** What is logged of one part. It stays on the device until it is read. */
export interface PartLosses {
  names: string[];
  /** Each named loss, and then the part's weight. */
  values: Tensor;
}

export interface Gradient {
  /** Of each weight, times `scale`. */
  slopes: (Tensor | null)[];
  scale: Tensor;
  /** A scalar that is finite only if every part's loss is. */
  total: Tensor;
  parts: PartLosses[];
}

function logged(losses: Losses, weight: Tensor): PartLosses {
  const values = noGrad(() => stack([...Object.values(losses), weight]));
  return { names: Object.keys(losses), values };
}

/** `lossScale` keeps fp16's small gradients from vanishing. */
export function wholeGradient(
  forward: () => Forward,
  weights: readonly Tensor[],
  lossScale: Tensor,
): Gradient {
  // The inner scope drops our handles on activations, so the backward pass frees them as it goes.
  const { losses, total } = scope(forward);
  const slopes = gradients(total.mul(lossScale), weights);
  return { slopes, scale: lossScale, total, parts: [logged(losses, lossScale)] };
}

/**
 * A detector divides its losses by a count of positives, of at least 1. Each part is multiplied by
 * its own count and their sum is divided by all, which gives the gradient of the joint batch.
 */
export function jointGradient(
  forwards: readonly (() => Forward)[],
  weights: readonly Tensor[],
  lossScale: Tensor,
  ranks: Ranks,
): Gradient {
  const scalar = (value: number): Tensor =>
    full([], value, { device: lossScale.device, dtype: lossScale.dtype });
  const shapes = [...weights, scalar(0), scalar(0)];
  const sums = noGrad(() => flattenAll(shapes).fill_(0));
  const parts = forwards.map((forward) =>
    scope(() => {
      const { losses, total, viewCount } = scope(forward);
      const count = losses[DIVISOR] ?? scalar(viewCount);
      const weight = count.clamp({ min: 1 });
      const slopes = gradients(total.mul(weight).mul(lossScale), weights);
      noGrad(() => {
        const dense = slopes.map((slope, at) => slope ?? weights[at]!.zerosLike());
        sums.add_(flattenAll([...dense, count, total]));
      });
      return logged(losses, weight);
    }),
  );
  ranks.sum_(sums);
  const slopes = sums.unflattenAll(shapes);
  const [count, total] = slopes.splice(weights.length) as [Tensor, Tensor];
  return { slopes, scale: count.clamp({ min: 1 }).mul(lossScale), total, parts };
}

/** The weighted mean of parts' losses, as read from `PartLosses`. */
export function meanLosses(parts: { names: string[]; values: number[] }[]): Record<string, number> {
  const whole = parts.reduce((sum, { values }) => sum + values.at(-1)!, 0);
  const means: Record<string, number> = {};
  for (const { names, values } of parts) {
    names.forEach((name, at) => {
      means[name] = (means[name] ?? 0) + values[at]! * (values.at(-1)! / whole);
    });
  }
  return means;
}
