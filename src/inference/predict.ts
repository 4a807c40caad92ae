import {
  type Orientation,
  type Patch,
  type ScaledPhoto,
  sizeOf,
  UPRIGHT,
  viewToPhoto,
  wholeOf,
  within,
} from "../augment/patch.js";

import { type PhotoPixels, renderViews } from "../augment/render.js";
import { area, type Box, type Detection, withSizeBand } from "../boxes/box.js";

import { type Detector, roundUpSide } from "../detectors/detector.js";
import { chunksOf, groupsOf } from "../lists/group.js";
import { noGrad } from "../tensor/autograd.js";
import { ALONE, sharedOut } from "../tensor/ranks.js";
import { isOutOfMemory, memoryAdvice, type Runtime } from "../tensor/runtime.js";
import { joinTiles, planTiles, quarters } from "./tiles.js";

/** A patch this small is not divided, however crowded. */
const SMALLEST_DIVIDED = 64;

/** A detector in inference mode, and where it runs. */
export interface Predictor {
  detector: Detector;
  runtime: Runtime;
}

/** For a detector that is still training: fused from its present weights while `work` runs. */
export async function whileFused<T>(detector: Detector, work: () => Promise<T>): Promise<T> {
  detector.fuse();
  try {
    return await work();
  } finally {
    detector.unfuse();
  }
}

/** Pixels in one forward pass. A CPU is fastest while the activations stay in its cache. */
export function batchPixels({ device }: Runtime): number {
  return 640 * 640 * (device === "cpu" ? 2 : 16);
}

/** `source` at its own scale, at the top left of a view. */
export function plainPatch(photo: ScaledPhoto, source: Box, turn: Orientation = UPRIGHT): Patch {
  const { width, height } = sizeOf(source);
  const target = wholeOf(turn.transpose ? { width: height, height: width } : { width, height });
  return { photo, source, target, ...turn };
}

/** What the detector finds in each patch, in the pixels of the patch's photo. Ranks share the work. */
export function predictPatches(
  predictor: Predictor,
  patches: readonly Patch[],
  photos: PhotoPixels,
  minScore: number,
): Detection[][] {
  const { ranks = ALONE } = predictor.runtime;
  try {
    return sharedOut(patches, ranks, (own) => search(predictor, own, photos, minScore));
  } catch (error) {
    throw isOutOfMemory(error) ? memoryAdvice(predictor.runtime, "--size") : error;
  }
}

/** Where queries or proposals may have run out, a patch is searched again in quarters. */
function search(
  { detector, runtime }: Predictor,
  patches: readonly Patch[],
  photos: PhotoPixels,
  minScore: number,
): Detection[][] {
  const jobs = patches.map((patch, at) => {
    const size = { width: roundUpSide(patch.target.x2), height: roundUpSide(patch.target.y2) };
    return { at, patch, view: { ...size, layers: [{ patches: [patch] }] } };
  });
  const found: Detection[][] = [];
  const crowded: number[] = [];
  for (const alike of groupsOf(jobs, ({ view }) => `${view.width}x${view.height}`)) {
    const count = Math.max(1, Math.floor(batchPixels(runtime) / area(wholeOf(alike[0]!.view))));
    for (const batch of chunksOf(alike, count)) {
      noGrad(() => {
        const images = renderViews(
          batch.map(({ view }) => view),
          photos,
          runtime,
        );
        const out = detector.forward(images);
        const areCrowded = detector.crowded?.(out);
        detector.decode(out, minScore).forEach((boxes, image) => {
          const { at, patch } = batch[image]!;
          if (areCrowded?.[image] && area(patch.source) > SMALLEST_DIVIDED ** 2) crowded.push(at);
          found[at] = boxes
            .map((box) => within(viewToPhoto(box, patch), patch.source))
            .filter((box) => area(box) > 0);
        });
      });
    }
  }
  for (const at of crowded) {
    const { photo, source, flipX, flipY, transpose } = patches[at]!;
    const tiles = quarters(source);
    const parts = tiles.map(({ window }) => plainPatch(photo, window, { flipX, flipY, transpose }));
    found[at] = joinTiles(tiles, search({ detector, runtime }, parts, photos, minScore));
  }
  return found;
}

export interface Search {
  minScore: number;
  objectSide: number;
  tileSide?: number;
}

/** Each photo's detections in its scaled pixels. A large photo is tiled, at the same scale. */
export function predictPhotos(
  predictor: Predictor,
  photos: readonly ScaledPhoto[],
  pixels: PhotoPixels,
  { minScore, objectSide, tileSide }: Search,
): Detection[][] {
  const tilings = photos.map((photo) => planTiles(photo, objectSide, tileSide));
  const patches = photos.flatMap((photo, at) =>
    tilings[at]!.map(({ window }) => plainPatch(photo, window)),
  );
  const found = predictPatches(predictor, patches, pixels, minScore);
  return tilings.map((tiles) =>
    joinTiles(tiles, found.splice(0, tiles.length)).map((box) => withSizeBand(box)),
  );
}
