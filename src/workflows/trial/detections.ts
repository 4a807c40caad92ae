import type { Detection, Size } from "../../boxes/box.js";
import { verifyPhoto } from "../../photos/decode.js";
import { seriesBits } from "../../photos/depth.js";
import { measureClarity, type Clarity } from "../../tracking/clarity.js";
import type { TrialModel } from "./model.js";
import type { PhotoCache } from "../photo-cache.js";

const FIELDS = 7;

/** `boxes` is [detections, 7]: x1, y1, x2, y2, class, score, band of size. `bits` is its series' depth. */
export type CachedPhoto =
  (Size & { clarity: Clarity; boxes: Float32Array; bits?: number }) | { error: string };

export interface SeenPhoto extends Size {
  clarity: Clarity;
  /** Unpacked at each reading, so that a long series is never held as objects. */
  detections: Iterable<Detection>;
}

function pack(detections: readonly Detection[]): Float32Array {
  const boxes = new Float32Array(FIELDS * detections.length);
  detections.forEach(({ x1, y1, x2, y2, classId, score, sizeBand = -1 }, index) =>
    boxes.set([x1, y1, x2, y2, classId, score, sizeBand], FIELDS * index),
  );
  return boxes;
}

function unpack(boxes: Float32Array): Detection[] {
  const detections: Detection[] = [];
  for (let at = 0; at < boxes.length; at += FIELDS) {
    detections.push({
      x1: boxes[at]!,
      y1: boxes[at + 1]!,
      x2: boxes[at + 2]!,
      y2: boxes[at + 3]!,
      classId: boxes[at + 4]!,
      score: boxes[at + 5]!,
      sizeBand: boxes[at + 6]!,
    });
  }
  return detections;
}

/** A model's detections by photo, made once and then kept on disk. */
export class Detections {
  /** The photos that this run passed through the model. */
  newPhotos = 0;

  constructor(
    private readonly model: TrialModel,
    private readonly cache: PhotoCache<CachedPhoto>,
  ) {}

  /** Runs the model on those photos that it has not seen. */
  async update(paths: readonly string[], earlier: readonly string[] = []): Promise<void> {
    const [seen, unseen]: [string[], string[]] = [[], []];
    for (const path of paths) {
      const cached = this.cache.get(path);
      // A photo can become readable without changing, as when its permissions are put right.
      const hasRecovered =
        cached &&
        "error" in cached &&
        (await verifyPhoto(path).then(
          () => true,
          () => false,
        ));
      // New frames can show that a 16-bit series uses more bits than its first ones did.
      const isRescaled =
        cached && "boxes" in cached && cached.bits !== (await seriesBits(path, this.model.card));
      (!cached || hasRecovered || isRescaled ? unseen : seen).push(path);
    }
    if (unseen.length === 0) return;
    // A run that goes on must take the scale that its first photos set.
    for await (const photo of this.model.detect(unseen, [...earlier, ...seen])) {
      this.newPhotos++;
      if ("error" in photo) {
        this.cache.set(photo.path, { error: photo.error });
        continue;
      }
      const { path, width, height, pixels, detections } = photo;
      this.cache.set(path, {
        width,
        height,
        clarity: measureClarity(pixels),
        boxes: pack(detections),
        bits: await seriesBits(path, this.model.card),
      });
    }
  }

  /** Undefined where the photo could not be read. Call `update` first. */
  of(path: string): SeenPhoto | undefined {
    const cached = this.cache.get(path);
    if (!cached || "error" in cached) return undefined;
    const { width, height, clarity, boxes } = cached;
    return {
      width,
      height,
      clarity,
      detections: { [Symbol.iterator]: () => unpack(boxes).values() },
    };
  }
}
