import { LRUCache } from "lru-cache";
import { InputError } from "../files/errors.js";
import { decodePhoto, type Pixels } from "../photos/decode.js";
import { BY_SERIES, type DepthRule } from "../photos/depth.js";
import type { ScaledPhoto } from "./patch.js";
import type { PhotoPixels } from "./render.js";

export const STORE_BYTES = 600 * 2 ** 20;

/**
 * Decodes photos on sharp's threads and keeps the most recently used, within `STORE_BYTES`.
 * Within one store, a path always has the same size.
 */
export class PhotoStore {
  readonly #cache = new LRUCache<string, Promise<Pixels | undefined>>({ maxSize: STORE_BYTES });
  readonly #damaged = new Set<string>();

  /** `onDamaged` hears once of each photo that cannot be decoded. */
  constructor(
    private readonly onDamaged: (message: string) => void,
    readonly depthRule: DepthRule = BY_SERIES,
  ) {}

  #decoded(photo: ScaledPhoto): Promise<Pixels | undefined> {
    let decoding = this.#cache.get(photo.path);
    if (decoding) return decoding;
    decoding = decodePhoto(photo.path, photo, this.depthRule).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      if (!this.#damaged.has(photo.path)) this.onDamaged(error.message);
      this.#damaged.add(photo.path);
      return undefined;
    });
    this.#cache.set(photo.path, decoding, { size: photo.width * photo.height * 3 });
    return decoding;
  }

  /** Starts decoding at once. Damaged photos are absent from the result. */
  async load(photos: readonly ScaledPhoto[]): Promise<PhotoPixels> {
    const distinct = [...new Map(photos.map((photo) => [photo.path, photo])).values()];
    const decoded = await Promise.all(distinct.map((photo) => this.#decoded(photo)));
    return new Map(distinct.flatMap(({ path }, at) => (decoded[at] ? [[path, decoded[at]]] : [])));
  }
}
