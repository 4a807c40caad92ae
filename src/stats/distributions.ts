import betainc from "@stdlib/math-base-special-betainc";
import erfc from "@stdlib/math-base-special-erfc";
import chiSquareQuantile from "@stdlib/stats-base-dists-chisquare-quantile";
import tQuantile from "@stdlib/stats-base-dists-t-quantile";

/** Half-width of a 95% interval, in known standard errors. */
export const z95 = 1.959963984540054;

const knownT95 = new Map<number, number>();

/** Half-width of a 95% interval, in standard errors estimated on `df` degrees of freedom. */
export function t95(df: number): number {
  // Every point of every band asks, and the quantile is slow.
  return knownT95.getOrInsertComputed(df, () => tQuantile(0.975, df));
}

/** How many times its estimate a variance may be, at the top of its 95% interval. */
export function varianceReach(df: number): number {
  return df / chiSquareQuantile(0.025, df);
}

export function normalCdf(z: number): number {
  return erfc(-z / Math.SQRT2) / 2;
}

export function normalDensity(z: number): number {
  return Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);
}

/** P(F > f). */
export function fTail(f: number, df: number, residualDf: number): number {
  return betainc(residualDf / (residualDf + df * Math.max(f, 0)), residualDf / 2, df / 2);
}

const rangeStep = 0.04;
const rangeNodes = 450;

/** ln P(the range of `groups` standard normals > w), at w = 0, rangeStep, 2·rangeStep, ... */
function logRangeTails(groups: number): number[] {
  // The lowest value z runs over a grid of the same step, so that z + w lies on it too.
  const lowest = -14;
  const span = 550;
  const above = Array.from({ length: span + rangeNodes }, (_, at) =>
    normalCdf(-lowest - at * rangeStep),
  );
  const stride = 4;
  const tails = new Array<number>(rangeNodes).fill(0);
  for (let at = 0; at < span; at += stride) {
    const density = groups * normalDensity(lowest + at * rangeStep) * above[at]! ** (groups - 1);
    for (let node = 0; node < rangeNodes; node++) {
      const anyBeyond = -Math.expm1((groups - 1) * Math.log1p(-above[at + node]! / above[at]!));
      tails[node]! += density * anyBeyond * stride * rangeStep;
    }
  }
  return tails.map(Math.log);
}

const rangeTables = new Map<number, number[]>();

/**
 * P(Q > q) for the studentized range. stdlib's takes over a millisecond a call and a trial can have
 * thousands of pairs, so the inner integral is tabulated once for each number of groups.
 */
export function studentizedRangeTail(q: number, groups: number, df: number): number {
  const table = rangeTables.get(groups) ?? logRangeTails(groups);
  rangeTables.set(groups, table);
  const rangeTail = (range: number): number => {
    const node = Math.max(1, Math.floor(range / rangeStep));
    if (node > rangeNodes - 3) return 0;
    // Cubic through the four nearest nodes.
    const x = range / rangeStep - node;
    const outer = (x * (x - 1) * (table[node + 2]! * (x + 1) - table[node - 1]! * (x - 2))) / 6;
    const inner = ((x + 1) * (x - 2) * (table[node]! * (x - 1) - table[node + 1]! * x)) / 2;
    return Math.exp(outer + inner);
  };
  // Trapezoid rule over the logarithm of the estimated deviation.
  const spread = 1 / Math.sqrt(2 * df);
  const step = Math.min(spread / 2, 0.06);
  let tail = 0;
  let total = 0;
  for (let u = -9 * spread - 16 / df; u < 7 * spread; u += step) {
    const deviation = Math.exp(u);
    const weight = Math.exp(df * (u - (deviation * deviation - 1) / 2));
    tail += weight * rangeTail(q * deviation);
    total += weight;
  }
  return Math.min(1, tail / total);
}
