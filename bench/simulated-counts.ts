// Counts with a known truth, for the benchmarks and tests of the statistics.
import type { Random } from "../src/random/random.js";
import { dishFromCounts, type Dish, type Levels } from "../src/stats/dish.js";
import type { Plot } from "../src/stats/survey/plots.js";

export interface SeedLot {
  /** Of the median dish. Times are log-logistic. */
  fraction: number;
  t50: number;
  slope: number;
  /** Standard deviations between dishes, of logit(fraction) and of ln t50. */
  fractionSd: number;
  timingSd: number;
}

export interface DishPlan {
  name: string;
  levels: Levels;
  seeds: number;
  looks: readonly number[];
}

export function days(count: number): number[] {
  return Array.from({ length: count }, (_, day) => day + 1);
}

/** Counts the seeds at each look, given a draw of one seed's germination time. */
export function countedDish({ looks, ...dish }: DishPlan, germinationTime: () => number): Dish {
  const counts = looks.map((time) => ({ time, count: 0 }));
  for (let seed = 0; seed < dish.seeds; seed++) {
    const time = germinationTime();
    const look = counts.find((count) => count.time >= time);
    if (look) look.count++;
  }
  return dishFromCounts({ ...dish, counts });
}

export function simulatedDish(plan: DishPlan, lot: SeedLot, random: Random): Dish {
  const odds = (lot.fraction / (1 - lot.fraction)) * Math.exp(random.normal(0, lot.fractionSd));
  const t50 = lot.t50 * Math.exp(random.normal(0, lot.timingSd));
  return countedDish(plan, () => {
    const quantile = random.uniform() * (1 + 1 / odds);
    return quantile < 1 ? t50 * (quantile / (1 - quantile)) ** (1 / lot.slope) : Infinity;
  });
}

/** Three photos of a quarter of a square metre; densities are log-normal between plots. */
export function simulatedPlot(
  plot: Omit<Plot, "photos">,
  { density, cv }: { density: number; cv: number },
  random: Random,
): Plot {
  const logVariance = Math.log1p(cv ** 2);
  const own = density * Math.exp(random.normal(-logVariance / 2, Math.sqrt(logVariance)));
  const area = 0.25;
  const poisson = (): number => {
    let count = -1;
    for (let left = own * area; left > 0; left += Math.log(1 - random.uniform())) count++;
    return Math.max(0, count);
  };
  return { ...plot, photos: days(3).map(() => ({ area, counts: { weed: poisson() } })) };
}
