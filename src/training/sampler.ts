import { STORE_BYTES } from "../augment/photo-store.js";
import { drawView, type Source, type TrainingView } from "../augment/training-views.js";
import { chunksOf } from "../lists/group.js";
import { Random } from "../random/random.js";
import type { Plan } from "./plan.js";

/** One view to draw, and the photos that it may be mixed with. */
interface Draw {
  source: Source;
  neighbors: Source[];
}

/** A class with under this share of the commonest one's boxes is rare. */
const RARE_SHARE = 0.25;
const MOST_WEIGHT = 6;

/** Repeat factors (Gupta, Dollar and Girshick 2019): a photo counts more for its rarest class. */
function rarityWeights(sources: readonly Source[]): Map<Source, number> {
  const counts: number[] = [];
  for (const { boxes } of sources)
    for (const { classId } of boxes) counts[classId] = (counts[classId] ?? 0) + 1;
  const common = counts.reduce((most, count) => Math.max(most, count), 0) * RARE_SHARE;
  const weightOf = ({ boxes }: Source): number =>
    boxes.reduce((most, { classId }) => Math.max(most, Math.sqrt(common / counts[classId]!)), 1);
  return new Map(sources.map((source) => [source, Math.min(MOST_WEIGHT, weightOf(source))]));
}

/** Each source as often as its weight earns it, and `perSource` times on average. */
function shareViews(
  sources: Source[],
  perSource: number,
  weights: Map<Source, number>,
  random: Random,
): Source[] {
  let sum = 0;
  const ends = sources.map((source) => (sum += weights.get(source) ?? 1));
  const [count, offset] = [sources.length * perSource, random.uniform(0.01, 0.99)];
  let at = 0;
  return Array.from({ length: count }, (_, view) => {
    while (ends[at]! < ((view + offset) * sum) / count) at++;
    return sources[at]!;
  });
}

/**
 * The labelled views of each step, as a function of the seed and the step alone. An epoch goes
 * through the photos in groups that fit the photo store, so that none is decoded twice in it.
 */
export class LabeledSampler {
  #epoch = { number: -1, draws: [] as Draw[] };

  readonly #weights: Map<Source, number>;

  constructor(private readonly plan: Plan) {
    // Whole photos are each shown once an epoch.
    this.#weights =
      plan.recipe.crop === "none" ? new Map<Source, number>() : rarityWeights(plan.labeled);
  }

  #drawsOf(number: number): Draw[] {
    if (this.#epoch.number === number) return this.#epoch.draws;
    const { labeled, viewsPerPhoto, recipe } = this.plan;
    const random = new Random(recipe.seed, "epoch", number);
    const order = random.shuffled(labeled);
    const groupSize = Math.max(1, Math.floor(STORE_BYTES / 3 / (recipe.size ** 2 * 3)));
    const draws = chunksOf(order, groupSize).flatMap((neighbors) => {
      const shown = shareViews(neighbors, viewsPerPhoto, this.#weights, random);
      return random.shuffled(shown).map((source) => ({ source, neighbors }));
    });
    this.#epoch = { number, draws };
    return draws;
  }

  views(step: number): TrainingView[] {
    const { labeled, viewsPerPhoto, viewSide, recipe, augmentation } = this.plan;
    const random = new Random(recipe.seed, "labeled", step);
    const epochLength = labeled.length * viewsPerPhoto;
    return Array.from({ length: recipe.batch }, (_, slot) => {
      const position = step * recipe.batch + slot;
      const { source, neighbors } = this.#drawsOf(Math.floor(position / epochLength))[
        position % epochLength
      ]!;
      return drawView(source, neighbors, viewSide, augmentation, random);
    });
  }
}
