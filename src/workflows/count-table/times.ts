import {
  type DateTime,
  hoursBetween,
  mayBeSerialDate,
  parseDateTime,
  provenDateOrder,
} from "../../files/dates.js";
import { type DurationUnit, HOURS_PER, parseDuration, unitInName } from "../../files/durations.js";
import { InputError, messageOf } from "../../files/errors.js";
import type { Table, TableRow } from "../../files/table.js";
import type { TimeUnit } from "../../stats/options.js";
import type { Layout } from "./layout.js";
import { isTimeName, lookInName } from "./names.js";

/** A time as it was written. One worked out from dates is in hours, but states no unit. */
interface Written {
  amount: number;
  unit?: DurationUnit;
  fromDates?: boolean;
}

export interface Times {
  unit: TimeUnit;
  /** Neither the table nor an option stated the unit. */
  isAssumed: boolean;
  /** The time of each of a row's counts, in `unit`. */
  of: Map<TableRow, number[]>;
}

export interface TimeOptions {
  timeUnit?: TimeUnit;
  sown?: string;
}

function sinceSowing(
  table: Table,
  { sowing }: Layout,
  sown: string | undefined,
): (row: TableRow, look: DateTime, laterHours?: number) => Written {
  const given = sown === undefined ? undefined : parseDateTime(sown);
  if (sown !== undefined && !given) {
    throw new InputError(
      `--sown ${sown} is not a date. Write it like 2024-03-25 or "2024-03-25 09:00".`,
    );
  }
  return (row, look, laterHours = 0) => {
    const start = (sowing === undefined ? undefined : table.dateTime(row, sowing)) ?? given;
    if (start) return { amount: hoursBetween(start, look) + laterHours, fromDates: true };
    throw table.fault(
      row,
      'the looks are dates, and the date of sowing is missing. Give it as --sown 2024-03-25, or in a column "sowing date".',
    );
  };
}

function headerTimes(table: Table, layout: Layout, sown: string | undefined): Written[][] {
  const names = layout.counts.map((column) => table.columns[column]!);
  const titleUnit = table.titles.filter(isTimeName).map(unitInName).findLast(Boolean);
  const order = names.map(provenDateOrder).find(Boolean);
  const looks = names.map((name) => {
    try {
      const look = lookInName(name) ?? parseDateTime(name, order);
      if (!look) throw new Error(`"${name}" is not a date. Write it like 2024-03-25.`);
      return "amount" in look ? { amount: look.amount, unit: look.unit ?? titleUnit } : look;
    } catch (error) {
      throw new InputError(`${table.source}: in the header, ${messageOf(error)}`);
    }
  });
  const elapsed = sinceSowing(table, layout, sown);
  return table.rows.map((row) =>
    looks.map((look) => ("amount" in look ? look : elapsed(row, look))),
  );
}

function cellTimes(table: Table, layout: Layout, sown: string | undefined): Written[][] {
  const column = layout.time!;
  const headerUnit = unitInName(table.columns[column]!);
  const elapsed = sinceSowing(table, layout, sown);
  const read = (row: TableRow): Written => {
    const text = table.text(row, column);
    const amount = table.numberIfAny(row, column);
    if (amount !== undefined) return { amount, unit: headerUnit };
    const look = lookInName(text);
    if (look && !text.includes(",")) return { amount: look.amount, unit: look.unit ?? headerUnit };
    const hours = parseDuration(text);
    if (hours !== undefined) {
      const unit = unitInName(text) ?? "hour";
      return { amount: hours / HOURS_PER[unit], unit };
    }
    const date = table.dateTimeIfAny(row, column);
    if (date)
      return elapsed(row, date, layout.clock === undefined ? 0 : table.hours(row, layout.clock));
    const problem = text === "" ? "the time is blank" : `"${text}" is not a time`;
    throw table.fault(row, `${problem}. Give the time since sowing, such as 3 or 36 h.`, column);
  };
  return table.rows.map((row) => [read(row)]);
}

/** Hours where days are hard to believe: half-day steps, a long fractional schedule, or years. */
function likelyUnit(times: readonly number[]): TimeUnit {
  const last = times.reduce((latest, time) => Math.max(latest, time), 0);
  const inStepsOf = (step: number): boolean => times.every((time) => time % step === 0);
  const halfDays = last >= 36 && inStepsOf(12) && !inStepsOf(60);
  return halfDays || (last > 60 && !inStepsOf(1)) || last > 1000 ? "hour" : "day";
}

function statedUnit(
  table: Table,
  layout: Layout,
  written: Written[],
): TimeUnit | "several" | undefined {
  const units = new Set(written.map(({ unit }) => unit));
  if (layout.unit !== undefined) {
    for (const row of table.rows) units.add(unitInName(table.text(row, layout.unit)));
  }
  const hasBare = written.some(({ unit, fromDates }) => !unit && !fromDates);
  units.delete(undefined);
  if (units.size > 1 && hasBare) {
    throw new InputError(
      `${table.source}: the times are in ${[...units].join("s and ")}s, and some state no unit. Use one unit throughout.`,
    );
  }
  const [unit] = units;
  return units.size > 1 || unit === "second" ? "several" : unit;
}

export function readTimes(table: Table, layout: Layout, { timeUnit, sown }: TimeOptions): Times {
  if (layout.shape === "final") {
    // With one look no time enters any result, so any positive one will do.
    const of = new Map(table.rows.map((row) => [row, [1]]));
    return { unit: timeUnit ?? "day", isAssumed: false, of };
  }
  const byRow = (layout.shape === "wide" ? headerTimes : cellTimes)(table, layout, sown);
  const written = byRow.flat();
  const stated = statedUnit(table, layout, written);
  if (timeUnit && stated && stated !== "several" && stated !== timeUnit) {
    throw new InputError(
      `${table.source}: the table gives its times in ${stated}s, but --time-unit says ${timeUnit}s. Leave the option out, or correct the table.`,
    );
  }
  const hoursOf = ({ amount, unit = "hour" }: Written): number => amount * HOURS_PER[unit];
  const isMixed = stated === "several" || written.some(({ fromDates }) => fromDates);
  const known = isMixed
    ? (timeUnit ?? (written.every((time) => hoursOf(time) % 24 === 0) ? "day" : "hour"))
    : (timeUnit ?? stated);
  const unit = known ?? likelyUnit(written.map(({ amount }) => amount));
  const serial = written.find(({ amount }) => mayBeSerialDate(amount));
  if (serial && unit !== "minute" && !serial.fromDates && serial.unit !== "second") {
    throw new InputError(
      `${table.source}: the time ${serial.amount} looks like a spreadsheet's date. Give the time since sowing, or format the cells as dates.`,
    );
  }
  const convert = (time: Written): number =>
    time.fromDates || (time.unit ?? unit) !== unit
      ? Number((hoursOf(time) / HOURS_PER[unit]).toPrecision(12))
      : time.amount;
  const of = new Map(table.rows.map((row, at) => [row, byRow[at]!.map(convert)]));
  return { unit, isAssumed: !known, of };
}
