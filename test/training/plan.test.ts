import { expect, it } from "vitest";
import { completeRecipe, planTraining, stepsInEpochs } from "../../src/training/plan.js";
import { type RecipeInput, recipeSchema } from "../../src/training/recipe.js";
import { LabeledSampler } from "../../src/training/sampler.js";
import { chooseSize } from "../../src/training/scale.js";

const photoWith = (width: number, objectSide: number, path = "photo") => ({
  ...{ path, width, height: width * 0.75 },
  boxes: [{ x1: 0, y1: 0, x2: objectSide, y2: objectSide, classId: 0 }],
});

it("chooses the scale from the objects' size", () => {
  expect(chooseSize([photoWith(4000, 200)])).toBe(640);
  expect(chooseSize([photoWith(4000, 50)])).toBe(2560);
  // Objects that the finest level already resolves are not enlarged, and tiny ones at most twice.
  expect(chooseSize([photoWith(640, 20)])).toBe(640);
  expect(chooseSize([photoWith(640, 4)])).toBe(1280);
});

it("shows every whole photo once in an epoch", () => {
  const labeled = Array.from({ length: 12 }, (_, at) => photoWith(640, 40, `photo${at}`));
  const data = { classes: ["seed"], labeled, unlabeled: [], validation: [] };
  const given: RecipeInput = { crop: "none", batch: 4, augment: { mosaic: 0, mixup: 0 } };
  const plan = planTraining(completeRecipe(recipeSchema.parse(given), data, "cpu"), data);
  const sampler = new LabeledSampler(plan);
  const shown = [3, 4, 5]
    .flatMap((step) => sampler.views(step))
    .map(({ layers }) => layers[0]!.patches[0]!.photo.path);
  expect([stepsInEpochs(plan, 2), new Set(shown).size]).toEqual([6, 12]);
});
