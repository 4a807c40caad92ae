import { basename, dirname, join, parse } from "node:path";
import { groupsOf } from "../lists/group.js";
import { naturalOrder } from "./find.js";

/** Roboflow names the altered copies of `NAME.jpg` as `NAME_jpg.rf.HASH.jpg`. */
const COPY_SUFFIX = /([_.](jpe?g|png|tiff?|webp))?(\.rf\.[0-9a-z]+)?$/i;
const LAST_NUMBER = /\d+(?=\D*$)/;
const TIMESTAMP = /\d{4}[-_.]?\d\d[-_.]?\d\d[t_ -]+\d\d[-_.:h]?\d\d([-_.:m]?\d\d\d*)?/;
const ENDS_IN_VESSEL = /(?<![a-z])(dish|petri|plate|tray|pot|plot|well)[ _-]?\d+\D*$/;
const CAMERA_NAME =
  /^_?(img|imgp|cimg|mg|dsc[nf]?|dji|gopr|g|p[abc]?|pict?|pxl|sam|image|photo)?[ _-]*#$/;
/** Into how many stretches a camera's run of photos is cut. Only the cuts can part neighbours. */
const STRETCHES = 12;

function originalName(path: string): string {
  return parse(path).name.replace(COPY_SUFFIX, "");
}

/** The same for all altered copies of one photo, and different for any other photo. */
export function originalOf(path: string): string {
  return /\.rf\./i.test(basename(path)) ? join(dirname(path), originalName(path)) : path;
}

/** The last number in a photo's name. */
export function frameNumber(path: string): number | undefined {
  const digits = LAST_NUMBER.exec(originalName(path));
  return digits ? Number(digits[0]) : undefined;
}

/** Folders that each hold one dish, plot or video: numbered siblings, or three siblings or more. */
function seriesFolders(paths: string[]): Set<string> {
  const named = (folder: string): string => folder.replace(/[\\/](images|photos)$/i, "");
  const folders = new Set(paths.map((path) => dirname(path)));
  const families = groupsOf(folders, (folder) => dirname(named(folder)));
  const isNumbered = (folder: string): boolean => /\d/.test(basename(named(folder)));
  return new Set(
    families.filter((family) => family.length > (family.every(isNumbered) ? 1 : 2)).flat(),
  );
}

/** Cuts a camera's run into stretches of consecutive photos, never between copies of one photo. */
function stretches(run: string[]): string[][] {
  const originals = groupsOf(run.toSorted(naturalOrder), originalOf);
  const parts = Map.groupBy(originals.keys(), (at) =>
    Math.floor((at * STRETCHES) / originals.length),
  );
  return [...parts.values()].map((part) => part.flatMap((at) => originals[at]!));
}

/**
 * Groups the photos that must stay on one side of a split. A camera's own numbering does not say
 * where one subject ends, but neighbours are the likeliest to show the same one, so such photos are
 * grouped in long stretches.
 */
export function groupSeries(paths: string[]): string[][] {
  const wholeFolders = seriesFolders(paths);
  const seriesOf = (path: string): string => {
    const name = originalName(path).toLowerCase();
    const vessel = ENDS_IN_VESSEL.exec(name);
    // In day2/dish7 and t02_dish7 the last number is the dish, and the time comes before it.
    if (vessel) return `vessel:${name.slice(0, vessel.index).replace(/\d+/g, "#")}${vessel[0]}`;
    if (wholeFolders.has(dirname(path))) return `folder:${dirname(path)}`;
    const pattern = name.replace(TIMESTAMP, "0").replace(LAST_NUMBER, "#");
    return `${CAMERA_NAME.test(pattern) ? "camera" : "frames"}:${join(dirname(path), pattern)}`;
  };
  return [...Map.groupBy(paths, seriesOf)].flatMap(([key, members]) =>
    key.startsWith("camera:") ? stretches(members) : [members],
  );
}
