import { fitHill } from "../curves/hill.js";
import type { ObservedDish } from "../observations.js";
import { daysPer, type TimeUnit } from "../options.js";
import { settle } from "../reasons.js";
import type { DishResult, IndexDefinition, Reasons } from "../results.js";
import { courseOf, dayOf } from "./course.js";
import type { Index } from "./definition.js";
import { amountIndices, energyIndex, timeIndices, tooFewGerminated } from "./germination.js";
import { vigorIndices } from "./vigor.js";

export const oneLook = "One look gives no germination times.";

const commonKeys = new Set([
  "finalPercent",
  "energy",
  "germinationIndex",
  "meanTimeDays",
  "t50Farooq",
  "synchrony",
  "seedlingLength",
  "vigorIndex",
]);

interface IndexSettings {
  timeUnit: TimeUnit;
  /** Null where the trial has no times. */
  energyDay: number | null;
  dailyGrid: boolean;
}

/** The day on which most seeds of the trial were first seen germinated; the first of any tie. */
export function peakDay(dishes: readonly ObservedDish[], timeUnit: TimeUnit): number {
  const byDay = new Map<number, number>();
  for (const { times, counts } of dishes) {
    times.forEach((time, look) => {
      const day = dayOf(time * daysPer[timeUnit]);
      byDay.set(day, (byDay.get(day) ?? 0) + counts[look]!);
    });
  }
  return [...byDay].sort(([dayA, a], [dayB, b]) => b - a || dayA - dayB)[0]![0];
}

/** Each dish's own values, and the catalogue of the indices that the data allow. */
export function describeDishes(
  dishes: readonly ObservedDish[],
  { timeUnit, energyDay, dailyGrid }: IndexSettings,
): { results: Omit<DishResult, "treatment">[]; catalog: IndexDefinition[] } {
  const ofTime = energyDay === null ? [] : [energyIndex(energyDay), ...timeIndices];
  const ofSeedlings = (dish?: ObservedDish): Index[] =>
    vigorIndices(dish?.seedlings ?? [], ofTime.length > 0);
  const measured = new Set(
    dishes.flatMap((dish) => {
      if (!dish.seedlings?.length) return [];
      const course = courseOf(dish, daysPer[timeUnit], false);
      return ofSeedlings(dish).flatMap(({ key, value }) =>
        typeof value(course) === "number" ? [key] : [],
      );
    }),
  );
  const indicesOf = (dish?: ObservedDish): Index[] => [
    ...amountIndices,
    ...ofTime,
    ...(measured.size > 0 ? ofSeedlings(dish).filter(({ key }) => measured.has(key)) : []),
  ];
  const needTimes = new Set([...ofTime.map(({ key }) => key), "vigorIndex"]);

  const results = dishes.map((dish) => {
    const course = courseOf(dish, daysPer[timeUnit], dailyGrid);
    const untimed = dish.times.length < 2 ? oneLook : null;
    const reasons: Reasons = {};
    const percents = course.looks.map(({ P }) => P);
    const meanTime = untimed ?? tooFewGerminated(course, 1) ?? course.MGT / daysPer[timeUnit];
    return {
      name: dish.name,
      levels: dish.levels,
      block: dish.block ?? null,
      seeds: dish.seeds,
      germinated: dish.germinated,
      lost: dish.lost,
      germinationPercent: course.GP,
      meanTime: settle<number>(reasons, "meanTime", meanTime),
      indices: Object.fromEntries(
        indicesOf(dish).map(({ key, value }) => [
          key,
          settle<number>(reasons, key, untimed && needTimes.has(key) ? untimed : value(course)),
        ]),
      ),
      hill: settle(reasons, "hill", untimed ?? fitHill(dish.times, percents)),
      reasons,
    };
  });
  const catalog = indicesOf().map(({ key, label, formula, unit }) => ({
    key,
    label,
    formula,
    unit,
    common: commonKeys.has(key),
  }));
  return { results, catalog };
}
