import { InputError } from "../files/errors.js";
import { groupsOf } from "../lists/group.js";
import { sumOf } from "../lists/numbers.js";
import type { Dish } from "./dish.js";
import { daysPer, type TimeUnit } from "./options.js";
import { ascendingDistinct } from "./summaries.js";

/** `count` seeds that germinated in (after, by]. For censored seeds `by` is Infinity. */
export interface Span {
  after: number;
  by: number;
  count: number;
}

/** A dish, checked and put in the forms that the methods read. */
export interface ObservedDish extends Omit<Dish, "looks" | "intervals"> {
  germinated: number;
  lost: number;
  /** Had germinated by time 0. They count in percentages, but have no time. */
  beforeTest: number;
  /** Every seed sown. Those of `beforeTest` are known to have germinated by the first look. */
  spans: Span[];
  /** Times of the looks after sowing, with the seeds first seen germinated at each. */
  times: number[];
  counts: number[];
  lastLook: number;
}

export function mergeSpans(spans: readonly Span[]): Span[] {
  return groupsOf(spans, (span) => span.after)
    .flatMap((sameStart) => groupsOf(sameStart, (span) => span.by))
    .map((same) => ({ ...same[0]!, count: sumOf(same, (span) => span.count) }));
}

/** Burial trials last decades. A later time is a date or a clock reading taken for a duration. */
const mostDays = 100 * 365;

function check({ name, seeds, looks, intervals }: Dish, timeUnit: TimeUnit): void {
  const refuse = (problem: string): never => {
    throw new InputError(`Dish ${name}: ${problem}`);
  };
  if (!Number.isInteger(seeds) || seeds < 1) {
    refuse(`the number of seeds sown is ${seeds}. Give a whole number above 0.`);
  }
  if (looks.length === 0) refuse("it has no counts. Add some, or leave the dish out.");
  for (const time of looks) {
    if (time >= 0 && time * daysPer[timeUnit] <= mostDays) continue;
    refuse(
      `a look at ${timeUnit} ${time} is not within 100 years after sowing. Correct the times.`,
    );
  }
  for (const interval of intervals) {
    const { after, count } = interval;
    const by = interval.status === "germinated" ? interval.by : null;
    if (!Number.isInteger(count) || count < 0) refuse(`${count} is not a number of seeds.`);
    if (!(after >= 0 && Number.isFinite(by ?? after) && (by === null || by === 0 || by > after))) {
      refuse(`a seed's times (after ${after}, by ${by}) must rise from 0. Correct them.`);
    }
  }
  const accounted = sumOf(intervals, (interval) => interval.count);
  if (accounted > seeds) {
    refuse(`${accounted} seeds were counted, but ${seeds} were sown. Correct the number sown.`);
  }
}

export function observe(dish: Dish, timeUnit: TimeUnit): ObservedDish {
  check(dish, timeUnit);
  const { looks, intervals, ...described } = dish;
  const events = intervals.filter((interval) => interval.status === "germinated");
  const seenAt = new Map<number, number>();
  for (const { by, count } of events) seenAt.set(by, (seenAt.get(by) ?? 0) + count);
  const times = ascendingDistinct([...looks, ...seenAt.keys()]).filter((time) => time > 0);
  const lastLook = times.at(-1) ?? 0;
  const spans = intervals.map(({ after, count, ...interval }) => ({
    after,
    by: interval.status === "germinated" ? interval.by || (times[0] ?? 0) : Infinity,
    count,
  }));
  spans.push({ after: lastLook, by: Infinity, count: dish.seeds - sumOf(spans, (s) => s.count) });
  return {
    ...described,
    germinated: sumOf(events, (event) => event.count),
    lost: sumOf(intervals, ({ status, count }) => (status === "lost" ? count : 0)),
    beforeTest: seenAt.get(0) ?? 0,
    spans: mergeSpans(spans.filter((span) => span.count > 0)),
    times,
    counts: times.map((time) => seenAt.get(time) ?? 0),
    lastLook,
  };
}
