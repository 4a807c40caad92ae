// For methods that label afresh on every step: the teacher sees a weak view of an unlabelled photo,
// and the student a strong view of the same ground.
import { type Patch, UPRIGHT } from "../augment/patch.js";
import { type PhotoPixels, renderViews } from "../augment/render.js";
import {
  type Augmentation,
  drawView,
  type Source,
  type TrainingView,
} from "../augment/training-views.js";
import type { View } from "../augment/view.js";
import type { TaughtBox } from "../boxes/box.js";
import { plainPatch } from "../inference/predict.js";
import type { Random } from "../random/random.js";
import { noGrad } from "../tensor/autograd.js";
import type { Synchronous } from "../tensor/scope.js";
import { type MethodContext, unlabeledCount } from "./method.js";
import { randomWindow } from "./sightings.js";

export interface WeakViews {
  /** Windows of photos at their own scale, half of them mirrored. */
  patches: Patch[];
  pixels: PhotoPixels;
}

/** One for each unlabelled view of a step. Damaged photos are left out. */
export async function drawWeakViews(
  context: MethodContext,
  unlabeledShare: number,
  random: Random,
): Promise<WeakViews> {
  const { store, unlabeled, viewSide, augmentation } = context;
  // Wide enough for the strong view at its smallest zoom.
  const side = Math.ceil(viewSide * augmentation.zoom);
  const count = unlabeledCount(context, unlabeledShare);
  const drawn = Array.from({ length: count }, () => random.pick(unlabeled));
  const pixels = await store.load(drawn);
  const patches = drawn
    .filter(({ path }) => pixels.has(path))
    .map((photo) => {
      const turn = { ...UPRIGHT, flipX: random.chance(0.5) };
      return plainPatch(photo, randomWindow(photo, side, random), turn);
    });
  return { patches, pixels };
}

/** A strong view within each weak one. `labels` has each one's boxes, in its photo's pixels. */
export function drawStrongViews(
  { viewSide, augmentation }: MethodContext,
  { patches }: WeakViews,
  labels: TaughtBox[][],
  { weight, ...changes }: { weight: number } & Partial<Augmentation>,
  random: Random,
): TrainingView[] {
  const sources = patches.map(({ photo, source }, at): Source => {
    return { photo, region: source, boxes: labels[at]!, ignored: [] };
  });
  return sources.map((source) => ({
    ...drawView(source, sources, viewSide, { ...augmentation, ...changes }, random),
    weight,
  }));
}

/** Runs the teacher on views of one size, for a method that reads more than its boxes. */
export function askTeacher<T>(
  { teacher, runtime }: MethodContext,
  views: View[],
  pixels: PhotoPixels,
  read: (output: unknown) => Synchronous<T>,
): T {
  return noGrad<T>(() => read(teacher.forward(renderViews(views, pixels, runtime))));
}
