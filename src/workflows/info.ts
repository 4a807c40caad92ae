import { existsSync } from "node:fs";
import { z } from "zod";
import { buildDetector } from "../detectors/build.js";
import type { DetectorConfig } from "../detectors/config.js";
import { type DetectorName, detectorNames } from "../detectors/names.js";
import { roundUpSide } from "../detectors/detector.js";
import { InputError } from "../files/errors.js";
import type { Monitored } from "../files/progress.js";
import { gigaflops } from "../inference/cost.js";
import { type ModelCard, readModelCard } from "../inference/model-card.js";
import { type MethodName, methodNames } from "../methods/names.js";
import { startEngine } from "../tensor/engine.js";
import { parseOptions } from "./options.js";

const optionsSchema = z.strictObject({
  /** A detector's name or a model file. */
  subject: z.string().min(1).optional(),
  classes: z.int().min(1).max(10_000).optional(),
  size: z.int().min(64).max(2048).optional(),
});

export type InfoOptions = z.input<typeof optionsSchema> & Monitored;

export interface Catalog {
  detectors: readonly DetectorName[];
  methods: readonly MethodName[];
}

export interface DetectorInfo {
  detector: DetectorName;
  classCount: number;
  /** In the form that trains. */
  parameters: number;
  /** At inference, for a square photo of `size`. */
  gflops: number;
  size: number;
  /** For a model file. */
  model?: ModelCard;
}

const USUAL = { classes: 80, size: 640 };

/** A detector's or a model's size and cost; with no subject, the detectors and methods. */
export async function info({ onProgress, signal, ...given }: InfoOptions = {}): Promise<
  Catalog | DetectorInfo
> {
  const { subject, classes, size: asked } = parseOptions(optionsSchema, given);
  if (!subject) return { detectors: detectorNames, methods: methodNames };
  const name = detectorNames.find((each) => each === subject.toLowerCase());
  if (!name && !existsSync(subject)) {
    throw new InputError(
      `${subject} is neither a model file nor a detector. The detectors are: ${detectorNames.join(", ")}.`,
    );
  }
  const model = name ? undefined : await readModelCard(subject);
  if (model && classes)
    throw new InputError(`${subject}: a model has its own classes. Leave out --classes.`);
  const size = roundUpSide(asked ?? Math.min(2048, model?.size ?? USUAL.size));
  const config: DetectorConfig = model?.detector ?? {
    name: name!,
    classCount: classes ?? USUAL.classes,
    window: size,
  };
  await startEngine({ onProgress, signal });
  const detector = buildDetector(config).setTraining(false).fuse();
  try {
    const cost = { parameters: detector.parameterCount(), gflops: gigaflops(detector, size) };
    return { detector: config.name, classCount: config.classCount, ...cost, size, model };
  } finally {
    detector.dispose();
  }
}
