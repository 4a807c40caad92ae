import { STORE_BYTES } from "../augment/photo-store.js";
import { drawView, type Source, type TrainingView } from "../augment/training-views.js";
import { Random } from "../random/random.js";
import type { Plan } from "./plan.js";

/** One view to draw, and the photos that it may be mixed with. */
interface Draw {
  source: Source;
  neighbors: Source[];
}

/**
 * The labelled views of each step, as a function of the seed and the step alone. An epoch goes
 * through the photos in groups that fit the photo store, so that none is decoded twice in it.
 */
export class LabeledSampler {
  #epoch = { number: -1, draws: [] as Draw[] };

  constructor(private readonly plan: Plan) {}

  #drawsOf(number: number): Draw[] {
    if (this.#epoch.number === number) return this.#epoch.draws;
    const { labeled, viewsPerPhoto, recipe } = this.plan;
    const random = new Random(recipe.seed, "epoch", number);
    const order = random.shuffled(labeled);
    const groupSize = Math.max(1, Math.floor(STORE_BYTES / 3 / (recipe.size ** 2 * 3)));
    const draws = Array.from({ length: Math.ceil(order.length / groupSize) }, (_, group) => {
      const neighbors = order.slice(group * groupSize, (group + 1) * groupSize);
      const repeated = neighbors.flatMap((source) =>
        new Array<Draw>(viewsPerPhoto).fill({ source, neighbors }),
      );
      return random.shuffled(repeated);
    }).flat();
    this.#epoch = { number, draws };
    return draws;
  }

  views(step: number): TrainingView[] {
    const { labeled, viewsPerPhoto, viewSide, recipe } = this.plan;
    const random = new Random(recipe.seed, "labeled", step);
    const epochLength = labeled.length * viewsPerPhoto;
    return Array.from({ length: recipe.batch }, (_, slot) => {
      const position = step * recipe.batch + slot;
      const { source, neighbors } = this.#drawsOf(Math.floor(position / epochLength))[
        position % epochLength
      ]!;
      return drawView(source, neighbors, viewSide, recipe.augment, random);
    });
  }
}
