import { setImmediate } from "node:timers/promises";
import { InputError } from "../../files/errors.js";
import { orderStatistic } from "../../lists/numbers.js";
import { counted, listed } from "../../report/format.js";
import {
  trackDish,
  type Outcome,
  type TrackedDish,
  type TrackedSeed,
} from "../../tracking/dish.js";
import { splitByRegion } from "../../tracking/regions.js";
import type { NamedStaging } from "./classes.js";
import type { TrialContext } from "./context.js";
import type { Corrections, PhotographedDish } from "./corrections.js";
import { unknownSown, type DishFinder, type PlacedDish } from "./dishes.js";
import type { TrialDish, TrialSeed } from "./results.js";
import type { Schedule, TimedPhoto } from "./schedule.js";
import { SeedNumbers } from "./seed-numbers.js";

/** A dish's seeds as the model alone scored them. */
export interface UncorrectedSeeds {
  seen: TrialSeed[];
  sown?: number;
  /** By stage, the outcome of a seed that was sown and never seen. */
  unseen: Outcome[];
  /** A place this many pixels from a seed means that seed. */
  reach: number;
}

/** A scored dish, with what is needed to draw it. */
export interface FollowedDish {
  dish: TrialDish;
  region?: PlacedDish["region"];
  /** Its usable photos. */
  photos: TimedPhoto[];
  /** By seed number. */
  tracks: Map<number, TrackedSeed>;
  uncorrected: UncorrectedSeeds;
}

interface Tools {
  staging: NamedStaging;
  schedule: Schedule;
  finder: DishFinder;
  corrections: Corrections;
}

/** Lists seeds that were sown and never seen, so that the rows add up to the number sown. */
function toppedUp(
  seeds: readonly TrialSeed[],
  sown: number | undefined,
  unseen: Outcome[],
): TrialSeed[] {
  const known = seeds.filter(({ x, corrected }) => x !== undefined || corrected);
  const last = known.reduce((most, { seed }) => Math.max(most, seed), 0);
  const rest = Array.from({ length: Math.max(0, (sown ?? 0) - known.length) }, (_, at) => ({
    seed: last + 1 + at,
    ...unseen[0]!,
    stages: unseen,
  }));
  return [...known, ...rest];
}

export function correctedSeeds(
  dish: PhotographedDish,
  { seen, sown, unseen, reach }: UncorrectedSeeds,
  corrections: Corrections,
): TrialSeed[] {
  return toppedUp(corrections.apply(dish, toppedUp(seen, sown, unseen), reach), sown, unseen);
}

function scoreDish(
  { region, seeds: sown, name, levels, block }: PlacedDish,
  all: readonly TimedPhoto[],
  tracked: TrackedDish,
  numbers: SeedNumbers,
  { staging, corrections }: Tools,
): FollowedDish {
  const photos = tracked.used.map((frame) => all[frame]!);
  const looks = photos.map(({ hours }) => hours);
  const reach = Math.max(
    2,
    orderStatistic(
      tracked.seeds.map(({ placeAt }) => placeAt(0).radius),
      0.5,
    ),
  );
  const tracks = new Map(
    numbers.assign(name, tracked.seeds, reach).map((number, at) => [number, tracked.seeds[at]!]),
  );
  const seen = [...tracks]
    .map(([seed, { x, y, outcomes }]) => ({ seed, x, y, ...outcomes[0]!, stages: outcomes }))
    .sort((a, b) => a.seed - b.seed);
  const unseen = staging.stageNames.map((): Outcome =>
    tracked.soil
      ? { status: "ungerminated", after: looks.at(-1)!, confidence: 1 }
      : { status: "lost", after: 0, confidence: 0 },
  );
  const uncorrected = { seen, sown, unseen, reach };
  const seeds = correctedSeeds(
    { name, looks, photos: photos.map(({ path }) => path) },
    uncorrected,
    corrections,
  );
  const gaps = tracked.gaps.map(({ frame, reason }) => ({ photo: all[frame]!.path, reason }));
  return { dish: { name, levels, block, looks, seeds, gaps }, region, photos, tracks, uncorrected };
}

