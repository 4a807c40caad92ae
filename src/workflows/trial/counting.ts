import { basename } from "node:path";
import type { Box, Detection } from "../../boxes/box.js";
import { countedDetections } from "../../evaluation/counted.js";
import { listed } from "../../report/format.js";
import { splitByRegion } from "../../tracking/regions.js";
import type { TrialContext } from "./context.js";
import type { DishFinder, PlacedDish } from "./dishes.js";
import type { TrialDish } from "./results.js";
import type { Series } from "./series.js";

/** A dish or plot whose photos each show other objects. */
export interface CountedUnit extends PlacedDish {
  photos: { path: string; objects: Detection[] }[];
  gaps: TrialDish["gaps"];
}

/** Below this mean grey level, a photo in which nothing was found is black rather than empty. */
const BLACK_LEVEL = 0.04;
/** Fewer seeds than this are taken to lie in one dish. */
const LEAST_SHARED = 10;

/** Counts the objects in each photo of each dish or plot. `mayShare` looks for several in a photo. */
export async function* countUnits(
  units: readonly Series[],
  finder: DishFinder,
  mayShare: boolean,
  { detections, model, messages, settings }: TrialContext,
): AsyncGenerator<CountedUnit> {
  for (const unit of units) finder.check(unit);
  await detections.update(units.flatMap(({ shots }) => shots.map(({ path }) => path)));
  const leftOut: string[] = [];
  for (const unit of units) {
    settings.signal?.throwIfAborted();
    const gaps: CountedUnit["gaps"] = [];
    const photos = unit.shots.flatMap(({ path }) => {
      const photo = detections.of(path);
      const objects = countedDetections([...(photo?.detections ?? [])], model.card);
      if (photo && (objects.length > 0 || photo.clarity.brightness >= BLACK_LEVEL))
        return [{ ...photo, path, objects }];
      gaps.push({ photo: path, reason: photo ? "dark" : "unreadable" });
      leftOut.push(basename(path));
      return [];
    });
    if (photos.length === 0) continue;
    const isWorthSearch = unit.shots.length === 1 && photos[0]!.objects.length >= LEAST_SHARED;
    const dishes = await finder.dishesOf(unit, photos, mayShare && isWorthSearch);
    const regions = dishes.flatMap(({ region }): Box[] => (region ? [region] : []));
    const parts = photos.map(({ objects }) =>
      regions.length > 0 ? splitByRegion(objects, regions) : [objects],
    );
    for (const [part, dish] of dishes.entries()) {
      yield {
        ...dish,
        gaps,
        photos: photos.map(({ path }, at) => ({ path, objects: parts[at]![part]! })),
      };
    }
  }
  if (leftOut.length > 0)
    messages.warn(
      `Left out as unreadable or black, and not counted as empty: ${listed(leftOut, 5)}.`,
    );
}

/** The photo that shows the most. */
export function fullestPhoto({ photos }: CountedUnit): CountedUnit["photos"][number] {
  return photos.reduce((best, next) => (next.objects.length > best.objects.length ? next : best));
}
