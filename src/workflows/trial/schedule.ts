import { basename } from "node:path";
import { hoursBetween, type DateTime } from "../../files/dates.js";
import { InputError } from "../../files/errors.js";
import { orderStatistic } from "../../lists/numbers.js";
import { counted, listed, significant } from "../../report/format.js";
import type { Messages } from "./messages.js";
import type { Series } from "./series.js";
import type { TimeSource } from "./time-sources.js";

/** A date and time, or the hours from sowing to the first photo. */
export type Sowing = DateTime | number;

export interface TimedPhoto {
  path: string;
  hours: number;
}

export interface TimedSeries extends Omit<Series, "shots"> {
  /** In time order, with hours on the source's own scale. */
  photos: TimedPhoto[];
  /** The time of the trial's first photo on that scale. */
  start: number;
}

/** Clocks that differ by less than this, or by less than half a step, agree. */
const AGREEMENT_HOURS = 2 / 60;

function usualStep(photos: readonly TimedPhoto[]): number {
  return orderStatistic(
    photos.slice(1).map(({ hours }, at) => hours - photos[at]!.hours),
    0.5,
  );
}

function names(paths: readonly string[]): string {
  return listed(
    paths.map((path) => basename(path)),
    3,
  );
}

/** Turns the times of one source into hours since sowing, and checks them against the others. */
export class Schedule {
  readonly series: TimedSeries[];

  constructor(
    series: readonly Series[],
    readonly source: TimeSource,
    private readonly others: readonly TimeSource[],
    private readonly messages: Messages,
  ) {
    const untimed: string[] = [];
    const repeated: string[] = [];
    this.series = series.flatMap(({ shots, ...named }) => {
      const photos = new Map<number, TimedPhoto>();
      for (const { path } of shots) {
        const hours = source.hours.get(path);
        if (hours === undefined) untimed.push(path);
        else if (photos.has(hours)) repeated.push(path);
        else photos.set(hours, { path, hours });
      }
      const sorted = [...photos.values()].sort((a, b) => a.hours - b.hours);
      return sorted.length > 0 ? [{ ...named, photos: sorted, start: sorted[0]!.hours }] : [];
    });
    if (untimed.length > 0) {
      messages.warn(
        `Left out ${counted(untimed.length, "photo")} without a time: ${names(untimed)}.`,
      );
    }
    if (repeated.length > 0) {
      messages.warn(
        `Left out ${counted(repeated.length, "photo")} with the same time as another of the same dish: ${names(repeated)}.`,
      );
    }
    this.shareStarts();
    others.forEach((other) => this.compareWith(other));
  }

  /** Says how times were obtained, for the terminal and the methods paragraph. */
  describe(isSowingKnown: boolean): string {
    let origin = "the first photo";
    if (isSowingKnown) origin = "the stated time of sowing";
    if (this.source.sinceSowing) origin = "sowing";
    return `Capture times came from ${this.source.description}, and count from ${origin}.`;
  }

  /** A series' photos from sowing on, in hours since then. */
  sinceSowing(series: TimedSeries, sowing: Sowing | undefined): TimedPhoto[] {
    const origin = this.source.sinceSowing ? 0 : this.originOf(series, sowing);
    const photos = series.photos
      .map(({ path, hours }) => ({ path, hours: Math.round((hours - origin) * 1e4) / 1e4 }))
      .filter(({ hours }) => hours >= 0);
    if (photos.length > 0) return photos;
    throw new InputError(
      `${series.name}: all photos were taken before the time of sowing. Correct that time.`,
    );
  }

  /** Warns where the first photo may be a poor stand-in for sowing. */
  checkStarts(series: readonly TimedSeries[]): void {
    const late = series.filter(
      ({ photos, start }) => photos[0]!.hours - start > Math.max(1, 1.5 * usualStep(photos)),
    );
    if (late.length === 0 || this.source.sinceSowing) return;
    this.messages.warn(
      `The photos of ${listed(
        late.map(({ name }) => name),
        3,
      )} start later than the others, but their times count from the trial's first photo. If they were sown later, add a column "sown at" to the design sheet.`,
    );
  }

  private originOf({ name, photos, start }: TimedSeries, sowing: Sowing | undefined): number {
    if (typeof sowing !== "object") return start - (sowing ?? 0);
    for (const { zero, hours } of [this.source, ...this.others]) {
      const dated = zero && photos.find(({ path }) => hours.has(path));
      if (dated) return dated.hours - hours.get(dated.path)! + hoursBetween(zero, sowing);
    }
    throw new InputError(
      `${name}: the photos carry no date to compare the date of sowing with. Give the time from sowing to the first photo instead, as in --sown 2h.`,
    );
  }

  /** Series that run side by side start together. One that begins after they end is a new run. */
  private shareStarts(): void {
    let run = { start: 0, end: -Infinity };
    for (const series of this.series.toSorted((a, b) => a.start - b.start)) {
      if (series.start > run.end) run = { start: series.start, end: -Infinity };
      run.end = Math.max(run.end, series.photos.at(-1)!.hours);
      series.start = run.start;
    }
  }

  private compareWith(other: TimeSource): void {
    let worst = { path: "", hours: 0 };
    for (const { photos } of this.series) {
      const shared = photos.filter(({ path }) => other.hours.has(path));
      const leads = shared.map(({ path, hours }) => other.hours.get(path)! - hours);
      const tolerance = Math.max(AGREEMENT_HOURS, usualStep(photos) / 2);
      leads.forEach((lead, at) => {
        const hours = Math.abs(lead - leads[0]!);
        if (hours > Math.max(tolerance, worst.hours)) worst = { path: shared[at]!.path, hours };
      });
    }
    if (worst.hours === 0) return;
    this.messages.warn(
      `Times from ${this.source.description}, which were used, disagree with ${other.description} by up to ${significant(worst.hours, 2)} h (${basename(worst.path)}).`,
    );
  }
}
