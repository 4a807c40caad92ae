export function sum(values: readonly number[]): number {
  return sumOf(values, (value) => value);
}

export function sumOf<T>(
  items: readonly T[],
  value: (item: T, position: number) => number,
): number {
  let total = 0;
  for (let at = 0; at < items.length; at++) total += value(items[at]!, at);
  return total;
}

/** NaN for no values. */
export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

/** Null where no value is defined. */
export function meanOfDefined(values: readonly (number | null)[]): number | null {
  const defined = values.filter((value) => value !== null);
  return defined.length > 0 ? mean(defined) : null;
}

/** The value that `share` of the others lie below, without interpolation; 0 for no values. */
export function orderStatistic(values: readonly number[], share: number): number {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? 0;
}

export function rounded(value: number, decimals: number): number {
  return Math.round(value * 10 ** decimals) / 10 ** decimals;
}

export function largest<T>(items: readonly T[], value: (item: T) => number): number {
  return items.reduce((most, item) => Math.max(most, value(item)), -Infinity);
}

export function smallest<T>(items: readonly T[], value: (item: T) => number): number {
  return -largest(items, (item) => -value(item));
}

export function clamp(value: number, low = 0, high = 1): number {
  return value < low ? low : value > high ? high : value;
}
