import { buildDetector } from "../detectors/build.js";
import { InputError } from "../files/errors.js";
import type { Monitored } from "../files/progress.js";
import { useRanges } from "../nn/ranges.js";
import { startEngine } from "../tensor/engine.js";
import {
  chooseRuntime,
  oneDnnRuns,
  precisions,
  type Runtime,
  type RuntimeOptions,
} from "../tensor/runtime.js";
import { type ModelCard, modelFile } from "./model-card.js";
import type { Predictor } from "./predict.js";

export interface Model extends Predictor {
  card: ModelCard;
}

export const inferencePrecisions = [...precisions, "int8"] as const;

export interface ModelOptions extends Omit<RuntimeOptions, "precision"> {
  precision?: (typeof inferencePrecisions)[number];
}

/** What is no convolution stays in float32. */
function int8Runtime(device = "cpu"): Runtime {
  const runtime = chooseRuntime({ device, precision: "fp32" });
  if (runtime.device === "cpu" && oneDnnRuns(runtime.dtype)) return runtime;
  throw new InputError("--precision int8 needs --device cpu, and an engine that has oneDNN.");
}

/** A model file, fused for inference. The caller disposes its detector. */
export async function loadModel(path: string, options: ModelOptions & Monitored): Promise<Model> {
  const card = await modelFile.readContent(path);
  const { device, precision } = options;
  if (precision === "int8" && !card.ranges) {
    throw new InputError(
      `${path}: this model is not calibrated for int8. Fine-tune it for a minute with ` +
        "`plumule train --weights`, or leave --precision out.",
    );
  }
  await startEngine(options);
  const runtime = precision === "int8" ? int8Runtime(device) : chooseRuntime({ device, precision });
  const detector = buildDetector(card.detector).place(runtime);
  if (precision === "int8") useRanges(detector, card.ranges!);
  try {
    await modelFile.readWeightsInto(path, detector.state());
  } catch (error) {
    detector.dispose();
    throw error;
  }
  return { card, runtime, detector: detector.setTraining(false).fuse().useGraphs() };
}
