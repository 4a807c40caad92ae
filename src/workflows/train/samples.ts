import { basename } from "node:path";
import sharp from "sharp";
import { resizeBox, scaledPhoto, sizeOf } from "../../augment/patch.js";
import type { Source } from "../../augment/training-views.js";
import { shiftBox } from "../../boxes/box.js";
import type { Photo } from "../../datasets/dataset.js";
import { countedDetections, lowestThreshold } from "../../evaluation/counted.js";
import type { ModelCard } from "../../inference/model-card.js";
import { predictPhotos, type Predictor } from "../../inference/predict.js";
import { decodePhoto } from "../../photos/decode.js";
import { drawBoxes } from "../../photos/draw.js";
import type { DrawnPhoto } from "../../report/training.js";
import type { PhotoStore } from "../../augment/photo-store.js";
import { Random } from "../../random/random.js";
import { sureLabels } from "../../methods/calibration.js";

const MOST_SAMPLES = 6;
/** Bounds the time that very large photos take. */
const MOST_PIXELS = 12e6;
const DRAWN_SIDE = 640;
const REGION_SIDE = 400;

/** A few photos with the objects that the model counts on them. */
export async function drawSamples(
  predictor: Predictor,
  { size, objectSide, classes, ...thresholds }: ModelCard,
  photos: readonly Photo[],
  store: PhotoStore,
): Promise<DrawnPhoto[]> {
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

/** Regions of unlabelled photos, each with the labels that the teacher gave it. */
export async function drawPseudoLabels(
  sources: readonly Source[],
  classes: string[],
  store: PhotoStore,
): Promise<DrawnPhoto[]> {
  const samples = [];
  for (const source of sources) {
    const { photo, region } = source;
    const pixels = (await store.load([photo])).get(photo.path);
    if (!pixels) continue;
    const size = sizeOf(region);
    const { data, info } = await sharp(pixels.data, {
      raw: { width: pixels.width, height: pixels.height, channels: 3 },
      limitInputPixels: false,
    })
      .extract({ left: region.x1, top: region.y1, ...size })
      .resize(REGION_SIDE, REGION_SIDE, { fit: "inside" })
      .toBuffer({ resolveWithObject: true });
    const boxes = sureLabels(source).map((box) =>
      resizeBox(shiftBox(box, -region.x1, -region.y1), size, info),
    );
    samples.push({
      name: basename(photo.path),
      jpeg: await drawBoxes({ ...info, data }, boxes, classes),
    });
  }
  return samples;
}
