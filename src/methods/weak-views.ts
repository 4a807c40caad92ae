// For methods that label afresh on every step: the teacher sees a weak view of an unlabelled photo,
// and the student a strong view of the same ground.
import { type Patch, type ScaledPhoto, UPRIGHT } from "../augment/patch.js";
import { type PhotoPixels, renderViews } from "../augment/render.js";
import {
  type Augmentation,
  drawView,
  type Source,
  type TrainingView,
} from "../augment/training-views.js";
import type { View } from "../augment/view.js";
import type { TaughtBox } from "../boxes/box.js";
import { batchPixels, plainPatch } from "../inference/predict.js";
import { chunksOf } from "../lists/group.js";
import { Random } from "../random/random.js";
import { noGrad } from "../tensor/autograd.js";
import { type MethodContext, type Step, unlabeledCount } from "./method.js";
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
  { index, random }: Step,
): Promise<WeakViews> {
  const { store, unlabeled, viewSide, augmentation } = context;
  // Wide enough for the strong view at its smallest zoom.
  const side = Math.ceil(viewSide * augmentation.zoom);
  const count = unlabeledCount(context, unlabeledShare);
  const photosAt = (step: number): ScaledPhoto[] => {
    const picker = new Random(context.seed, "unlabeled", step);
    return Array.from({ length: count }, () => picker.pick(unlabeled));
  };
  const drawn = photosAt(index);
  const pixels = await store.load(drawn);
  // These decode on sharp's threads while this step computes.
  void store.load(photosAt(index + 1));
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

/**
 * Runs the teacher on views of one size, for a method that reads more than its boxes. `read` gives
 * an answer for each view of a pass.
 */
export function askTeacher<Asked extends View, Answer>(
  { teacher, runtime }: MethodContext,
  views: readonly Asked[],
  pixels: PhotoPixels,
  read: (output: unknown, views: Asked[]) => Answer[],
): Answer[] {
  if (views.length === 0) return [];
  const atOnce = Math.max(
    1,
    Math.floor(batchPixels(runtime) / (views[0]!.width * views[0]!.height)),
  );
  return chunksOf(views, atOnce).flatMap((some) =>
    noGrad<Answer[]>(() => read(teacher.forward(renderViews(some, pixels, runtime)), some)),
  );
}
