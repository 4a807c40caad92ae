import { groupSeries, originalOf } from "../photos/series.js";
import { Random } from "../random/random.js";
import { isLabeled, type LabeledPhoto, type Photo } from "./dataset.js";

/** With fewer labelled photos than this, copies aside, each is worth more in training. */
const MIN_LABELED = 20;
/** Shares of the labelled photos. Whole series seldom add up to the ideal. */
const HELD_SHARE = { least: 0.1, ideal: 0.175, most: 0.34 };
const DRAWS = 20;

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
  const byClass = Map.groupBy(objects, ({ classId }) => classId);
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
