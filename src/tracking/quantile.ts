/** The value that `share` of the others lie below, without interpolation; 0 for no values. */
export function orderStatistic(values: readonly number[], share: number): number {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? 0;
}
