import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { mean, sumOf } from "../lists/numbers.js";

export type Interval = [low: number, high: number];

/** With fewer photos the spread between them is itself a guess. */
const LEAST_PHOTOS = 5;

/**
 * A 95% interval for a function of totals over photos, from leaving out each photo in turn. `rows`
 * holds each photo's terms. Null where the photos are too few or the function is undefined.
 */
export function jackknifeInterval(
  rows: readonly number[][],
  estimate: (...totals: number[]) => number,
): Interval | null {
  if (rows.length < LEAST_PHOTOS) return null;
  const totals = rows[0]!.map((_, column) => sumOf(rows, (row) => row[column]!));
  const without = rows.map((row) => estimate(...totals.map((total, at) => total - row[at]!)));
  const [middle, degrees] = [mean(without), rows.length - 1];
  const variance = (sumOf(without, (each) => (each - middle) ** 2) * degrees) / rows.length;
  const [value, reach] = [estimate(...totals), tQuantile(0.975, degrees) * Math.sqrt(variance)];
  return Number.isFinite(reach) ? [value - reach, value + reach] : null;
}
