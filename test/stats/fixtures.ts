import { expect } from "vitest";
import { days, simulatedDish } from "../../bench/simulated-counts.js";
import { dishFromCounts } from "../../src/stats/dish.js";

export function expectNear(actual, expected, tolerance, label = "") {
  if (expected === null) return expect(actual, label).toBeNull();
  expect(actual, label).toBeTypeOf("number");
  const error = Math.abs(actual - expected) / (Math.abs(expected) || 1);
  expect(error, `${label}: ${actual} against ${expected}`).toBeLessThanOrEqual(tolerance);
}

export function expectWithin({ low, high }, truth) {
  expect(low).toBeLessThan(truth);
  expect(high).toBeGreaterThan(truth);
}

/** New counts on days 1, 2, 3 and so on, or at `step` times those. */
export function daily(counts, { step = 1, ...dish } = {}) {
  return dishFromCounts({
    name: "D",
    levels: {},
    seeds: 50,
    counts: counts.map((count, at) => ({ time: (at + 1) * step, count })),
    ...dish,
  });
}

/** Dishes of 50 seeds that were looked at once. */
export function finalCounts(levels, counts) {
  return counts.map((count) => daily([count], { levels }));
}

export function replicates(levels, lot, random, { count = 4, looks = days(14) } = {}) {
  const full = { fraction: 0.8, t50: 4, slope: 6, fractionSd: 0.1, timingSd: 0.03, ...lot };
  return days(count).map((n) =>
    simulatedDish({ name: `${n}`, levels, seeds: 50, looks }, full, random),
  );
}
