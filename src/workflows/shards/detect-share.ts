// The first convincing photo of unusual dimensions sets the scale for all later ones like it. A shard
// must see that photo too, wherever in the list it is, or shards would count at different scales.
import { pMapIterable } from "p-map";
import type { ScaledPhoto } from "../../augment/patch.js";
import type { Size } from "../../boxes/box.js";
import { InputError } from "../../files/errors.js";
import {
  type DamagedPhoto,
  type DetectedPhoto,
  detectPhotos,
  type DetectPhotosOptions,
} from "../../inference/detect-photos.js";
import { readModelCard } from "../../inference/model-card.js";
import { loadModel } from "../../inference/model.js";
import { isFramedAlike, PhotoScale } from "../../inference/photo-scale.js";
import { photoSize } from "../../photos/decode.js";
import type { Share } from "./shard.js";

function passOverDamage(error: unknown): undefined {
  if (!(error instanceof InputError)) throw error;
}

async function* measured(paths: readonly string[]): AsyncGenerator<ScaledPhoto> {
  const measure = (path: string): Promise<ScaledPhoto | undefined> =>
    photoSize(path).then((size) => ({ path, ...size }), passOverDamage);
  for await (const photo of pMapIterable(paths, measure, { concurrency: 16 })) {
    if (photo) yield photo;
  }
}

function dimensionsOf({ width, height }: Size): string {
  return `${width}x${height}`;
}

/** The earlier photos that set the scale of any of the shard's own. */
async function scaleSetters(
  modelPath: string,
  { earlier, own }: Share,
  options: DetectPhotosOptions,
): Promise<string[]> {
  if (earlier.length === 0 || options.size) return [];
  const card = await readModelCard(modelPath);
  const undecided = new Set<string>();
  for await (const photo of measured(own)) {
    if (!isFramedAlike(photo, card)) undecided.add(dimensionsOf(photo));
  }
  if (undecided.size === 0) return [];

  const setters: string[] = [];
  const model = await loadModel(modelPath, options);
  try {
    for await (const photo of measured(earlier)) {
      options.signal?.throwIfAborted();
      if (!undecided.has(dimensionsOf(photo))) continue;
      // It announces a scale exactly when it has decided on one.
      const onProgress = (): void => {
        setters.push(photo.path);
        undecided.delete(dimensionsOf(photo));
      };
      await new PhotoScale(model, { onProgress }).of(photo).catch(passOverDamage);
      if (undecided.size === 0) break;
    }
  } finally {
    model.detector.dispose();
  }
  return setters;
}

/** What `detectPhotos` would give for a shard's own photos if it went through the whole list. */
export async function* detectShare(
  modelPath: string,
  share: Share,
  options: DetectPhotosOptions,
): AsyncGenerator<DetectedPhoto | DamagedPhoto> {
  const setters = await scaleSetters(modelPath, share, options);
  let seen = 0;
  for await (const photo of detectPhotos(modelPath, [...setters, ...share.own], options)) {
    if (++seen > setters.length) yield photo;
  }
}
