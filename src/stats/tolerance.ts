import { largest, mean, smallest } from "../lists/numbers.js";
import type { ObservedDish } from "./observations.js";
import type { Tolerance } from "./results.js";

/** 97.5% points of the range of 2 to 10 standard normal values. A third decimal misses the table at 67%. */
const rangeQuantiles = [3.17, 3.68, 3.98, 4.2, 4.36, 4.49, 4.6, 4.7, 4.78];

/** The ISTA-style check, or the reason why it does not apply. */
export function replicateTolerance(
  dishes: readonly Pick<ObservedDish, "seeds" | "germinated">[],
): Tolerance | string {
  const quantile = rangeQuantiles[dishes.length - 2];
  if (quantile === undefined) return "The tolerance check takes 2 to 10 replicates.";
  const sizes = dishes.map((dish) => dish.seeds);
  if (largest(sizes, Number) > 1.25 * smallest(sizes, Number)) {
    return "The tolerance check takes replicates of about the same size.";
  }
  const percents = dishes.map(({ germinated, seeds }) => (100 * germinated) / seeds);
  const whole = Math.min(99, Math.max(2, Math.round(mean(percents))));
  const p = (whole < 51 ? 101 - whole : whole) - 0.5;
  const tolerated = Math.floor(quantile * Math.sqrt((p * (100 - p)) / mean(sizes)) + 0.2);
  const range = largest(percents, Number) - smallest(percents, Number);
  return { mean: mean(percents), range, tolerated, within: Math.round(range) <= tolerated };
}
