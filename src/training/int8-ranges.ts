import type { PhotoStore } from "../augment/photo-store.js";
import { renderViews } from "../augment/render.js";
import { patchesOf } from "../augment/view.js";
import type { Predictor } from "../inference/predict.js";
import { chunksOf } from "../lists/group.js";
import { measureRanges, type Ranges } from "../nn/ranges.js";
import { noGrad } from "../tensor/autograd.js";
import type { Plan } from "./plan.js";
import { LabeledSampler } from "./sampler.js";

const PIXELS = 32 * 128 * 128;

/**
 * Calibrates a fused model for int8 on training views. Unlike the photos that it will be given, they
 * are sure to show objects, and in many kinds of light.
 */
export async function int8Ranges(
  { detector, runtime }: Predictor,
  plan: Plan,
  store: PhotoStore,
): Promise<Ranges> {
  const batch = Math.ceil(PIXELS / plan.viewSide ** 2);
  const views = new LabeledSampler({ ...plan, recipe: { ...plan.recipe, batch } }).views(0);
  const pixels = await store.load(views.flatMap(patchesOf).map(({ photo }) => photo));
  const sound = views.filter((view) =>
    patchesOf(view).every(({ photo }) => pixels.has(photo.path)),
  );
  return measureRanges(detector, () => {
    for (const some of chunksOf(sound, plan.recipe.batch)) {
      noGrad(() => void detector.forward(renderViews(some, pixels, runtime)));
    }
  });
}
