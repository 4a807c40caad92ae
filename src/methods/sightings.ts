import { type ScaledPhoto, UPRIGHT, within } from "../augment/patch.js";
import type { Source } from "../augment/training-views.js";
import { area, type Box, type Detection } from "../boxes/box.js";
import { averagePrecisions } from "../evaluation/average-precision.js";
import { countedDetections } from "../evaluation/counted.js";
import type { ScoredPhoto } from "../evaluation/matching.js";
import { plainPatch, predictPatches, whileFused } from "../inference/predict.js";
import { chunksOf } from "../lists/group.js";
import { meanOfDefined, sumOf } from "../lists/numbers.js";
import type { Random } from "../random/random.js";
import type { MethodContext } from "./method.js";

/** What the teacher found in one region under each test-time view, in the photo's own pixels. */
export interface Sighting {
  photo: ScaledPhoto;
  region: Box;
  views: Detection[][];
}

export interface Look {
  /** The teacher sees at most this square of a photo. */
  windowSide: number;
  /** Photos of one size share a window, as the frames of a time-lapse must. */
  isFixed?: boolean;
  /** How many of: upright, flipped sideways, flipped over, and both. */
  views: number;
  minScore: number;
  random: Random;
}

const FLIPS = [false, true].flatMap((flipY) =>
  [false, true].map((flipX) => ({ ...UPRIGHT, flipX, flipY })),
);
const PHOTOS_AT_ONCE = 8;
/** A few photos are enough to fail, but in check after check they would soon pass by chance. */
const PHOTOS_FOR_FIT = [12, 36];

/** A square of `side` pixels anywhere in a photo, or less where the photo is smaller. */
export function randomWindow(photo: ScaledPhoto, side: number, random: Random): Box {
  const [width, height] = [Math.min(side, photo.width), Math.min(side, photo.height)];
  const x1 = random.integer(photo.width - width + 1);
  const y1 = random.integer(photo.height - height + 1);
  return { x1, y1, x2: x1 + width, y2: y1 + height };
}

/** Runs the fused teacher over photos. Damaged ones are left out. */
export function sight(
  { teacher, runtime, store }: MethodContext,
  photos: readonly ScaledPhoto[],
  { windowSide, isFixed, views, minScore, random }: Look,
): Promise<Sighting[]> {
  return whileFused(teacher, async () => {
    const sightings: Sighting[] = [];
    const windows = new Map<string, Box>();
    const chunks = chunksOf(photos, PHOTOS_AT_ONCE);
    for (const [at, some] of chunks.entries()) {
      const pixels = await store.load(some);
      // These decode on sharp's threads while the teacher works.
      void store.load(chunks[at + 1] ?? []);
      for (const photo of some.filter(({ path }) => pixels.has(path))) {
        const region = windows.getOrInsertComputed(
          isFixed ? `${photo.width} ${photo.height}` : photo.path,
          () => randomWindow(photo, windowSide, random),
        );
        const patches = FLIPS.slice(0, views).map((turn) => plainPatch(photo, region, turn));
        sightings.push({
          photo,
          region,
          views: predictPatches({ detector: teacher, runtime }, patches, pixels, minScore),
        });
      }
    }
    return sightings;
  });
}

/** What the teacher finds in a few labelled photos, with each object given only its best class. */
export async function sightLabeled(
  context: MethodContext,
  count: number,
  look: Omit<Look, "views">,
): Promise<ScoredPhoto[]> {
  const sample = look.random.shuffled(context.labeled).slice(0, count);
  const labelsOf = new Map<ScaledPhoto, Source>(sample.map((source) => [source.photo, source]));
  const sightings = await sight(context, [...labelsOf.keys()], { ...look, views: 1 });
  const anyScore = new Array<number>(context.classes.length).fill(0);
  return sightings.map(({ photo, region, views }) => ({
    truth: labelsOf
      .get(photo)!
      .boxes.map((box) => within(box, region))
      .filter((box) => area(box) > 0),
    detections: countedDetections(views[0]!, { thresholds: anyScore }),
  }));
}

/**
 * AP50, as the mean over classes or over objects, whichever is less. The first shows a rare class
 * that is not learnt, but is lifted by one whose few objects are known by heart.
 */
export function fitOf(photos: ScoredPhoto[], classCount: number): number {
  const fits = averagePrecisions(photos, classCount).map(({ ap50 }) => ap50);
  const objects = photos.flatMap(({ truth }) => truth);
  const overObjects = sumOf(objects, ({ classId }) => fits[classId] ?? 0) / objects.length;
  return Math.min(meanOfDefined(fits) ?? 0, overObjects || 0);
}

/** Whether the teacher has this fit to the labelled photos. */
export async function teacherFits(
  context: MethodContext,
  least: number,
  look: Omit<Look, "views">,
): Promise<boolean> {
  for (const count of PHOTOS_FOR_FIT) {
    const scored = await sightLabeled(context, count, look);
    if (fitOf(scored, context.classes.length) < least) return false;
    if (count >= context.labeled.length) break;
  }
  return true;
}
