import { z } from "zod";
import { SIZE_BANDS } from "../boxes/box.js";
import { detectorSchema } from "../detectors/config.js";
import type { Evaluation } from "../evaluation/evaluate.js";
import { rangesSchema } from "../nn/ranges.js";
import { VersionedFile } from "../nn/versioned-file.js";

export const bitDepthSchema = z.int().positive().or(z.literal("series")).optional();

const cardSchema = z
  .object({
    detector: detectorSchema,
    classes: z.array(z.string()),
    /** For each class, the score from which a detection counts. */
    thresholds: z.array(z.number().min(0).max(1)),
    /** By class and band of size, where one threshold would count some sizes wrongly. */
    sizeThresholds: z.array(z.array(z.number().min(0).max(1)).length(SIZE_BANDS)).optional(),
    /** The longer side, in pixels, that training photos were brought to. */
    size: z.int().positive(),
    /** The typical longer side of those photos as they were taken. */
    photoSide: z.number().positive(),
    /** The longer side of the largest objects at `size`, which sets how far tiles overlap. */
    objectSide: z.number().positive(),
    /** How photos of over 8 bits are scaled: see `DepthRule`. */
    bitDepth: bitDepthSchema,
    /** The calibration for int8. */
    ranges: rangesSchema.optional(),
    /** Scores on labelled photos that it did not learn from. Absent where there were none. */
    check: z
      .object({
        photos: z.int(),
        evaluation: z.custom<Evaluation>((value) => value instanceof Object),
      })
      .optional(),
  })
  .refine(
    ({ detector, classes, thresholds, sizeThresholds = thresholds }) =>
      [classes, thresholds, sizeThresholds].every(({ length }) => length === detector.classCount),
    "The classes, thresholds and detector disagree.",
  );

/** All that a model file says besides its weights. */
export type ModelCard = z.output<typeof cardSchema>;

export const modelFile = new VersionedFile("model", 1, cardSchema);

export function readModelCard(path: string): Promise<ModelCard> {
  return modelFile.readContent(path);
}
