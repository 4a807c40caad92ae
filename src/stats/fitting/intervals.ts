import { sumOf } from "../../lists/numbers.js";
import { t95, z95 } from "../distributions.js";
import type { Bounds, CurvePoint } from "../results.js";

/**
 * Student's interval on the error between dishes. A few dishes can agree by chance, so it is never
 * let be narrower than the interval that takes seeds as independent.
 */
export function halfWidth(se: number, clusterSe: number | null, t: number): number {
  return Math.max(z95 * se, clusterSe === null ? 0 : t * clusterSe);
}

/** A dish's share of a pooled ratio, such as germinated over sown. */
interface RatioPart {
  top: number;
  bottom: number;
}

/** Half-width for Σtop / Σbottom, whose error would be `se` were seeds independent. */
export function ratioHalfWidth(parts: readonly RatioPart[], se: number): number {
  const bottom = sumOf(parts, (part) => part.bottom);
  const ratio = sumOf(parts, (part) => part.top) / bottom;
  const df = parts.length - 1;
  if (df === 0) return halfWidth(se, null, NaN);
  // The jackknife: how far the ratio moves without each dish.
  const shifts = sumOf(
    parts,
    (part) => ((part.top - ratio * part.bottom) / (bottom - part.bottom)) ** 2,
  );
  return halfWidth(se, Math.sqrt((shifts * df) / parts.length), t95(df));
}

/** Wilson's interval, for the number of seeds at which the normal one would have this half-width. */
export function proportionBounds(share: number, width: number): Bounds {
  return wilson(share, width ** 2 / (share * (1 - share)));
}

/** `pull` is z²/n. */
function wilson(share: number, pull: number): Bounds {
  const center = share + pull / 2;
  const reach = Math.sqrt(pull * share * (1 - share) + pull ** 2 / 4);
  return {
    low: Math.max(0, Math.min(share, (center - reach) / (1 + pull))),
    high: Math.min(1, Math.max(share, (center + reach) / (1 + pull))),
  };
}

/** Interval of a pooled share, from each dish's successes and trials. */
export function pooledShareBounds(parts: readonly RatioPart[]): Bounds {
  const trials = sumOf(parts, (part) => part.bottom);
  const share = sumOf(parts, (part) => part.top) / trials;
  const se = Math.sqrt((share * (1 - share)) / trials);
  if (se === 0) return wilson(share, z95 ** 2 / trials);
  return proportionBounds(share, ratioHalfWidth(parts, se));
}

/** From a half-width on the log scale. Null past a millionfold, where it would say nothing. */
export function logBounds(value: number, width: number | undefined): Bounds | null {
  if (width === undefined || !(width < Math.log(1e6))) return null;
  return scaleBounds({ low: Math.exp(-width), high: Math.exp(width) }, value);
}

export function scaleBounds({ low, high }: Bounds, factor: number): Bounds {
  return factor < 0
    ? { low: high * factor, high: low * factor }
    : { low: low * factor, high: high * factor };
}

export function logit(share: number): number {
  return Math.log(share / (1 - share));
}

/** From a half-width on the logit scale. A share of exactly 0 or 1 is its own band. */
export function bandPoint(x: number, share: number, width: number | undefined): CurvePoint {
  const percent = 100 * share;
  if (share <= 0 || share >= 1) return { x, percent, low: percent, high: percent };
  if (width === undefined) return { x, percent, low: null, high: null };
  const shifted = (by: number): number => 100 / (1 + Math.exp(-logit(share) - by));
  return { x, percent, low: shifted(-width), high: shifted(width) };
}
