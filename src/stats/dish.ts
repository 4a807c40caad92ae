import { InputError } from "../files/errors.js";

/** Column name to value, such as `{ nacl: 100, cultivar: "Zhonghuang" }`. Doses are numbers. */
export type Levels = Record<string, string | number>;

/** What happened to `count` seeds. Times run from sowing, in the trial's time unit. */
export type SeedInterval =
  /** Germinated in (after, by]. `by` = 0 means before the test began. */
  | { status: "germinated"; after: number; by: number; count: number }
  /** Last seen ungerminated at `after`: at the end of the test, or before it was lost. */
  | { status: "ungerminated" | "lost"; after: number; count: number };

/** One seedling, or a dish's mean, in any one unit of length. Give whichever were measured. */
export interface Seedling {
  root?: number;
  shoot?: number;
  /** Root plus shoot, where they were not measured apart. */
  length?: number;
}

/** The experimental unit. Dishes may have different schedules, with gaps. */
export interface Dish {
  name: string;
  /** The treatment: dishes with equal levels are replicates. All dishes have the same columns. */
  levels: Levels;
  block?: string;
  /** Seeds sown. Those that no interval accounts for are ungerminated at the last look. */
  seeds: number;
  /** Ascending times of the looks or usable photos. A single look gives percentages, no times. */
  looks: number[];
  /** One entry per seed, or merged entries with a larger `count`. */
  intervals: SeedInterval[];
  seedlings?: Seedling[];
}

/** A look at a dish. Leave a missed look out. */
export interface CountAtLook {
  time: number;
  /** Germinated since the previous look, or so far when the counts are cumulative. */
  count: number;
  /** Ungerminated seeds lost since the previous look. */
  lost?: number;
}

export interface CountedDish extends Omit<Dish, "looks" | "intervals"> {
  /** In any order. */
  counts: readonly CountAtLook[];
  cumulative?: boolean;
}

/** Refuses falling, negative or repeated counts and totals above the seeds sown. */
export function dishFromCounts({ counts, cumulative = false, ...dish }: CountedDish): Dish {
  const looks: number[] = [];
  const intervals: SeedInterval[] = [];
  let germinated = 0;
  let lostSoFar = 0;
  for (const { time, count, lost = 0 } of counts.toSorted((a, b) => a.time - b.time)) {
    const refuse = (problem: string): never => {
      throw new InputError(`Dish ${dish.name}, time ${time}: ${problem}`);
    };
    const after = looks.at(-1) ?? 0;
    const fresh = cumulative ? count - germinated : count;
    if (!(time >= 0 && time < Infinity)) refuse("times are counted from sowing, so 0 or more.");
    if (time === looks.at(-1)) refuse("there are two counts for this time. Keep one.");
    for (const value of [count, lost]) {
      if (!Number.isInteger(value) || value < 0) refuse(`${value} is not a number of seeds.`);
    }
    if (fresh < 0) {
      refuse(
        `the cumulative count falls from ${germinated} to ${count}. ` +
          "Correct it, or read the counts as new ones.",
      );
    }
    germinated += fresh;
    lostSoFar += lost;
    if (germinated + lostSoFar > dish.seeds) {
      refuse(
        `${germinated} seeds have germinated${lostSoFar ? ` and ${lostSoFar} are lost` : ""}, ` +
          `but ${dish.seeds} were sown. Correct the counts or the number sown.`,
      );
    }
    if (fresh > 0) intervals.push({ status: "germinated", after, by: time, count: fresh });
    if (lost > 0) intervals.push({ status: "lost", after, count: lost });
    looks.push(time);
  }
  return { ...dish, looks, intervals };
}
