import { expect } from "vitest";
import { PhotoStore } from "../../src/augment/photo-store.js";
import { patchesOf } from "../../src/augment/view.js";
import type { Method } from "../../src/methods/method.js";
import { Random } from "../../src/random/random.js";
import { chooseRuntime, type RuntimeOptions } from "../../src/tensor/runtime.js";
import { Learner } from "../../src/training/learner.js";
import { completeRecipe, planTraining, type TrainingData } from "../../src/training/plan.js";
import { type RecipeInput, recipeSchema } from "../../src/training/recipe.js";
import { LabeledSampler } from "../../src/training/sampler.js";

/** A learner that is stepped by hand. */
export function learnerOn(
  data: TrainingData,
  given: RecipeInput,
  options: RuntimeOptions,
  method: Method = {},
) {
  const recipe = recipeSchema.parse({ size: 128, crop: 64, batch: 4, weights: "none", ...given });
  const plan = planTraining(completeRecipe(recipe, data, "cpu"), data);
  const [store, sampler] = [new PhotoStore(expect.fail), new LabeledSampler(plan)];
  const learner = new Learner(plan, chooseRuntime(options), store, () => method);
  const stepAt = async (index: number) => {
    const views = sampler.views(index);
    const pixels = await store.load(views.flatMap(patchesOf).map(({ photo }) => photo));
    const step = { index, progress: 0, plannedSteps: 100, random: new Random(index) };
    return () => learner.learn(step, { views, labeledCount: views.length, pixels });
  };
  const weights = () =>
    [...learner.student.state().values()].flatMap((tensor) => Array.from(tensor.floats()));
  return { learner, stepAt, weights };
}

/** The distance between two sets of weights, as a share of the way that the first came from `start`. */
export function gapOf(a: number[], b: number[], start: number[]) {
  const distance = (other: number[]) =>
    Math.sqrt(a.reduce((sum, value, at) => sum + (value - other[at]!) ** 2, 0));
  return distance(b) / distance(start);
}
