import { mean, sumOf } from "../lists/numbers.js";
import type { DishMean } from "./results.js";

/** With n - 1 below; NaN for a single value. */
export function variance(values: readonly number[]): number {
  const center = mean(values);
  return sumOf(values, (value) => (value - center) ** 2) / (values.length - 1);
}

export function ascendingDistinct(values: Iterable<number>): number[] {
  return Array.from(Float64Array.from(new Set(values)).sort());
}

/** `steps + 1` values from 0 to `end`. */
export function evenGrid(end: number, steps: number): number[] {
  return Array.from({ length: steps + 1 }, (_, step) => (end * step) / steps);
}

export function meanOfDishes(values: readonly (number | null)[]): DishMean {
  const defined = values.filter((value) => value !== null);
  const dishes = defined.length;
  return {
    mean: dishes > 0 ? mean(defined) : null,
    se: dishes > 1 ? Math.sqrt(variance(defined) / dishes) : null,
    dishes,
  };
}
