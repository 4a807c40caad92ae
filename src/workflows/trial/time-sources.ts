import { hoursBetween, type DateTime } from "../../files/dates.js";
import { InputError } from "../../files/errors.js";
import { headerKey, readTable, type Table } from "../../files/table.js";
import { exifTime } from "../../photos/capture-time.js";
import pMap from "p-map";
import { PhotoCache } from "../photo-cache.js";
import { PHOTO_COLUMN, rowsByPhoto } from "./photo-names.js";
import type { Series, Shot } from "./series.js";

/** One account of when the photos were taken. */
export interface TimeSource {
  kind: "sheet" | "interval" | "names" | "exif";
  /** Ends the sentence "Capture times came from ...". */
  description: string;
  /** By photo. They count from sowing where `sinceSowing` is set, and else from `zero`, if known. */
  hours: Map<string, number>;
  sinceSowing?: boolean;
  zero?: DateTime;
}

const TIME_COLUMN = [
  "time",
  "taken",
  "capture time",
  "date time",
  "timestamp",
  "hours",
  "days",
  "day",
  "minutes",
  "elapsed",
  "date",
];

/** A source must give this share of the photos a time that no other of their series has. */
const LEAST_COVERAGE = 0.8;

function fromClocks(clocks: Map<string, DateTime>): Pick<TimeSource, "hours" | "zero"> {
  const [zero] = clocks.values();
  const hours = new Map([...clocks].map(([path, clock]) => [path, hoursBetween(zero!, clock)]));
  return { hours, zero };
}

function byShot<T>(
  series: readonly Series[],
  valueOf: (shot: Shot) => T | undefined,
): Map<string, T> {
  const values = new Map<string, T>();
  for (const shot of series.flatMap(({ shots }) => shots)) {
    const value = valueOf(shot);
    if (value !== undefined) values.set(shot.path, value);
  }
  return values;
}

export function coversPhotos({ hours }: TimeSource, series: readonly Series[]): boolean {
  let [timed, total] = [0, 0];
  for (const { shots } of series) {
    timed += new Set(shots.flatMap(({ path }) => hours.get(path) ?? [])).size;
    total += shots.length;
  }
  return timed >= LEAST_COVERAGE * total;
}

export function readTimesSheet(path: string): Promise<Table> {
  return readTable(path, {
    isHeader: (keys) =>
      PHOTO_COLUMN.some((name) => keys.includes(headerKey(name))) && keys.length > 1,
    expected: 'the columns "photo" and "time"',
  });
}

/** The column of a sheet's times: `time`, or one like `time_h` or `Hours after sowing`. */
export function timeColumn(table: Table): number | undefined {
  const loose = table.columns.findIndex((name) => /^(time|hours?|days?|elapsed)(\b|_)/i.test(name));
  return table.find(...TIME_COLUMN) ?? (loose < 0 ? undefined : loose);
}

export function sheetTimes(table: Table, paths: readonly string[]): TimeSource {
  const rows = [...rowsByPhoto(table, table.require(...PHOTO_COLUMN), paths)];
  const column = timeColumn(table) ?? table.require("time");
  const timed = rows.filter(([, row]) => !table.isBlank(row, column));
  if (timed.length === 0) {
    throw new InputError(
      `${table.source}: no row gives a time for any of the photos. Check their names.`,
    );
  }
  const about = { kind: "sheet", description: "the sheet of times" } as const;
  if (table.dateTimeIfAny(timed[0]![1], column)) {
    return {
      ...about,
      ...fromClocks(new Map(timed.map(([path, row]) => [path, table.dateTime(row, column)!]))),
    };
  }
  const date = table.find("date");
  if (date !== undefined && date !== column) {
    // The time of day stands in a column of its own.
    const clocks = timed.map(([path, row]): [string, DateTime] => {
      const day = table.dateTime(row, date);
      if (!day) throw table.fault(row, "the date is missing.", date);
      return [path, { clockMs: day.clockMs + 3_600_000 * table.hours(row, column)! }];
    });
    const isTimeOfDay = timed.every(([, row]) => table.text(row, column).includes(":"));
    if (isTimeOfDay) return { ...about, ...fromClocks(new Map(clocks)) };
  }
  const hours = new Map(timed.map(([path, row]) => [path, table.hours(row, column)!]));
  return { ...about, hours, sinceSowing: true };
}

export function intervalTimes(series: readonly Series[], intervalHours: number): TimeSource {
  const length =
    intervalHours < 1
      ? `${+(60 * intervalHours).toFixed(3)} min`
      : `${+intervalHours.toFixed(3)} h`;
  return {
    kind: "interval",
    description: `the frame numbers in the file names, at ${length} a frame`,
    hours: byShot(series, ({ frame }) => (frame === undefined ? undefined : frame * intervalHours)),
  };
}

export function namedTimes(series: readonly Series[]): TimeSource[] {
  return [
    {
      kind: "names",
      description: "the times since sowing in the file names",
      hours: byShot(series, ({ hours }) => hours),
      sinceSowing: true,
    },
    {
      kind: "names",
      description: "the dates in the file names",
      ...fromClocks(byShot(series, ({ clock }) => clock)),
    },
  ];
}

export function exifTimes(series: readonly Series[], out: string): Promise<TimeSource> {
  return PhotoCache.using(out, "exif", async (cache: PhotoCache<DateTime | null>) => {
    const timeOf = async ({ path }: Shot): Promise<DateTime | null> => {
      const known = cache.get(path);
      return known === undefined ? cache.set(path, (await exifTime(path)) ?? null) : known;
    };
    const dated: Series[] = [];
    for (const each of series) {
      // A camera records the time in all its photos or in none, so a few tell for the rest.
      const samples = [0, each.shots.length >> 1, each.shots.length - 1].map(
        (at) => each.shots[at]!,
      );
      if (!(await pMap(new Set(samples), timeOf)).some(Boolean)) continue;
      await pMap(each.shots, timeOf, { concurrency: 8 });
      dated.push(each);
    }
    const clocks = byShot(dated, ({ path }) => cache.get(path) ?? undefined);
    return { kind: "exif", description: "the camera's records (EXIF)", ...fromClocks(clocks) };
  });
}
