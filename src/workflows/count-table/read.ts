import { InputError } from "../../files/errors.js";
import { readTable, type Table } from "../../files/table.js";
import { groupsOf } from "../../lists/group.js";
import { sumOf } from "../../lists/numbers.js";
import {
  type CountAtLook,
  type CountedDish,
  type Dish,
  dishFromCounts,
  type Seedling,
} from "../../stats/dish.js";
import type { TimeUnit } from "../../stats/options.js";
import { counted, someOf } from "../../stats/wording.js";
import { type DishRows, groupIntoDishes } from "./identity.js";
import { COUNT_TABLE, type Layout, layoutOf } from "./layout.js";
import { inferReading, type Reading, statedReading } from "./reading.js";
import { readTimes, type TimeOptions, type Times } from "./times.js";
import { withDishesInRows } from "./transposed.js";
import { groupIntoTreatments, rowWithValue } from "./treatments.js";

export interface CountTableOptions extends TimeOptions {
  by?: readonly string[];
  block?: string;
  cumulative?: boolean;
  seeds?: number;
  sheet?: string;
}

/** How a count table was understood. */
export interface TableReading {
  layout: Layout["shape"];
  counts: "new" | "cumulative";
  timeUnit: TimeUnit;
  by: string[];
  block: string | null;
  /** The same in sentences, with whatever was left out. */
  notes: string[];
}

export interface CountTable {
  dishes: Dish[];
  reading: TableReading;
  warnings: string[];
}

/** Few germination tests run longer. */
const USUAL_DAYS = 60;

const SHAPES = {
  long: "a row per dish and look",
  wide: "all the looks of a dish side by side",
  final: "one count per dish",
};

/** The looks in order of time. A blank is a missed look: its lost seeds go to the next one. */
function countsOf(table: Table, layout: Layout, times: Times, dish: DishRows): CountAtLook[] {
  const { lost: lostColumn, shape } = layout;
  const looks = dish.rows
    .flatMap((row) =>
      layout.counts.map((column, at) => ({ row, column, time: times.of.get(row)![at]! })),
    )
    .sort((a, b) => a.time - b.time);
  const counts: CountAtLook[] = [];
  let lost = 0;
  for (const [at, { row, column, time }] of looks.entries()) {
    // A wide table does not say when its seeds were lost, so they stay in until the last look.
    if (lostColumn !== undefined && (shape === "long" || at === 0)) {
      lost += table.count(row, lostColumn) ?? 0;
    }
    const count = table.count(row, column);
    if (count === undefined) continue;
    counts.push({ time, count, lost: shape === "long" ? lost : 0 });
    if (shape === "long") lost = 0;
  }
  if (counts.length > 0) counts.at(-1)!.lost! += lost;
  return counts;
}

function seedsOf(
  table: Table,
  { seeds }: Layout,
  dish: DishRows,
  given: number | undefined,
): number {
  const isStated = seeds !== undefined && dish.rows.some((row) => table.text(row, seeds) !== "");
  if (given !== undefined && !isStated) return given;
  if (seeds === undefined) {
    throw new InputError(
      `${table.source}: no column gives the seeds sown. Add a column "seeds", or give their number per dish as --seeds 50.`,
    );
  }
  const row = rowWithValue(table, dish, seeds);
  const count = table.count(row, seeds);
  if (!count)
    throw table.fault(row, `dish ${dish.name} has no seeds. Give the number sown.`, seeds);
  if (given === undefined || given === count) return count;
  throw table.fault(row, `dish ${dish.name} has ${count} seeds, but --seeds says ${given}.`, seeds);
}

/** Seedlings grow, so of several measurements the latest counts. */
function seedlingsOf(table: Table, { lengths }: Layout, times: Times, dish: DishRows): Seedling[] {
  const latest = dish.rows
    .filter((row) => lengths.some(({ column }) => !table.isBlank(row, column)))
    .sort((a, b) => times.of.get(b)![0]! - times.of.get(a)![0]!)[0];
  if (!latest) return [];
  return groupsOf(lengths, ({ seedling }) => seedling).flatMap((columns) => {
    const parts = columns.flatMap(({ part, column }): [string, number][] => {
      const length = table.number(latest, column);
      if (length! < 0) throw table.fault(latest, "a length cannot be negative.", column);
      return length === undefined ? [] : [[part, length]];
    });
    return parts.length > 0 ? [Object.fromEntries(parts)] : [];
  });
}

