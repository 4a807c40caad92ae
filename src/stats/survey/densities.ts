import { mean, sumOf } from "../../lists/numbers.js";
import { t95, z95 } from "../distributions.js";
import { halfWidth, logBounds } from "../fitting/intervals.js";
import type { Bounds } from "../results.js";
import { variance } from "../summaries.js";

/** One plot's plants of one group. */
export interface Tally {
  count: number;
  area: number;
  block: string | null;
}

export function meanDensity(plots: readonly Tally[]): number {
  return mean(plots.map(({ count, area }) => count / area));
}

/** Variance of the log of the mean density that counting (Poisson) noise gives. */
function countingVariance(plots: readonly Tally[]): number {
  return sumOf(plots, ({ area }) => 1 / area) / plots.length ** 2 / meanDensity(plots);
}

function relativeDensities(plots: readonly Tally[]): number[] {
  const density = meanDensity(plots);
  return plots.map(({ count, area }) => count / area / density);
}

function informative(treatments: readonly Tally[][]): Tally[][] {
  return treatments.filter((plots) => plots.length > 1 && meanDensity(plots) > 0);
}

/** Pearson's χ² between replicate plots, per degree of freedom. */
export function dispersionOf(treatments: readonly Tally[][]): number | null {
  const used = informative(treatments);
  const chiSquare = sumOf(used, (plots) => {
    const rate = sumOf(plots, ({ count }) => count) / sumOf(plots, ({ area }) => area);
    return sumOf(plots, ({ count, area }) => (count - rate * area) ** 2 / (rate * area));
  });
  return used.length > 0 ? chiSquare / sumOf(used, (plots) => plots.length - 1) : null;
}

/**
 * The squared coefficient of variation between plots, beyond counting noise. It is pooled over
 * treatments by moments; those with few plants say little and weigh little.
 */
export function patchinessOf(treatments: readonly Tally[][]): number {
  const parts = informative(treatments).map((plots) => {
    const noise = countingVariance(plots) * plots.length;
    const df = plots.length - 1;
    return { excess: variance(relativeDensities(plots)) - noise, weight: df / (1 + noise) ** 2 };
  });
  const excess = sumOf(parts, (p) => p.weight * p.excess) / sumOf(parts, (p) => p.weight);
  return Math.max(0, excess || 0);
}

/**
 * Half-width on the log scale. A few skewed counts often miss their own patches, so the interval
 * is at least what the whole survey's patchiness would give.
 */
function logHalfWidth(plots: readonly Tally[], patchiness: number): number {
  const pooled = Math.sqrt(countingVariance(plots) + patchiness / plots.length);
  const own =
    plots.length > 1 ? Math.sqrt(variance(relativeDensities(plots)) / plots.length) : null;
  return halfWidth(pooled, own, t95(plots.length - 1));
}

export function densityBounds(plots: readonly Tally[], patchiness: number): Bounds {
  const density = meanDensity(plots);
  if (density > 0) {
    const width = logHalfWidth(plots, patchiness);
    return { low: density * Math.exp(-width), high: density * Math.exp(width) };
  }
  // The negative binomial density at which all plots are empty with a chance of 2.5%.
  const perPlot = -Math.log(0.025) / plots.length;
  const squaredCv = Math.max(patchiness, 1e-9);
  const area = mean(plots.map((plot) => plot.area));
  return { low: 0, high: Math.expm1(perPlot * squaredCv) / squaredCv / area };
}

/** Each treated plot's untreated one, where both treatments have one plot in the same blocks. */
function partnersOf(treated: readonly Tally[], untreated: readonly Tally[]): Tally[] | null {
  const byBlock = new Map(untreated.map((plot) => [plot.block, plot]));
  const partners = treated.flatMap((plot) => byBlock.get(plot.block) ?? []);
  const matched = new Set(partners).size;
  return matched > 2 && matched === treated.length && matched === untreated.length
    ? partners
    : null;
}

/** Interval of the treated density over the untreated one, which must be above 0. */
export function ratioBounds(
  treated: readonly Tally[],
  untreated: readonly Tally[],
  patchiness: number,
): Bounds | null {
  const ratio = meanDensity(treated) / meanDensity(untreated);
  if (ratio === 0) {
    const lean = meanDensity(untreated) * Math.exp(-logHalfWidth(untreated, patchiness) / z95);
    return { low: 0, high: densityBounds(treated, patchiness).high / lean };
  }
  const counting = countingVariance(treated) + countingVariance(untreated);
  const partners = partnersOf(treated, untreated);
  if (partners) {
    const theirs = relativeDensities(partners);
    const gaps = relativeDensities(treated).map((own, at) => own - theirs[at]!);
    const se = Math.sqrt(variance(gaps) / gaps.length);
    return logBounds(ratio, halfWidth(Math.sqrt(counting), se, t95(gaps.length - 1)));
  }
  const sides = [treated, untreated];
  const pooled = Math.sqrt(counting + sumOf(sides, (plots) => patchiness / plots.length));
  if (sides.some((plots) => plots.length < 2)) return logBounds(ratio, z95 * pooled);
  const errors = sides.map((plots) => variance(relativeDensities(plots)) / plots.length);
  const total = sumOf(errors, Number);
  const welchDf = total ** 2 / sumOf(errors, (error, at) => error ** 2 / (sides[at]!.length - 1));
  return logBounds(ratio, halfWidth(pooled, total > 0 ? Math.sqrt(total) : null, t95(welchDf)));
}
