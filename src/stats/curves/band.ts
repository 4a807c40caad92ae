import { sumOf } from "../../lists/numbers.js";
import { z95 } from "../distributions.js";
import { proportionBounds, ratioHalfWidth } from "../fitting/intervals.js";
import type { ObservedDish } from "../observations.js";
import type { CurvePoint } from "../results.js";

/** A dish's germinated seeds at any time, with each spread evenly over its interval. */
function germinatedBy({ spans }: ObservedDish, time: number): number {
  return sumOf(spans, ({ after, by, count }) => {
    if (by <= time) return count;
    return after >= time ? 0 : (count * (time - after)) / (by - after);
  });
}

/**
 * Puts a band around a fitted cumulative curve, of which `shares` are the heights at `times`. The
 * width comes from how the dishes' own counts scatter, since errors carried over from the
 * parameters explode where one dish decides the fraction. So it ends as final germination's does.
 */
export function bandAround(
  times: readonly number[],
  shares: readonly number[],
  dishes: readonly ObservedDish[],
): CurvePoint[] {
  const seeds = sumOf(dishes, (dish) => dish.seeds);
  const bounds = times.map((time, at) => {
    const share = Math.min(1 - 1e-12, Math.max(1e-12, shares[at]!));
    const parts = dishes.map((dish) => ({ top: germinatedBy(dish, time), bottom: dish.seeds }));
    // In a tail the counts may lie far from the curve; their scatter is then judged at their level.
    const seen = sumOf(parts, ({ top }) => top) / seeds;
    const spread = seen * (1 - seen);
    const inflation =
      spread > 0
        ? ratioHalfWidth(parts, Math.sqrt(spread / seeds)) / Math.sqrt(spread)
        : z95 / Math.sqrt(seeds);
    return proportionBounds(share, inflation * Math.sqrt(share * (1 - share)));
  });
  // Germination cannot be undone, so neither edge falls.
  for (let at = 1; at < bounds.length; at++) {
    bounds[at]!.low = Math.max(bounds[at]!.low, bounds[at - 1]!.low);
    bounds.at(-1 - at)!.high = Math.min(bounds.at(-1 - at)!.high, bounds.at(-at)!.high);
  }
  return times.map((x, at) => {
    const { low, high } = bounds[at]!;
    const percent = 100 * shares[at]!;
    return { x, percent, low: Math.min(percent, 100 * low), high: Math.max(percent, 100 * high) };
  });
}
