import type { Detection } from "../../src/boxes/box.js";
import { messageOf } from "../../src/files/errors.js";
import { decodePhoto, type Pixels } from "../../src/photos/decode.js";
import type { TrialModel } from "../../src/workflows/trial/model.js";
import { NOISY_THRESHOLDS } from "./noisy-detections.js";

/** A model whose boxes come from `boxesOf`, so that all that follows detection runs without one. */
export function standInModel(
  classes: readonly string[],
  boxesOf: (path: string) => Detection[],
  pixelsOf: (path: string) => Promise<Pixels> = decodePhoto,
): TrialModel {
  return {
    name: "a stand-in",
    fingerprint: "stand-in",
    card: {
      detector: { name: "yolov8n", classCount: classes.length },
      classes: [...classes],
      thresholds: classes.map(() => NOISY_THRESHOLDS[0]!),
      size: 512,
      photoSide: 512,
      objectSide: 64,
    },
    async *detect(paths) {
      for (const path of paths) {
        yield await pixelsOf(path).then(
          (pixels) => ({ ...pixels, path, pixels, detections: boxesOf(path) }),
          (error: unknown) => ({ path, error: messageOf(error) }),
        );
      }
    },
  };
}
