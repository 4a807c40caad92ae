import { InputError } from "../../files/errors.js";
import { sumOf } from "../../lists/numbers.js";
import type { CountedDish } from "../../stats/dish.js";

export interface Reading {
  cumulative: boolean;
  /** Ends the sentence "The counts are new (or cumulative) ...". */
  evidence: string;
}

/** New counts fall at about every other look; running totals with a slip fall far less often. */
const MOST_SLIPS_SHARE = 0.25;

/** What the names of the count columns, or a title above them, say. */
export function statedReading(
  names: readonly string[],
  titles: readonly string[],
): Reading | undefined {
  const saysTotal = (text: string): boolean =>
    /(?<!non|not)(^|[^a-z])(ac)?cum(ul|[^a-z]|germ|count|$)|cum$|cumulative|累计/i.test(text);
  const saysNew = (text: string): boolean => /^(new|daily)|new\)?$|新增/i.test(text);
  const evidence = "as the header says";
  if (names.every(saysTotal)) return { cumulative: true, evidence };
  if (names.every(saysNew)) return { cumulative: false, evidence };
  const title = titles.find((text) => /^cumulative|^累计/i.test(text));
  return title === undefined ? undefined : { cumulative: true, evidence: "as the title says" };
}

/** Tells new from cumulative counts by which of them the numbers allow. `counts` ascend in time. */
export function inferReading(source: string, dishes: readonly CountedDish[]): Reading {
  const steps = dishes.flatMap(({ name, counts }) =>
    counts.flatMap(({ time, count }, at) => {
      const before = counts[at - 1]?.count ?? 0;
      return before > 0 ? [{ name, time, before, count }] : [];
    }),
  );
  if (steps.length === 0)
    return { cumulative: false, evidence: "and would read the same as totals" };

  const falls = steps.filter(({ before, count }) => count < before);
  const overfull = dishes.find(({ counts, seeds }) => sumOf(counts, ({ count }) => count) > seeds);
  const [fall] = falls;
  if (fall && falls.length > MOST_SLIPS_SHARE * steps.length) {
    return {
      cumulative: false,
      evidence: `since they fall, as in dish ${fall.name} at time ${fall.time}`,
    };
  }
  if (overfull) {
    return {
      cumulative: true,
      evidence: `since as new counts they would exceed the seeds of dish ${overfull.name}`,
    };
  }
  const doubt = fall
    ? `they rise like running totals, but in dish ${fall.name} at time ${fall.time} they fall from ${fall.before} to ${fall.count}`
    : "they never fall, and their sums stay within the seeds sown";
  throw new InputError(
    `${source}: the counts could be new or cumulative: ${doubt}. Add --new if each is the number since the previous look, or --cumulative if it is the total so far.`,
  );
}
