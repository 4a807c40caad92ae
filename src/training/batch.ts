import type { PhotoPixels } from "../augment/render.js";
import type { TrainingView } from "../augment/training-views.js";
import { dealt, type Ranks } from "../tensor/ranks.js";

/** The labelled views come first. */
export interface Views {
  views: TrainingView[];
  labeledCount: number;
}

export interface Batch extends Views {
  pixels: PhotoPixels;
}

/** One of `count` parts, with its share of both kinds of view. Each has a labelled one, if any is. */
export function partOf(
  { views, labeledCount }: Views,
  place: Pick<Ranks, "rank" | "count">,
): Views {
  const labeled = views.slice(0, labeledCount);
  const own = place.rank < labeledCount ? dealt(labeled, place) : labeled.slice(-1);
  return { views: [...own, ...dealt(views.slice(labeledCount), place)], labeledCount: own.length };
}
