import { scaledPhoto, type ScaledPhoto } from "../augment/patch.js";
import type { Size } from "../boxes/box.js";
import type { Monitored } from "../files/progress.js";
import { decodePhoto } from "../photos/decode.js";
import type { ModelCard } from "./model-card.js";
import type { Model } from "./model.js";
import { plainPatch, predictPatches } from "./predict.js";
import { TILE_SIDE } from "./tiles.js";

/** A photo within this factor of the training photos' size is taken to be framed as they were. */
const SAME_FRAMING = 1.4;
/** How many of the best detections tell how well a scale suits the model. */
const WITNESSES = 5;
/** A mean score below this is no evidence for either scale. */
const CONVINCING = 0.3;

export function isFramedAlike({ width, height }: Size, { photoSide }: ModelCard): boolean {
  const ratio = Math.max(width, height) / photoSide;
  return ratio < SAME_FRAMING && ratio > 1 / SAME_FRAMING;
}

/** The model's mean best scores on the middle of the photo at `size`. */
async function confidenceAt(model: Model, original: ScaledPhoto, size: number): Promise<number> {
  const photo = scaledPhoto(original, size);
  const pixels = new Map([[photo.path, await decodePhoto(photo.path, photo, model.card)]]);
  const [x1, y1] = [photo.width, photo.height].map(
    (side) => Math.max(0, side - TILE_SIDE) >> 1,
  ) as [number, number];
  const middle = { x1, y1, x2: photo.width - x1, y2: photo.height - y1 };
  const [found] = predictPatches(model, [plainPatch(photo, middle)], pixels, 0.05);
  return found!.slice(0, WITNESSES).reduce((sum, { score }) => sum + score, 0) / WITNESSES;
}

/**
 * Decides the size at which the model sees each photo. One much larger or smaller than the training
 * photos is either the same scene at another resolution, or more or less ground at the same one.
 * The model tries both, and the first convincing photo decides for all of its dimensions.
 */
export class PhotoScale {
  readonly #decided = new Map<string, number>();

  constructor(
    private readonly model: Model,
    private readonly options: { size?: number } & Monitored,
  ) {}

  async of(original: ScaledPhoto): Promise<ScaledPhoto> {
    return scaledPhoto(original, this.options.size ?? (await this.#sizeFor(original)));
  }

  async #sizeFor(original: ScaledPhoto): Promise<number> {
    const { size, photoSide } = this.model.card;
    if (isFramedAlike(original, this.model.card)) return size;
    const dimensions = `${original.width}x${original.height}`;
    const decided = this.#decided.get(dimensions);
    if (decided) return decided;

    const ratio = Math.max(original.width, original.height) / photoSide;
    const sameResolution = Math.max(1, Math.round(size * ratio));
    const framed = await confidenceAt(this.model, original, size);
    const resolved = await confidenceAt(this.model, original, sameResolution);
    const chosen = resolved > Math.max(framed, CONVINCING / WITNESSES) ? sameResolution : size;
    if (Math.max(framed, resolved) < CONVINCING) return chosen;
    this.#decided.set(dimensions, chosen);
    this.options.onProgress?.({
      kind: "note",
      text:
        `Photos of ${dimensions} px differ from the training photos (${photoSide} px). ` +
        `Their objects are clearest at ${chosen} px; --size sets another.`,
    });
    return chosen;
  }
}
