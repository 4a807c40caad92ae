import { basename, dirname, relative, sep } from "node:path";
import { commonFolder } from "../../datasets/layout.js";
import { stemOf, timeInName, type NamedTime } from "../../photos/capture-time.js";
import { frameNumber, originalOf } from "../../photos/series.js";

export interface Shot extends Omit<NamedTime, "rest"> {
  path: string;
  frame?: number;
}

/** The photos of one dish or plot, or of several dishes that share each photo. */
export interface Series {
  name: string;
  /** Other names by which a sheet may call it. */
  aliases: string[];
  shots: Shot[];
}

const LAST_NUMBER = /\d+(?=\D*$)/;
const VESSEL = String.raw`(?<![a-z])(?:dish|petri|plate|tray|pot|plot|well|rep)[ _-]?\d+\D*$`;
/** In t02_dish7 the last number is the dish. */
const FRAME_BEFORE_VESSEL = new RegExp(
  String.raw`(?<=(?<![a-z])(?:t|frame|img)[ _-]?)\d+(?=.*${VESSEL})`,
  "i",
);
const FRAME_WORD = /(?<![a-z])(t|img|image|frame|photo|pic|dsc)$/i;

function originalName(path: string): string {
  return originalOf(path) === path ? stemOf(path) : basename(originalOf(path));
}

/** What names are matched by: `Dish 01`, `dish_1` and `DISH1` all give `dish 1`. */
export function nameKey(name: string): string {
  const parts = name
    .normalize("NFKC")
    .toLowerCase()
    .match(/[\p{L}\p{M}]+|\d+(\.\d+)?|[+%]/gu) ?? [name];
  return parts.map((part) => part.replace(/^0+(?=\d)/, "")).join(" ");
}

/** With forward slashes, and without a last folder that only says that it holds photos. */
function folderName(root: string, folder: string): string {
  const parts = relative(root, folder).split(sep).filter(Boolean);
  if (parts.length > 1 && /^(images|photos)$/i.test(parts.at(-1)!)) parts.pop();
  return parts.join("/");
}

interface Parsed {
  shot: Shot;
  stem: string;
  /** The name without its time, and without its frame number as well. */
  untimed: string;
  unnumbered: string;
}

function parse(path: string, byFrame: boolean): Parsed {
  const stem = originalName(path);
  const named = timeInName(stem);
  // Among numbered frames, the hours in primed12h_001 are a treatment.
  const isLabel = byFrame && !named.clock && /\d\W*$/.test(stem);
  const { rest, ...time }: NamedTime = isLabel ? { rest: stem } : named;
  const early = FRAME_BEFORE_VESSEL.exec(stem);
  // The last number of a date or a time counts no frames.
  const isFrame = LAST_NUMBER.test(rest) && stem.endsWith(/\d+\D*$/.exec(rest)![0]);
  return {
    shot: {
      path,
      ...time,
      frame: early ? Number(early[0]) : isFrame ? frameNumber(path) : undefined,
    },
    stem,
    untimed: rest,
    unnumbered: rest.replace(early ? FRAME_BEFORE_VESSEL : LAST_NUMBER, ""),
  };
}

function tidy(name: string): string {
  const trim = (text: string): string => text.replace(/^[-_. (]+|[-_. ()]+$/g, "");
  return trim(
    trim(name)
      .replace(FRAME_WORD, "")
      .replace(/^(t|img|frame)[-_ ]/i, ""),
  );
}

/** The named series within one folder. */
function namedGroups(photos: Parsed[]): { name: string; aliases: string[]; shots: Shot[] }[] {
  const byTime = Map.groupBy(photos, ({ untimed }) => untimed.toLowerCase());
  const isTimed = byTime.size <= photos.length / 2;
  const groups = isTimed
    ? byTime
    : Map.groupBy(photos, ({ unnumbered }) => unnumbered.toLowerCase());
  return [...groups.values()].map((group) => {
    const { stem, untimed, unnumbered } = group[0]!;
    const pattern = tidy(isTimed ? untimed : unnumbered);
    // A date that all of the group's names share is part of its name.
    const dated = stem.replace(LAST_NUMBER, "");
    const isShared =
      !isTimed && group.every((each) => each.stem.replace(LAST_NUMBER, "") === dated);
    const name = group.length === 1 ? stem : (isShared ? tidy(dated) : pattern) || stem;
    return { name, aliases: [pattern], shots: group.map(({ shot }) => shot) };
  });
}

/** `day1/A.jpg`, `day2/A.jpg`: each folder is one round of photos, and each name a dish. */
function acrossRounds(root: string, folders: Map<string, string[]>): Series[] | undefined {
  const times = new Map([...folders.keys()].map((each) => [each, timeInName(basename(each))]));
  const areRounds = [...times.values()].every(
    ({ clock, hours, rest }) => (clock ?? hours) !== undefined && /^[-_ t]*$/i.test(rest),
  );
  const paths = [...folders.values()].flat();
  const nameOf = (path: string): string =>
    [folderName(root, dirname(dirname(path))), stemOf(path)].filter(Boolean).join("/");
  const dishes = Map.groupBy(paths, (path) => nameOf(path).toLowerCase());
  if (folders.size < 2 || !areRounds || dishes.size > 0.75 * paths.length) return undefined;
  return [...dishes.values()].map((dish) => ({
    name: nameOf(dish[0]!),
    aliases: [stemOf(dish[0]!)],
    shots: dish.map((path) => {
      const { clock, hours } = times.get(dirname(path))!;
      return { path, clock, hours };
    }),
  }));
}

/** Whether the groups were photographed side by side, rather than one camera after another. */
function areParallel(groups: readonly { shots: Shot[] }[]): boolean {
  const long = groups.filter(({ shots }) => shots.length > 1);
  return long.length > 1 && long.length >= groups.length / 2;
}

/**
 * Sorts photos, given in natural order, into series: one per folder, or one per name where a folder
 * holds several, as in `A_001.jpg` and `B_001.jpg`. `byFrame` says that names hold frame numbers.
 */
export function findSeries(paths: readonly string[], byFrame: boolean): Series[] {
  const root = commonFolder(paths);
  const folders = Map.groupBy(paths, (path) => dirname(path));
  const rounds = byFrame ? undefined : acrossRounds(root, folders);
  if (rounds) return rounds;
  return [...folders].flatMap(([folder, members]): Series[] => {
    const place = folderName(root, folder);
    const groups = namedGroups(members.map((path) => parse(path, byFrame)));
    if (!areParallel(groups)) {
      const aliases = [basename(place), ...groups.slice(0, 2).map(({ name }) => name)];
      return [
        { name: place || basename(root), aliases, shots: groups.flatMap(({ shots }) => shots) },
      ];
    }
    return groups.map(({ name, aliases, shots }) => ({
      name: place ? `${place}/${name}` : name,
      aliases: [name, ...aliases],
      shots,
    }));
  });
}

/** Each photo as a dish of its own, named after it and the `series` that it was taken for. */
export function singlePhotos(paths: readonly string[], series?: string): Series[] {
  return [...Map.groupBy(paths, originalName)].map(([name, copies]) => ({
    name: series === undefined || name.includes(series) ? name : `${series}/${name}`,
    aliases: [name, stemOf(copies[0]!), basename(copies[0]!)],
    shots: copies.map((path) => ({ path })),
  }));
}

/** Whether a photo's name ends in the number of a dish rather than of a frame or a field of view. */
export function namesVessel(path: string): boolean {
  return new RegExp(VESSEL, "i").test(originalName(path));
}

export function shotOf(path: string): Shot {
  return parse(path, false).shot;
}
