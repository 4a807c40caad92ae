import { distance, type Point } from "../../src/boxes/box.js";
import { orderStatistic } from "../../src/lists/numbers.js";
import { placeAt } from "../../src/simulate/geometry.js";
import type { DishPlan } from "../../src/simulate/plan.js";

export interface ScoredDish {
  truth: DishPlan;
  /** The seeds that germination is a percentage of. */
  total: number;
  /** `by` is in hours, for the seeds that germinated. */
  seeds: (Point & { by?: number | null })[];
}

export interface SeedErrors {
  dishes: number;
  /** Per dish, in percentage points. */
  meanGerminationError: number;
  /** Dishes in which more or fewer seeds were found than there are. */
  miscountedDishes: number;
  /** Over the seeds that truly germinated. One that was not timed counts as infinitely wrong. */
  medianTimingErrorFrames: number;
  shareWithinOneFrame: number;
}

/** Compares scored dishes with the simulation's truth, pairing seeds by where they lie. */
export function seedErrors(dishes: readonly ScoredDish[], intervalHours: number): SeedErrors {
  const timing: number[] = [];
  let points = 0;
  for (const { truth, total, seeds } of dishes) {
    const germinated = truth.seeds.filter(({ byFrame }) => byFrame !== null);
    const counted = seeds.filter(({ by }) => typeof by === "number").length;
    points += 100 * Math.abs(counted / total - germinated.length / truth.seeds.length);
    for (const seed of germinated) {
      const place = placeAt(truth.poses[0]!)(seed);
      const [nearest] = seeds.toSorted((a, b) => distance(a, place) - distance(b, place));
      timing.push(Math.abs((nearest?.by ?? Infinity) / intervalHours - seed.byFrame!));
    }
  }
  return {
    dishes: dishes.length,
    meanGerminationError: points / dishes.length,
    miscountedDishes: dishes.filter(({ truth, total }) => total !== truth.seeds.length).length,
    medianTimingErrorFrames: orderStatistic(timing, 0.5),
    shareWithinOneFrame: timing.filter((frames) => frames < 1.001).length / timing.length,
  };
}
