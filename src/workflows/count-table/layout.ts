import { InputError } from "../../files/errors.js";
import type { Table, TableShape } from "../../files/table.js";
import { sum } from "../../lists/numbers.js";
import {
  type ColumnKind,
  isNamed,
  isTimeName,
  lengthInName,
  type LengthName,
  lookInName,
} from "./names.js";

/** What each column of a count table is for, by position. */
export interface Layout {
  /** Long: a row per dish and look. Wide: a row per dish. Final: the same, with a single count. */
  shape: "long" | "wide" | "final";
  /** The one column of counts, or in a wide table one per look. */
  counts: number[];
  /** A column of running totals that stands beside one of new counts. */
  runningTotal?: number;
  time?: number;
  /** The time of day that goes with a column of dates. */
  clock?: number;
  unit?: number;
  sowing?: number;
  dish?: number;
  seeds?: number;
  lost?: number;
  lengths: (LengthName & { column: number })[];
  /** The rest that may describe a dish: treatments, replicate, block. */
  descriptions: number[];
}

const DATE = /^\d{1,4}[-/. 年]+\w{1,9}[-/. 月]+\d{1,4}|^[a-z]{3,9}\.? \d{1,2},? \d{4}/i;
const CLOCK = /^([01]?\d|2[0-3]):\d\d(:\d\d)?$/;
const COUNT_KINDS = ["new", "cumulative", "germinated"] as const;

function isLookName(name: string): boolean {
  return lookInName(name) !== undefined || DATE.test(name);
}

export const COUNT_TABLE: TableShape = {
  isHeader(_, names) {
    const named = (...kinds: ColumnKind[]): boolean =>
      names.some((name) => isNamed(name, ...kinds));
    if (names.length < 2) return false;
    if (named(...COUNT_KINDS) || (named("dish") && names.some(isTimeName))) return true;
    const [first = "", ...others] = names.filter((name) => !isNamed(name, "date"));
    if (isTimeName(first)) return !others.every((name) => CLOCK.test(name));
    // A row of data has numbers too, but a header's follow a known name, have units, or ascend.
    const looks = names.filter(isLookName);
    if (named("dish", "container", "seeds", "seedsPerhaps", "replicate", "treatment")) {
      return looks.length > 0;
    }
    const ascend = looks.every((name, at) => at === 0 || Number(name) > Number(looks[at - 1]));
    return (ascend && looks.length > 2) || looks.filter((name) => isNaN(Number(name))).length > 1;
  },
  expected:
    'the columns dish, seeds, time and new (or cumulative), or a row per dish with columns such as "seeds", "Day 1", "Day 2"',
};

function lookColumns({ columns }: Table): number[] {
  const looks = [...columns.keys()].filter((column) => isLookName(columns[column]!));
  const anyUnit = looks.some((column) => lookInName(columns[column]!)?.unit);
  // Beside "Day 7", a "T50" is a result and no look.
  return looks.filter((column) => !(anyUnit && /^[tx]\W?\d+$/i.test(columns[column]!)));
}

function firstText(table: Table, column: number): string {
  const row = table.rows.find((row) => !table.isBlank(row, column));
  return row ? table.text(row, column) : "";
}

/** A "time" of soaking may stand beside the "day" of the look, which has more values. */
function timeColumns(table: Table, date: number | undefined): Pick<Layout, "time" | "clock"> {
  const named = [...table.columns.keys()].filter((column) => isTimeName(table.columns[column]!));
  const isClock = (column: number): boolean =>
    (date !== undefined || named.length > 1) &&
    table.rows.every((row) => CLOCK.test(table.text(row, column)));
  const variety = (column: number): number =>
    new Set(table.rows.map(({ cells }) => cells[column])).size;
  const [time] = named.filter((column) => !isClock(column)).sort((a, b) => variety(b) - variety(a));
  return time === undefined ? { time: date, clock: named.find(isClock) } : { time };
}

/** A "Total" that equals the sum or the last of its row counts the germinated, not the sown. */
function totalsTheLooks(table: Table, column: number, looks: number[]): boolean {
  return table.rows.every((row) => {
    const counts = looks.flatMap((look) => table.numberIfAny(row, look) ?? []);
    const total = table.numberIfAny(row, column);
    return total === counts.at(-1) || total === sum(counts);
  });
}

export function layoutOf(table: Table): Layout {
  const { columns, source } = table;
  const allNamed = (...kinds: ColumnKind[]): number[] =>
    [...columns.keys()].filter(
      (column) => isNamed(columns[column]!, ...kinds) && !columns[column]!.includes("%"),
    );
  const sole = (candidates: number[], meaning: string): number | undefined => {
    if (candidates.length < 2) return candidates[0];
    const names = candidates.map((column) => `"${columns[column]}"`).join(" and ");
    throw new InputError(`${source}: ${names} could each be ${meaning}. Rename all but one.`);
  };

  const sowing = allNamed("sowing").find((column) => DATE.test(firstText(table, column)));
  const sownCounts = allNamed("seeds").filter((column) => column !== sowing);
  const countColumns = COUNT_KINDS.map((kind) =>
    allNamed(kind).filter((column) => !sownCounts.includes(column)),
  );
  const looks = lookColumns(table);
  const times = timeColumns(table, allNamed("date")[0]);
  const hasCounts = countColumns.flat().length > 0;
  const isLong = hasCounts && times.time !== undefined && looks.length < 3;
  const shape = isLong ? "long" : looks.length > (hasCounts ? 1 : 0) ? "wide" : "final";
  if (shape === "final" && !hasCounts) {
    throw new InputError(
      `${source}: none of the columns (${columns.join(", ")}) holds counts of seeds. Expected ${COUNT_TABLE.expected}.`,
    );
  }
  const counts =
    shape === "wide"
      ? looks
      : [
          sole(
            countColumns.find(({ length }) => length)!,
            "the counts",
          )!,
        ];
  const perhapsSeeds = allNamed("seedsPerhaps").filter(
    (column) => !counts.includes(column) && !totalsTheLooks(table, column, counts),
  );
  const roles = {
    ...(shape !== "wide" && times),
    runningTotal: isLong && countColumns[0]!.length > 0 ? countColumns[1]![0] : undefined,
    unit: allNamed("unit")[0],
    sowing,
    dish: sole(allNamed("dish"), "the dish") ?? allNamed("container")[0],
    seeds: sole(sownCounts.length > 0 ? sownCounts : perhapsSeeds, "the seeds sown"),
    lost: sole(allNamed("lost"), "the seeds lost"),
  };
  const lengths = columns.flatMap((name, column) => {
    const length = lengthInName(name);
    return length && /^([\d.,]|$)/.test(firstText(table, column)) ? [{ ...length, column }] : [];
  });
  const used = new Set([
    ...Object.values(roles),
    ...counts,
    ...countColumns.flat(),
    ...lengths.map(({ column }) => column),
  ]);
  const descriptions = [...columns.keys()].filter((column) => !used.has(column));
  return { shape, counts, ...roles, lengths, descriptions };
}
