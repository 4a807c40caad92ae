import { groupsOf } from "../../lists/group.js";
import { largest, smallest, sumOf } from "../../lists/numbers.js";
import { logisticShare } from "../curves/log-logistic.js";
import { errorsAt, logLikelihood, type Chance, type Errors } from "../fitting/likelihood.js";
import { maximize } from "../fitting/maximize.js";

/** A dish's final count. Doses are scaled so that the highest is 1. */
export interface DosedDish {
  dose: number;
  seeds: number;
  germinated: number;
}

export type Shape = "falling" | "rising" | "hormesis";

export interface DoseCurve {
  shape: Shape;
  /** ln e, ln b, the share at dose 0, and for a rising curve its ceiling, for hormesis f. */
  parameters: number[];
  logLik: number;
  errorOf: Errors;
}

export const formulas: Record<Shape, string> = {
  falling: "u / (1 + (x/EC50)ᵇ)",
  rising: "u + (top − u) / (1 + (EC50/x)ᵇ)",
  hormesis: "(u + f·x) / (1 + (x/e)ᵇ) (Brain-Cousens)",
};

/** The share that germinates. All three shapes pass from u + f·x to a far level. */
export function shareAt(
  shape: Shape,
  parameters: readonly number[],
  dose: number,
  derivatives: number[] = [],
): number {
  const [logMiddle, logSlope, start, extra = 0] = parameters as [number, number, number, number?];
  const slope = Math.exp(logSlope);
  const passed = logisticShare(dose, Math.exp(logMiddle), slope);
  const near = start + (shape === "hormesis" ? extra * dose : 0);
  const far = shape === "rising" ? extra : 0;
  const steepness = (far - near) * passed * (1 - passed) * slope;
  derivatives[0] = -steepness;
  derivatives[1] = dose > 0 ? steepness * (Math.log(dose) - logMiddle) : 0;
  derivatives[2] = 1 - passed;
  if (shape !== "falling") derivatives[3] = shape === "rising" ? passed : dose * (1 - passed);
  return near * (1 - passed) + far * passed;
}

interface Outcome {
  dose: number;
  germinated: boolean;
  count: number;
}

function outcomesOf(dishes: readonly DosedDish[]): Outcome[] {
  const { dose } = dishes[0]!;
  const count = sumOf(dishes, (dish) => dish.germinated);
  return [
    { dose, germinated: true, count },
    { dose, germinated: false, count: sumOf(dishes, (dish) => dish.seeds) - count },
  ].filter((outcome) => outcome.count > 0);
}

export function pooledShare(dishes: readonly DosedDish[]): number {
  return sumOf(dishes, (dish) => dish.germinated) / sumOf(dishes, (dish) => dish.seeds);
}

/** Binomial likelihood, from a start at each of a few doses. `dishes` are in order of dose. */
export function fitDoseCurve(shape: Shape, dishes: readonly DosedDish[]): DoseCurve {
  const chance: Chance<Outcome> = (parameters, { dose, germinated }, derivatives) => {
    const share = shareAt(shape, parameters, dose, derivatives);
    if (germinated) return share;
    derivatives.forEach((derivative, at) => (derivatives[at] = -derivative));
    return 1 - share;
  };
  const byDose = groupsOf(dishes, (dish) => dish.dose);
  const objective = logLikelihood(chance, byDose.flatMap(outcomesOf));
  const inner = (share: number): number => 0.02 + 0.96 * share;
  const lowest = Math.log(smallest(dishes, (dish) => dish.dose || 1));
  const extra = {
    falling: { start: [], lower: [], upper: [] },
    rising: { start: [inner(largest(byDose, pooledShare))], lower: [0], upper: [1] },
    hormesis: { start: [0], lower: [-1], upper: [Infinity] },
  }[shape];
  const best = [lowest, lowest / 2, 0]
    .map((logMiddle) =>
      maximize(objective, {
        start: [logMiddle, Math.log(2), inner(pooledShare(byDose[0]!)), ...extra.start],
        lower: [lowest - 7, shape === "hormesis" ? 0 : -2, 0, ...extra.lower],
        upper: [7, 4.5, 1, ...extra.upper],
      }),
    )
    .reduce((a, b) => (b.value > a.value ? b : a));
  const byDish = dishes.map((dish) => logLikelihood(chance, outcomesOf([dish])));
  const errorOf = errorsAt(best, byDish, "regression");
  return { shape, parameters: best.point, logLik: best.value, errorOf };
}

/** ln of the dose at which `effect` of the control's germination is lost, or of the rise gained. */
export function logEffectiveDose(
  shape: Shape,
  parameters: readonly number[],
  effect: number,
): number {
  if (shape !== "hormesis") {
    return parameters[0]! + Math.log(effect / (1 - effect)) / Math.exp(parameters[1]!);
  }
  let [low, high] = [parameters[0]! - 15, parameters[0]! + 15];
  for (let halving = 0; halving < 60; halving++) {
    const middle = (low + high) / 2;
    if (shareAt(shape, parameters, Math.exp(middle)) > (1 - effect) * parameters[2]!) low = middle;
    else high = middle;
  }
  return low;
}
