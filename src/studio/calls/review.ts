import { z } from "zod";
import { photoSize } from "../../photos/decode.js";
import { disputedPhotos } from "../../workflows/project/disputes.js";
import { correctedPhotos } from "../../workflows/project/lessons.js";
import { Review, type ReviewedSeed, verdictSchema } from "../../workflows/project/review.js";
import { readScoring } from "../../workflows/project/scoring.js";
import type { Session } from "../session.js";
import { editing, nothing, reading } from "./call.js";

const oneDish = z.object({ dish: z.string() });
const stage = z.int().min(0);

export interface DishChange {
  seeds: ReviewedSeed[];
  /** The photos that the corrections make worth labelling. */
  lessons: string[];
  /** Of the file of corrections. */
  revisions: { before: string; after: string };
}

async function changeDish(
  { project: { folder } }: Session,
  name: string,
  change: (review: Review) => Promise<void>,
): Promise<DishChange> {
  const before = await Review.require(folder);
  await change(before);
  const review = await Review.require(folder);
  return {
    seeds: review.seedsOf(review.dish(name)),
    lessons: correctedPhotos(review),
    revisions: { before: before.revision, after: review.revision },
  };
}

export const reviewCalls = {
  score: reading(nothing, (session) => session.start("score", {})),

  scoring: reading(nothing, async ({ project }) => {
    const scoring = await readScoring(project.folder);
    if (!scoring) return null;
    const { kind, inputs, warnings, report, files } = scoring;
    return { kind, inputs, warnings, report, files };
  }),

  review: reading(nothing, async ({ project }) => {
    const review = await Review.require(project.folder);
    const { dishes, stageNames } = review.scoring;
    return {
      revision: review.revision,
      stageNames,
      dishes: dishes.map((dish) => ({ name: dish.name, seeds: review.seedsOf(dish) })),
      lessons: correctedPhotos(review),
    };
  }),

  disputes: reading(nothing, async ({ project }) => {
    const review = await Review.read(project.folder);
    return review ? disputedPhotos(project, review) : [];
  }),

  film: reading(oneDish, async ({ project }, input) => {
    const review = await Review.require(project.folder);
    const dish = review.dish(input.dish);
    const { looks, photos, region } = dish;
    const size = await photoSize(project.photo(photos[0]!));
    return { looks, photos, region, size, places: await review.placesOf(dish) };
  }),

  correct: editing(
    oneDish.extend({ seed: z.int(), revision: z.string(), stage, verdict: verdictSchema }),
    (session, { dish, stage, verdict, ...seed }) =>
      changeDish(session, dish, (review) =>
        review.correct(review.dish(dish), seed, stage, verdict),
      ),
  ),

  addSeed: editing(
    oneDish.extend({ x: z.number().min(0), y: z.number().min(0) }),
    (session, { dish, ...place }) =>
      changeDish(session, dish, (review) => review.add(review.dish(dish), place)),
  ),

  statistics: reading(z.object({ stage }), (session, input) =>
    session.helper.run("statistics", { root: session.project.folder.root, ...input }),
  ),
};
