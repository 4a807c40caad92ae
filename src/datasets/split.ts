import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError } from "../files/errors.js";
import { groupBy } from "../lists/group.js";
import { kindOf } from "../photos/find.js";
import { groupSeries, originalOf } from "../photos/series.js";
import { Random } from "../random/random.js";
import { isLabeled, type LabeledPhoto, type Photo } from "./dataset.js";
import { readLines } from "./label-files.js";
import { PhotoIndex } from "./photo-index.js";

/** With fewer labelled photos than this, copies aside, each is worth more in training. */
const MIN_LABELED = 20;
/** Shares of the labelled photos. Whole series seldom add up to the ideal. */
const HELD_SHARE = { least: 0.1, ideal: 0.175, most: 0.34 };
const DRAWS = 20;

/** Under one seed, a smaller fraction's photos are among a larger one's. */
function drawnPhotos(photos: readonly Photo[], fraction: number, seed: number): Set<string> {
  if (!(fraction > 0 && fraction <= 1)) {
    throw new InputError(
      `--labeled ${fraction}: give a fraction above 0 and up to 1, such as 0.1.`,
    );
  }
  const labeled = photos.filter(isLabeled).map(({ path }) => path);
  const originals = new Random(seed, "labeled").shuffled([
    ...groupBy(labeled, originalOf).values(),
  ]);
  return new Set(originals.slice(0, Math.max(1, Math.round(fraction * originals.length))).flat());
}

async function listedPhotos(photos: readonly Photo[], list: string): Promise<Set<string>> {
  if ((await kindOf(list)) !== "file") {
    throw new InputError(`${list}: there is no such file. Give a list of photos or a fraction.`);
  }
  const file = resolve(list);
  const paths = new Set(photos.map(({ path }) => path));
  const index = new PhotoIndex([...paths]);
  let byRealPath: Map<string, string> | undefined;
  const listed = new Set<string>();
  for (const [at, line] of readLines(file).entries()) {
    if (line === "" || line.startsWith("#")) continue;
    const name = line.replace(/^"(.*)"$/, "$1");
    const stated = resolve(dirname(file), name.replaceAll("\\", "/"));
    let photo = paths.has(stated) ? stated : undefined;
    if (!photo && !name.includes("\0") && (await kindOf(stated))) {
      // A file that exists is meant itself, never a namesake among the training photos.
      byRealPath ??= new Map(Array.from(paths, (path) => [realpathSync.native(path), path]));
      photo = byRealPath.get(realpathSync.native(stated));
    } else photo ??= index.find(name, file);
    if (!photo) {
      throw new InputError(
        `${list}: line ${at + 1}: ${name.slice(0, 200)} is not among the training photos. ` +
          "List one photo a line, relative to this file.",
      );
    }
    listed.add(photo);
  }
  if (listed.size === 0) throw new InputError(`${list}: this list names no photos.`);
  return listed;
}

/** Hides all labels but those of the photos in a list file, or of a drawn fraction. */
export async function keepLabels(
  photos: readonly Photo[],
  labeled: string | number,
  seed: number,
): Promise<Photo[]> {
  const isFraction = typeof labeled === "number" || /^[\d.]+$/.test(labeled);
  const kept = isFraction
    ? drawnPhotos(photos, Number(labeled), seed)
    : await listedPhotos(photos, labeled);
  return photos.map(({ boxes, ...photo }) =>
    boxes && kept.has(photo.path) ? { ...photo, boxes } : photo,
  );
}

interface Series {
  photos: Photo[];
  /** Labelled photos, copies aside. */
  labeled: number;
  /** By class. */
  objects: Map<number, number>;
}

function describeSeries(photos: Photo[]): Series {
  const labeled = photos.filter(isLabeled);
  const objects = labeled.flatMap(({ boxes }) => boxes.filter(({ crowd }) => !crowd));
  const byClass = groupBy(objects, ({ classId }) => classId);
  return {
    photos,
    labeled: new Set(labeled.map(({ path }) => originalOf(path))).size,
    objects: new Map(Array.from(byClass, ([classId, own]) => [classId, own.length])),
  };
}

/** Takes series in order while they near the ideal share and leave training half of every class. */
function takeSeries(order: Series[], whole: Series): { taken: Series[]; cost: number } {
  const taken: Series[] = [];
  const objects = new Map<number, number>();
  let share = 0;
  const miss = (value: number): number => Math.abs(value - HELD_SHARE.ideal);
  for (const series of order) {
    const next = share + series.labeled / whole.labeled;
    const after = Array.from(
      series.objects,
      ([id, count]) => [id, count + (objects.get(id) ?? 0)] as const,
    );
    if (next > HELD_SHARE.most || miss(next) >= miss(share)) continue;
    if (after.some(([id, count]) => count > whole.objects.get(id)! / 2)) continue;
    for (const [id, count] of after) objects.set(id, count);
    taken.push(series);
    share = next;
  }
  const unchecked = whole.objects.size - objects.size;
  const isUsable = share >= HELD_SHARE.least && objects.size > 0;
  return { taken, cost: isUsable ? unchecked + miss(share) : Infinity };
}

/**
 * Holds out whole series for validation, where the labels can spare them; otherwise `val` is
 * empty. The unlabelled photos of a held-out series are in neither part.
 */
export function holdOut(
  photos: readonly Photo[],
  seed: number,
  { leastLabeled = MIN_LABELED, group = groupSeries } = {},
): { train: Photo[]; val: LabeledPhoto[] } {
  const whole = describeSeries([...photos]);
  const byPath = new Map(photos.map((photo) => [photo.path, photo]));
  const series = group([...byPath.keys()])
    .map((paths) => describeSeries(paths.map((path) => byPath.get(path)!)))
    .filter(({ labeled }) => labeled > 0 && whole.labeled >= leastLabeled);
  const random = new Random(seed, "hold-out");
  let best = { taken: [] as Series[], cost: Infinity };
  for (let draw = 0; draw < DRAWS; draw++) {
    const choice = takeSeries(random.shuffled(series), whole);
    if (choice.cost < best.cost) best = choice;
  }
  const held = new Set(best.taken.flatMap((own) => own.photos));
  return {
    train: photos.filter((photo) => !held.has(photo)),
    val: photos.filter(isLabeled).filter((photo) => held.has(photo)),
  };
}
