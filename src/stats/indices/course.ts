import { sumOf } from "../../lists/numbers.js";
import type { ObservedDish } from "../observations.js";
import { figure } from "../wording.js";

/** A look after sowing, in the symbols of `indexNotation`. */
export interface Look {
  /** Days since sowing. */
  t: number;
  /** New and cumulative counts, and the cumulative percentage. */
  n: number;
  C: number;
  P: number;
}

/** What the indices read of one dish. */
export interface Course {
  N: number;
  G: number;
  GP: number;
  /** Day of the last look. */
  T: number;
  looks: Look[];
  /** For the indices that depend on the schedule: `looks`, or whole days. */
  grid: Look[];
  /** Seeds that germinated after time 0, their mean time, and their squared deviations from it. */
  timed: number;
  MGT: number;
  squares: number;
}

/** The day, from 1, in which a time falls. The allowance absorbs rounding from other units. */
export function dayOf(days: number): number {
  return Math.max(1, Math.ceil(days - 1e-9));
}

export function courseOf(dish: ObservedDish, daysPerUnit: number, dailyGrid: boolean): Course {
  const accumulate = (days: number[], counts: number[]): Look[] => {
    let C = dish.beforeTest;
    return days.map((t, at) => {
      C += counts[at]!;
      return { t, n: counts[at]!, C, P: (100 * C) / dish.seeds };
    });
  };
  const looks = accumulate(
    dish.times.map((time) => time * daysPerUnit),
    dish.counts,
  );
  const T = dish.lastLook * daysPerUnit;
  const byDay = (): Look[] => {
    const counts = new Array<number>(dayOf(T)).fill(0);
    for (const { t, n } of looks) counts[dayOf(t) - 1]! += n;
    return accumulate(
      counts.map((_, day) => day + 1),
      counts,
    );
  };
  const timed = dish.germinated - dish.beforeTest;
  const MGT = sumOf(looks, ({ n, t }) => n * t) / timed;
  const atOneLook = looks.some(({ n }) => n === timed);
  return {
    N: dish.seeds,
    G: dish.germinated,
    GP: (100 * dish.germinated) / dish.seeds,
    T,
    looks,
    grid: dailyGrid ? byDay() : looks,
    timed,
    MGT,
    squares: atOneLook ? 0 : sumOf(looks, ({ n, t }) => n * (t - MGT) ** 2),
  };
}

/** The day on which the cumulative count reaches `target`, or why it has none. */
export function timeToCount({ looks }: Course, target: number): number | string {
  const at = looks.findIndex(({ C }) => C >= target - 1e-9);
  const { t, n, C } = looks[at]!;
  if (at === 0) return `Reached by the first look, so at most ${figure(t)} d.`;
  return t - ((C - target) / n) * (t - looks[at - 1]!.t);
}
