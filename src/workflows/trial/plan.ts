import { basename, dirname } from "node:path";
import { InputError } from "../../files/errors.js";
import type { Table } from "../../files/table.js";
import { listed } from "../../report/format.js";
import { showSameSeeds } from "../../tracking/follow.js";
import { sightingsOf, type Staging } from "../../tracking/sightings.js";
import type { TrialContext } from "./context.js";
import { Schedule } from "./schedule.js";
import { findSeries, namesVessel, singlePhotos, type Series } from "./series.js";
import {
  coversPhotos,
  exifTimes,
  intervalTimes,
  namedTimes,
  sheetTimes,
  type TimeSource,
} from "./time-sources.js";

/** Photos of one series that span less than this may just be a round of several dishes. */
const SHORTEST_SURE_HOURS = 6;
const PAIRS_TO_COMPARE = 6;

export function seriesOf(
  paths: readonly string[],
  { design, settings, messages }: TrialContext,
): Series[] {
  return (
    design?.listedSeries(paths, messages) ?? findSeries(paths, settings.interval !== undefined)
  );
}

/** Where photos are no time-lapse, says which of them belong to one dish or plot. */
export function unitsOf(
  series: readonly Series[],
  { design }: Pick<TrialContext, "design">,
): Series[] {
  return series.flatMap((each) => {
    const paths = each.shots.map(({ path }) => path);
    const singles = singlePhotos(paths, series.length > 1 ? each.name : undefined);
    if (design)
      return !design.find(each) && singles.some((one) => design.find(one)) ? singles : [each];
    const isLooseFolder =
      series.length === 1 && new Set(paths.map((path) => dirname(path))).size === 1;
    return isLooseFolder || paths.every(namesVessel) ? singles : [each];
  });
}

/** Compares neighbouring photos. Undefined where they hold too few seeds to tell. */
async function followSameSeeds(
  series: readonly Series[],
  staging: Staging,
  { detections }: TrialContext,
): Promise<boolean | undefined> {
  const pairs = series.flatMap(({ shots }) =>
    shots.slice(1).map(({ path }, at) => [shots[at]!.path, path]),
  );
  const sample = pairs.filter((_, at) => at % Math.ceil(pairs.length / PAIRS_TO_COMPARE) === 0);
  await detections.update([...new Set(sample.flat())]);
  const verdicts = sample.map((pair) => {
    const [a, b] = pair.map((path) => sightingsOf(detections.of(path)?.detections ?? [], staging));
    return showSameSeeds(a!, b!);
  });
  const [same, different] = [true, false].map((each) => verdicts.filter((v) => v === each).length);
  return same! + different! === 0 ? undefined : 2 * same! >= different!;
}

function spanOf({ hours }: TimeSource, { shots }: Series): number {
  const times = shots.flatMap(({ path }) => hours.get(path) ?? []).sort((a, b) => a - b);
  return (times.at(-1) ?? 0) - (times[0] ?? 0);
}

/** The times of a time-lapse, or undefined where each seed is looked at once. */
export async function scheduleOf(
  found: readonly Series[],
  sheet: Table | undefined,
  staging: Staging,
  context: TrialContext,
): Promise<Schedule | undefined> {
  const { settings, design, messages } = context;
  const series = found.filter(({ shots }) => shots.length > 1);
  if (settings.oneLook || series.length === 0) return undefined;
  const paths = series.flatMap(({ shots }) => shots.map(({ path }) => path));
  const stated = sheet ? [sheetTimes(sheet, paths)] : [];
  const recorded = [...namedTimes(series), await exifTimes(series, settings.out)].filter((source) =>
    coversPhotos(source, series),
  );
  if (settings.interval !== undefined) {
    const interval = intervalTimes(series, settings.interval);
    if (coversPhotos(interval, series)) stated.push(interval);
    else if (stated.length + recorded.length > 0)
      messages.warn("--interval was not used, as the file names do not number the frames.");
    else
      throw new InputError(
        `--interval needs a frame number of its own at the end of each name, which photos such as ${basename(paths[0]!)} lack. Rename them, or list their times with --times.`,
      );
  }

  const [source, ...others] = [...stated, ...recorded];
  const isSure =
    source &&
    (stated.length > 0 ||
      source.sinceSowing ||
      series.some((each) => spanOf(source, each) >= SHORTEST_SURE_HOURS));
  if (!isSure) {
    const isListedByPhoto = design && unitsOf(series, context).length > series.length;
    if (isListedByPhoto || (await followSameSeeds(series, staging, context)) === false) {
      messages.note("The photos show different seeds, so this is a trial with one look.");
      return undefined;
    }
  }
  if (!source) {
    throw new InputError(
      `${basename(paths[0]!)} and the other photos do not say when they were taken. Give --interval (such as 30m) or --times, or --one-look if each photo shows other seeds.`,
    );
  }
  const lone = found.filter(({ shots }) => shots.length === 1).map(({ name }) => name);
  if (lone.length > 0) messages.warn(`Left out ${listed(lone, 3)}: one photo makes no time-lapse.`);
  return new Schedule(series, source, others, messages);
}
