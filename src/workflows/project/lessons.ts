// Turns a review into labels to propose: the photos that the model read wrongly, and their right boxes.
import { center, type Detection, distance, type LabeledBox } from "../../boxes/box.js";
import type { Outcome } from "../../tracking/dish.js";
import type { Review, ReviewedSeed } from "./review.js";
import type { ScoredDish } from "./scoring.js";

/** 0 before germination, then the stages. Undefined where there is no seed. */
export function stageAt(outcomes: Outcome[] | undefined, hours: number): number | undefined {
  if (!outcomes || (outcomes[0]!.status === "lost" && hours > outcomes[0]!.after)) return undefined;
  return outcomes.filter(({ by = Infinity }) => by <= hours).length;
}

/** The middle one of the photos in which the user and the model disagree on a seed. */
function lessonOf({ looks, photos }: ScoredDish, { outcomes, model }: ReviewedSeed): string[] {
  const wrong = photos.filter(
    (_, at) => stageAt(outcomes, looks[at]!) !== stageAt(model, looks[at]!),
  );
  return wrong.length > 0 ? [wrong[wrong.length >> 1]!] : [];
}

/** The names of photos that are worth labelling for the corrections' sake. */
export function correctedPhotos(review: Review): string[] {
  const names = review.scoring.dishes.flatMap((dish) =>
    review.seedsOf(dish).flatMap((seed) => (seed.reviewed ? lessonOf(dish, seed) : [])),
  );
  return [...new Set(names)];
}

/** The model's boxes on a photo, each in the class that its seed's history gives it. */
export async function reviewedBoxes(
  review: Review,
  photo: string,
  counted: readonly Detection[],
): Promise<LabeledBox[]> {
  const { dishes, stageOfClass } = review.scoring;
  const unclaimed = new Set<LabeledBox>(counted);
  const boxes: LabeledBox[] = [];
  for (const dish of dishes.filter(({ photos }) => photos.includes(photo))) {
    const look = dish.photos.indexOf(photo);
    const places = await review.placesOf(dish);
    for (const { seed, outcomes, reviewed } of review.seedsOf(dish)) {
      const [x = NaN, y = NaN, radius = 0] = places[seed]?.slice(3 * look) ?? [];
      const apart = (box: LabeledBox): number => distance(center(box), { x, y });
      const [found] = [...unclaimed]
        .filter(({ x1, y1, x2, y2 }) => x >= x1 && x <= x2 && y >= y1 && y <= y2)
        .sort((a, b) => apart(a) - apart(b));
      if (!found && !reviewed) continue;
      if (found) unclaimed.delete(found);
      const stage = stageAt(outcomes, dish.looks[look]!) ?? -1;
      const classId =
        found && stageOfClass[found.classId] === stage
          ? found.classId
          : stageOfClass.indexOf(stage);
      const around = { x1: x - radius, y1: y - radius, x2: x + radius, y2: y + radius };
      if (classId >= 0) boxes.push({ ...(found ?? around), classId });
    }
  }
  return [...boxes, ...unclaimed];
}
