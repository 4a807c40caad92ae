import { mean, sum, sumOf } from "../lists/numbers.js";

const ITERATIONS = 30;
/** Keeps a component from collapsing onto equal scores. */
const LEAST_VARIANCE = 1e-4;

interface Component {
  weight: number;
  mean: number;
  variance: number;
}

function fitted(scores: readonly number[], shares: readonly number[]): Component {
  const weight = sum(shares);
  const middle = sumOf(scores, (score, at) => score * shares[at]!) / weight;
  const variance = sumOf(scores, (score, at) => (score - middle) ** 2 * shares[at]!) / weight;
  return { weight, mean: middle, variance: Math.max(LEAST_VARIANCE, variance) };
}

function logDensity(score: number, { weight, mean: middle, variance }: Component): number {
  return Math.log(weight) - (Math.log(variance) + (score - middle) ** 2 / variance) / 2;
}

/**
 * Fits two Gaussians to a class's scores by expectation and maximisation: mistakes and objects.
 * Gives the lowest score that belongs to the objects, or undefined where the scores do not split.
 */
export function splitScore(scores: readonly number[]): number | undefined {
  const overall = mean(scores);
  let shares = scores.map((score) => Number(score > overall));
  let lowMean = overall;
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    const high = fitted(scores, shares);
    const low = fitted(
      scores,
      shares.map((share) => 1 - share),
    );
    lowMean = low.mean;
    shares = scores.map(
      (score) => 1 / (1 + Math.exp(logDensity(score, low) - logDensity(score, high))),
    );
  }
  // A wide upper component also wins in the far tail of a narrow lower one.
  const objects = scores.filter((score, at) => shares[at]! > 0.5 && score > lowMean);
  return objects.length > 0 ? Math.min(...objects) : undefined;
}