function checkRunningTotals(table: Table, layout: Layout, times: Times, dish: DishRows): void {
  const { runningTotal } = layout;
  if (runningTotal === undefined) return;
  let total = 0;
  for (const row of dish.rows.toSorted((a, b) => times.of.get(a)![0]! - times.of.get(b)![0]!)) {
    total += table.count(row, layout.counts[0]!) ?? 0;
    const stated = table.count(row, runningTotal) ?? total;
    if (stated === total) continue;
    throw table.fault(
      row,
      `dish ${dish.name} has ${stated} at time ${times.of.get(row)![0]}, but its new counts add up to ${total}. Correct one of them.`,
      runningTotal,
    );
  }
}

function chooseReading(
  table: Table,
  layout: Layout,
  dishes: CountedDish[],
  cumulative?: boolean,
): Reading {
  const names = layout.counts.map((column) => table.columns[column]!);
  const stated = statedReading(names, table.titles);
  if (cumulative === undefined || layout.runningTotal !== undefined) {
    return stated ?? inferReading(table.source, dishes);
  }
  return { cumulative, evidence: "as you said" };
}

/** Reads counts of germination in any of the layouts of docs/counts.md. */
export async function readCountTable(
  path: string,
  options: CountTableOptions = {},
): Promise<CountTable> {
  const asSaved = await readTable(path, { ...COUNT_TABLE, sheet: options.sheet });
  if (asSaved.rows.length === 0) {
    throw new InputError(`${asSaved.source}: there are no counts under the header.`);
  }
  const table = withDishesInRows(asSaved);
  const layout = layoutOf(table);
  const times = readTimes(table, layout, options);
  const everyDish = groupIntoDishes(table, layout, times).map((dish) => ({
    ...dish,
    counts: countsOf(table, layout, times, dish),
  }));
  const found = everyDish.filter(({ counts }) => counts.length > 0);
  if (found.length === 0) throw new InputError(`${table.source}: every count is blank.`);
  const grouping = groupIntoTreatments(table, layout, found, options);
  const tallies = found.map((dish, at): CountedDish => {
    checkRunningTotals(table, layout, times, dish);
    const seedlings = seedlingsOf(table, layout, times, dish);
    return {
      name: dish.name,
      ...grouping.dishes[at]!,
      seeds: seedsOf(table, layout, dish, options.seeds),
      counts: dish.counts,
      ...(seedlings.length > 0 && { seedlings }),
    };
  });

  const { cumulative, evidence } = chooseReading(table, layout, tallies, options.cumulative);
  const counts = cumulative ? "cumulative" : "new";
  const dishes = tallies.map((dish) => {
    try {
      return dishFromCounts({ ...dish, cumulative });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(
        `${table.source}: ${error.message} The counts were read as ${counts}, ${evidence}.`,
      );
    }
  });

  const isTimed = dishes.some(({ looks }) => looks.length > 1);
  const blanks = sumOf(
    found,
    (dish) => dish.rows.length * layout.counts.length - dish.counts.length,
  );
  const empty = everyDish.filter(({ counts }) => counts.length === 0).map(({ name }) => name);
  const assumption = `Times are taken as ${times.unit}s; --time-unit sets another unit.`;
  const isUnitDoubtful =
    times.isAssumed &&
    (times.unit !== "day" || dishes.some(({ looks }) => looks.at(-1)! > USUAL_DAYS));
  const notes = [
    `Read ${counted(dishes.length, "dish", "dishes")}, with ${SHAPES[layout.shape]}.`,
    isTimed && `The counts are ${counts}, ${evidence}.`,
    isTimed && !isUnitDoubtful && (times.isAssumed ? assumption : `Times are in ${times.unit}s.`),
    grouping.by.length > 0
      ? `Treatments are by ${grouping.by.join(" and ")}.`
      : "All dishes are one treatment.",
    grouping.block !== undefined && `Blocks are in "${grouping.block}".`,
    ...grouping.notes,
    ...table.notes,
  ].filter((note) => note !== false);
  const warnings = [
    isTimed && isUnitDoubtful && `The table states no unit of time. ${assumption}`,
    blanks > 0 &&
      `${counted(blanks, "blank count was", "blank counts were")} taken as missed looks. Type 0 where a dish was seen and no seed had germinated.`,
    empty.length > 0 && `Dishes with no counts were left out: ${someOf(empty)}.`,
    ...grouping.warnings,
  ].filter((warning) => warning !== false);
  const { by, block = null } = grouping;
  return {
    dishes,
    reading: { layout: layout.shape, counts, timeUnit: times.unit, by, block, notes },
    warnings,
  };
}
