import { InputError } from "./errors.js";

export interface DateTime {
  /** What the clock showed, as milliseconds since 1970 on that same clock: no zone is applied. */
  clockMs: number;
  /** The clock's lead over UTC, where the text states it. */
  offsetMinutes?: number;
}

export type DateOrder = "day-first" | "month-first";

const MONTHS =
  "january february march april may june july august september october november december".split(
    " ",
  );
const TIME =
  /(?:t|,? (?:at )?|_)(\d{1,2})[:h](\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)? ?(z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$/;
const YEAR_FIRST = /^(\d{4})[-/.:年] ?(\d{1,2})[-/.:月] ?(\d{1,2})[日.]?$/;
const YEAR_LAST = /^(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)$/;
const DAY_THEN_NAME = /^(\d{1,2})(?:st|nd|rd|th)?[-. ]*([a-z]{3,})[-., ]*(\d{4}|\d\d)$/;
const NAME_THEN_DAY = /^([a-z]{3,})[. ]*(\d{1,2})(?:st|nd|rd|th)?,? (\d{4})$/;

function split(text: string): { date: string; time: RegExpExecArray | null } {
  const spelling = text.normalize("NFKC").trim().toLowerCase().replace(/\s+/g, " ");
  const time = TIME.exec(spelling);
  return { date: spelling.slice(0, time?.index), time };
}

/** The order that a date proves: 13/02/2024 has its day first, and so has any date with dots. */
export function provenDateOrder(text: string): DateOrder | undefined {
  const [, first, separator, second] = YEAR_LAST.exec(split(text).date) ?? [];
  if (Number(second) > 12) return "month-first";
  return Number(first) > 12 || separator === "." ? "day-first" : undefined;
}

function monthNumber(name: string): number {
  return MONTHS.findIndex((month) => month.startsWith(name)) + 1;
}

function yearMonthDay(date: string, order: DateOrder | undefined): number[] | undefined {
  let parts = YEAR_FIRST.exec(date);
  if (parts) return parts.slice(1).map(Number);
  parts = DAY_THEN_NAME.exec(date);
  if (parts) return [Number(parts[3]), monthNumber(parts[2]!), Number(parts[1])];
  parts = NAME_THEN_DAY.exec(date);
  if (parts) return [Number(parts[3]), monthNumber(parts[1]!), Number(parts[2])];
  parts = YEAR_LAST.exec(date);
  if (!parts) return undefined;
  const [first, second, year] = [Number(parts[1]), Number(parts[3]), Number(parts[4])];
  const known = provenDateOrder(date) ?? order;
  if (!known && first !== second) {
    throw new InputError(
      `"${date}" is ambiguous: the day or the month may come first. Write dates as year-month-day, such as 2024-03-25.`,
    );
  }
  return known === "month-first" ? [year, first, second] : [year, second, first];
}

function offsetMinutes(zone: string): number {
  const [, sign, hours, minutes = "0"] = /^([+-])(\d\d):?(\d\d)?$/.exec(zone) ?? [];
  return sign ? Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) : 0;
}

/**
 * Reads a date with an optional time of day, or gives `undefined` for other text.
 * Throws where the day and month could be swapped and no `order` settles it.
 */
export function parseDateTime(text: string, order?: DateOrder): DateTime | undefined {
  const { date, time } = split(text);
  const [year, month, day] = yearMonthDay(date, order) ?? [];
  if (year === undefined || !month || !day) return undefined;
  const midnight = new Date(Date.UTC(year < 100 ? 2000 + year : year, month - 1, day));
  if (midnight.getUTCMonth() !== month - 1) return undefined;

  const [, hourText = "0", minuteText = "0", secondText = "0", half, zone] = time ?? [];
  const [minute, second] = [Number(minuteText), Number(secondText.replace(",", "."))];
  if (Number(hourText) > (half ? 12 : 24) || minute > 59 || second > 60) return undefined;
  const hour = half ? (Number(hourText) % 12) + (half === "p" ? 12 : 0) : Number(hourText);
  const clockMs = midnight.getTime() + Math.round(((hour * 60 + minute) * 60 + second) * 1000);
  return zone ? { clockMs, offsetMinutes: offsetMinutes(zone) } : { clockMs };
}

/** Zones count only where both state one; otherwise both are taken to be on the same clock. */
export function hoursBetween(from: DateTime, to: DateTime): number {
  const zoneMinutes =
    from.offsetMinutes === undefined || to.offsetMinutes === undefined
      ? 0
      : to.offsetMinutes - from.offsetMinutes;
  return (to.clockMs - from.clockMs - zoneMinutes * 60_000) / 3_600_000;
}

/** A spreadsheet shows a date as a number like this when the cell loses its format. */
export function mayBeSerialDate(amount: number): boolean {
  return amount > 30_000 && amount < 70_000;
}
