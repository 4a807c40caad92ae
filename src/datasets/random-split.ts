// Random training, validation and test parts that never part a series of photos.
import { join } from "node:path";
import { groupsOf } from "../lists/group.js";
import { sumOf } from "../lists/numbers.js";
import { groupSeries, originalOf } from "../photos/series.js";
import { Random } from "../random/random.js";
import { isLabeled, type Photo, type Split } from "./dataset.js";
import { pathParts, splitNamed } from "./layout.js";

export interface SplitShares {
  /** Of the labelled photos. Training takes the rest. */
  val: number;
  test: number;
  /** What stays on one side: a dish, plot or video, or only a photo and its altered copies. */
  by: "series" | "photo";
}

const DRAWS = 50;
/** Whole series seldom add up to a share. A draw within this factor of both is as good as any. */
const TOLERANCE = 1.5;
/** A draw that leaves training under this part of its share is of no use. */
const LEAST_TRAINING = 1 / 3;

/** A series may run across a data set's own splits, so their folders are left out of its paths. */
function placeOf({ path }: Photo): string {
  const parts = pathParts(path);
  return join(...parts.filter((part, at) => at === parts.length - 1 || !splitNamed(part)));
}

export function groupPhotos(photos: readonly Photo[], by: SplitShares["by"]): Photo[][] {
  const byPlace = Map.groupBy(photos, placeOf);
  const places = [...byPlace.keys()];
  const groups = by === "series" ? groupSeries(places) : groupsOf(places, originalOf);
  return groups.map((group) => group.flatMap((place) => byPlace.get(place)!));
}

interface Group {
  photos: Photo[];
  /** Of all labelled photos. */
  share: number;
}

/** The first group, and after it each one that brings the total nearer to `wanted`. */
function take(groups: readonly Group[], wanted: number): Set<Group> {
  const taken = new Set<Group>();
  let total = 0;
  for (const group of wanted > 0 ? groups : []) {
    if (total > 0 && total + group.share / 2 >= wanted) continue;
    taken.add(group);
    total += group.share;
  }
  return taken;
}

/** `miss` is the largest factor by which a held-out part is off its share. */
function deal(
  order: readonly Group[],
  shares: SplitShares,
): { val: Set<Group>; test: Set<Group>; miss: number } {
  const test = take(order, shares.test);
  const val = take(
    order.filter((group) => !test.has(group)),
    shares.val,
  );
  const shareOf = (part: Set<Group>): number => sumOf([...part], ({ share }) => share);
  const factor = (got: number, wanted: number): number =>
    wanted > 0 ? Math.max(got / wanted, wanted / got) : 1;
  const isUsable =
    1 - shareOf(val) - shareOf(test) >= LEAST_TRAINING * (1 - shares.val - shares.test);
  const miss = Math.max(factor(shareOf(val), shares.val), factor(shareOf(test), shares.test));
  return { val, test, miss: isUsable ? miss : Infinity };
}

/**
 * Undefined where there are too few groups to fill every part. Unlabelled photos go with their
 * group, so that those of a held-out dish are not trained on either.
 */
export function randomSplit(
  photos: readonly Photo[],
  shares: SplitShares,
  seed: number,
): Record<Split, Photo[]> | undefined {
  const labeled = photos.filter(isLabeled).length;
  const groups = groupPhotos(photos, shares.by)
    .map((own) => ({ photos: own, share: own.filter(isLabeled).length / labeled }))
    .filter(({ share }) => share > 0);
  const random = new Random(seed, "split");
  let best = deal(random.shuffled(groups), shares);
  for (let draw = 1; draw < DRAWS && best.miss > TOLERANCE; draw++) {
    const next = deal(random.shuffled(groups), shares);
    if (next.miss < best.miss) best = next;
  }
  if (best.miss === Infinity) return undefined;
  const photosOf = (part: Set<Group>): Photo[] => [...part].flatMap((group) => group.photos);
  const [val, test] = [photosOf(best.val), photosOf(best.test)];
  const held = new Set([...val, ...test]);
  return { train: photos.filter((photo) => !held.has(photo)), val, test };
}
