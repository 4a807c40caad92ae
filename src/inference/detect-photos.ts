import { pMapIterable } from "p-map";
import { resizeBox, type ScaledPhoto } from "../augment/patch.js";
import type { Detection, Size } from "../boxes/box.js";
import { InputError } from "../files/errors.js";
import type { Monitored } from "../files/progress.js";
import { rounded } from "../lists/numbers.js";
import { decodePhoto, photoSize, type Pixels } from "../photos/decode.js";
import { loadModel, type Model, type ModelOptions } from "./model.js";
import { PhotoScale } from "./photo-scale.js";
import { batchPixels, predictPhotos } from "./predict.js";

/** Low enough for average precision, which ranks every detection. */
export const LOWEST_SCORE = 0.001;
const READ_AHEAD = 4;

export interface DetectedPhoto extends Size {
  path: string;
  /** In the upright photo's own pixels, best first. Classes are suppressed separately. */
  detections: Detection[];
  /** The photo at the size that the model saw. */
  pixels: Pixels;
}

export interface DamagedPhoto {
  path: string;
  error: string;
}

export interface DetectPhotosOptions extends ModelOptions, Monitored {
  minScore?: number;
  /** Every photo's longer side, in place of the scale that the model was trained at. */
  size?: number;
}

/** Runs one stage of reading a photo, unless an earlier stage found it damaged. */
async function unlessDamaged<From extends { path: string }, To>(
  photo: From | DamagedPhoto,
  stage: (photo: From) => Promise<To>,
): Promise<To | DamagedPhoto> {
  if ("error" in photo) return photo;
  try {
    return await stage(photo);
  } catch (error) {
    if (error instanceof InputError) return { path: photo.path, error: error.message };
    throw error;
  }
}

type ReadPhoto = ScaledPhoto & { pixels: Pixels };

/** Decodes ahead on sharp's threads while the network works. Sizes stay the originals'. */
function readPhotos(
  model: Model,
  paths: readonly string[],
  options: DetectPhotosOptions,
): AsyncIterable<ReadPhoto | DamagedPhoto> {
  const scale = new PhotoScale(model, options);
  const measured = pMapIterable(
    paths,
    (path) => unlessDamaged({ path }, async () => ({ path, ...(await photoSize(path)) })),
    { concurrency: READ_AHEAD * 4 },
  );
  // One at a time, so that the same photos always lead to the same choice of scale.
  const scaled = pMapIterable(
    measured,
    (photo) =>
      unlessDamaged(photo, async (sound: ScaledPhoto) => ({
        ...sound,
        scaled: await scale.of(sound),
      })),
    { concurrency: 1 },
  );
  return pMapIterable(
    scaled,
    (photo) =>
      unlessDamaged(photo, async (sound: ScaledPhoto & { scaled: ScaledPhoto }) => ({
        ...sound,
        pixels: await decodePhoto(sound.path, sound.scaled, model.card),
      })),
    { concurrency: READ_AHEAD },
  );
}

/** Rounded here, so that `eval` scores exactly the boxes that `detect` writes. */
function asListed(box: Detection): Detection {
  const [x1, y1, x2, y2] = [box.x1, box.y1, box.x2, box.y2].map((corner) => rounded(corner, 3));
  return { ...box, x1: x1!, y1: y1!, x2: x2!, y2: y2!, score: rounded(box.score, 7) };
}

function detectBatch(
  model: Model,
  batch: (ReadPhoto | DamagedPhoto)[],
  minScore: number,
): (DetectedPhoto | DamagedPhoto)[] {
  const sound = batch.filter((photo) => "pixels" in photo);
  const found = predictPhotos(
    model,
    sound.map(({ path, pixels: { width, height } }) => ({ path, width, height })),
    new Map(sound.map(({ path, pixels }) => [path, pixels])),
    { minScore, objectSide: model.card.objectSide },
  );
  return batch.map((photo) => {
    if ("error" in photo) return photo;
    const { path, width, height, pixels } = photo;
    const detections = found.shift()!.map((box) => asListed(resizeBox(box, pixels, photo)));
    return { path, width, height, pixels, detections };
  });
}

/** A model's detections on photos, in the order given. A damaged photo gives its error instead. */
export async function* detectPhotos(
  modelPath: string,
  paths: readonly string[],
  options: DetectPhotosOptions = {},
): AsyncGenerator<DetectedPhoto | DamagedPhoto> {
  const model = await loadModel(modelPath, options);
  const { minScore = LOWEST_SCORE, onProgress, signal } = options;
  const startedAt = performance.now();
  try {
    let batch: (ReadPhoto | DamagedPhoto)[] = [];
    let pixelCount = 0;
    let done = 0;
    for await (const photo of readPhotos(model, paths, options)) {
      signal?.throwIfAborted();
      batch.push(photo);
      const added = "pixels" in photo ? photo.pixels.width * photo.pixels.height : 0;
      pixelCount += added;
      if (++done < paths.length && pixelCount + added <= batchPixels(model.runtime)) continue;
      yield* detectBatch(model, batch, minScore);
      [batch, pixelCount] = [[], 0];
      const secondsLeft = ((performance.now() - startedAt) / 1000 / done) * (paths.length - done);
      onProgress?.({
        kind: "progress",
        task: "Detecting",
        fraction: done / paths.length,
        secondsLeft,
        detail: `${done} of ${paths.length} photos`,
      });
    }
  } finally {
    model.detector.dispose();
  }
}
