import { Matrix } from "ml-matrix";
import { sumOf } from "../../lists/numbers.js";
import { t95 } from "../distributions.js";
import { halfWidth } from "./intervals.js";
import { curvature, evaluate, solvePositive, type Maximum, type Objective } from "./maximize.js";

/** The chance of a seed's outcome. It also writes that chance's derivatives into `derivatives`. */
export type Chance<Outcome> = (
  parameters: readonly number[],
  outcome: Outcome,
  derivatives: number[],
) => number;

export function logLikelihood<Outcome extends { count: number }>(
  chance: Chance<Outcome>,
  outcomes: readonly Outcome[],
): Objective {
  return (parameters, gradient) => {
    const derivatives = parameters.map(() => 0);
    let total = 0;
    for (const outcome of outcomes) {
      const probability = chance(parameters, outcome, derivatives);
      if (!(probability > 0 && probability <= 1)) return -Infinity;
      total += outcome.count * Math.log(probability);
      const weight = outcome.count / probability;
      for (let at = 0; at < derivatives.length; at++) gradient[at]! += weight * derivatives[at]!;
    }
    return total;
  };
}

/** A function of the parameters, on a scale where its error is roughly normal. */
export type Quantity = (parameters: readonly number[]) => number;

export interface QuantityError {
  /** Takes seeds as independent. */
  se: number;
  /** The sandwich by dish; null with too few dishes. */
  clusterSe: number | null;
  /** Of the 95% interval. */
  halfWidth: number;
}

/** Null where the data do not determine the quantity. */
export type Errors = (quantity: Quantity) => QuantityError | null;

/**
 * Delta-method errors at a maximum, given each dish's log-likelihood. The dishes are "replicates"
 * of one treatment, or a "regression" across several.
 *
 * The sandwich is too small where a few dishes decide a parameter, so intervals use the jackknife,
 * with one Newton step towards the fit without each dish.
 */
export function errorsAt(
  maximum: Maximum,
  dishes: readonly Objective[],
  design: "replicates" | "regression",
): Errors {
  const { point, free } = maximum;
  if (free.length === 0) return () => null;
  const parts = dishes.map((dish) => {
    const { gradient } = evaluate(dish, point);
    const score = Matrix.columnVector(free.map((at) => gradient[at]!));
    return { score, information: curvature(dish, maximum, gradient) };
  });
  const zeros = (): Matrix => Matrix.zeros(free.length, free.length);
  const information = parts.reduce((total, part) => total.add(part.information), zeros());
  const covariance = solvePositive(information, Matrix.eye(free.length));
  if (!covariance) return () => null;

  const df = dishes.length - (design === "replicates" ? 1 : free.length);
  const [sandwich, jackknife] = [zeros(), zeros()];
  for (const part of parts) {
    const influence = covariance.mmul(part.score).mul(Math.sqrt(dishes.length / df));
    const leftOut = solvePositive(Matrix.sub(information, part.information), part.score);
    const shift = leftOut?.mul(Math.sqrt(1 - 1 / dishes.length)) ?? influence;
    sandwich.add(influence.mmul(influence.transpose()));
    jackknife.add(shift.mmul(shift.transpose()));
  }
  const t = t95(df);

  return (quantity) => {
    const slopes = free.map((at) => {
      const moved = (step: number): number => quantity(point.with(at, point[at]! + step));
      return (moved(1e-7) - moved(-1e-7)) / 2e-7;
    });
    const deviation = (matrix: Matrix): number =>
      Math.sqrt(
        Math.max(
          0,
          sumOf(slopes, (a, i) => sumOf(slopes, (b, j) => a * matrix.get(i, j) * b)),
        ),
      );
    const se = deviation(covariance);
    if (!(se > 0 && se < Infinity)) return null;
    if (df < 1) return { se, clusterSe: null, halfWidth: halfWidth(se, null, t) };
    return {
      se,
      clusterSe: deviation(sandwich),
      halfWidth: halfWidth(se, deviation(jackknife), t),
    };
  };
}
