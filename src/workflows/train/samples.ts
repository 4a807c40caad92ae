import { basename } from "node:path";
import { resizeBox, scaledPhoto } from "../../augment/patch.js";
import type { Photo } from "../../datasets/dataset.js";
import { countedDetections, lowestThreshold } from "../../evaluation/counted.js";
import type { ModelCard } from "../../inference/model-card.js";
import { predictPhotos, type Predictor } from "../../inference/predict.js";
import { decodePhoto } from "../../photos/decode.js";
import { drawBoxes } from "../../photos/draw.js";
import type { TrainingReport } from "../../report/training.js";
import type { PhotoStore } from "../../augment/photo-store.js";
import { Random } from "../../random/random.js";

const MOST_SAMPLES = 6;
/** Bounds the time that very large photos take. */
const MOST_PIXELS = 12e6;
const DRAWN_SIDE = 640;

/** A few photos with the objects that the model counts on them. */
export async function drawSamples(
  predictor: Predictor,
  { size, objectSide, classes, ...thresholds }: ModelCard,
  photos: readonly Photo[],
  store: PhotoStore,
): Promise<TrainingReport["samples"]> {
  const count = Math.max(1, Math.min(MOST_SAMPLES, Math.floor(MOST_PIXELS / size ** 2)));
  const samples = [];
  for (const original of new Random("samples").shuffled(photos).slice(0, count)) {
    const photo = scaledPhoto(original, size);
    const pixels = await store.load([photo]);
    if (pixels.size === 0) continue;
    const [found] = predictPhotos(predictor, [photo], pixels, {
      minScore: lowestThreshold(thresholds),
      objectSide,
    });
    const drawn = await decodePhoto(photo.path, scaledPhoto(original, DRAWN_SIDE));
    const boxes = countedDetections(found!, thresholds).map((box) => resizeBox(box, photo, drawn));
    samples.push({ name: basename(photo.path), jpeg: await drawBoxes(drawn, boxes, classes) });
  }
  return samples;
}