/** Gathers the dishes that a warning applies to, so that a large trial gives it once. */
class Doubts {
  private readonly dishes = new Map<string, string[]>();

  add(applies: boolean, advice: string, dish: string): void {
    if (applies) this.dishes.getOrInsert(advice, []).push(dish);
  }

  sentences(): string[] {
    return [...this.dishes].map(([advice, dishes]) => `${advice}: ${listed(dishes, 5)}.`);
  }
}

function noteDoubts(
  doubts: Doubts,
  { dish, photos }: FollowedDish,
  sown: number | undefined,
  tracked: TrackedDish,
  all: readonly TimedPhoto[],
): void {
  const { name, seeds } = dish;
  const found = seeds.filter(({ x, corrected }) => x !== undefined || corrected).length;
  const tally = `${name} (${found} of ${sown})`;
  doubts.add(
    !tracked.soil && found < (sown ?? 0),
    "Fewer seeds were found than were sown, and the others count as lost",
    tally,
  );
  doubts.add(
    found > (sown ?? Infinity),
    "More seeds were found than were sown, and all of them count",
    tally,
  );
  doubts.add(
    tracked.surplus > 0,
    "More seedlings came up than seeds were sown, so the least certain were left out",
    `${name} (${tracked.surplus})`,
  );
  doubts.add(
    all.length - 1 - tracked.used.at(-1)! >= Math.max(2, 0.1 * all.length),
    "The last photos could not be used, so the record ends early",
    `${name} (${photos.at(-1)!.hours} h)`,
  );
}

/** Tracks the dishes one after another, so that only one's detections are in memory at a time. */
export async function* followDishes(
  tools: Tools,
  context: TrialContext,
): AsyncGenerator<FollowedDish> {
  const { staging, schedule, finder } = tools;
  const { settings, detections, messages } = context;
  const numbers = await SeedNumbers.open(settings.out);
  const doubts = new Doubts();
  const unmatched = { photos: 0, of: 0 };
  for (const [done, series] of schedule.series.entries()) {
    const readable = series.photos.flatMap(({ path }) => {
      const photo = detections.of(path);
      return photo ? [{ ...photo, path }] : [];
    });
    const dishes = await finder.dishesOf(series, readable, true);
    const regions = dishes.flatMap(({ region }) => region ?? []);
    const seen = new Map(
      readable.map(({ path, clarity, detections: boxes }) => [
        path,
        { clarity, parts: regions.length > 0 ? splitByRegion(boxes, regions) : [boxes] },
      ]),
    );
    for (const [part, dish] of dishes.entries()) {
      const photos = schedule.sinceSowing(series, dish.sown);
      const frames = photos.map(({ path, hours }) => ({
        hours,
        clarity: seen.get(path)?.clarity,
        detections: seen.get(path)?.parts[part],
      }));
      const tracked = trackDish(frames, { ...staging, sown: dish.seeds });
      if (tracked.soil && dish.seeds === undefined) throw unknownSown(dish.name);
      unmatched.photos += tracked.gaps.filter(({ reason }) => reason === "not matched").length;
      unmatched.of += photos.length - 1;
      const isEmpty = tracked.used.length === 0 || (tracked.seeds.length === 0 && !tracked.soil);
      doubts.add(isEmpty, "Left out, as no seeds were found in its photos", dish.name);
      if (isEmpty) continue;
      const followed = scoreDish(dish, photos, tracked, numbers, tools);
      noteDoubts(doubts, followed, dish.seeds, tracked, photos);
      if (followed.dish.seeds.length > 0) yield followed;
    }
    settings.onProgress?.({
      kind: "progress",
      task: "Following seeds",
      fraction: (done + 1) / schedule.series.length,
    });
    // Lets the folder's lock be refreshed and a stop be noticed.
    await setImmediate();
    settings.signal?.throwIfAborted();
  }
  if (unmatched.photos > 0.75 * unmatched.of) {
    throw new InputError(
      `${counted(unmatched.photos, "photo")} do not show the seeds of the photo before. Give each dish a folder of its own, or use --one-look if each photo shows other seeds.`,
    );
  }
  doubts.sentences().forEach((text) => messages.warn(text));
  await numbers.save();
}
