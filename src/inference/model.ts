import { buildDetector } from "../detectors/build.js";
import type { Monitored } from "../files/progress.js";
import { startEngine } from "../tensor/engine.js";
import { chooseRuntime, type RuntimeOptions } from "../tensor/runtime.js";
import { type ModelCard, modelFile } from "./model-card.js";
import type { Predictor } from "./predict.js";

export interface Model extends Predictor {
  card: ModelCard;
}

/** A model file, fused for inference. The caller disposes its detector. */
export async function loadModel(path: string, options: RuntimeOptions & Monitored): Promise<Model> {
  const card = await modelFile.readContent(path);
  await startEngine(options);
  const runtime = chooseRuntime(options);
  const detector = buildDetector(card.detector).place(runtime);
  try {
    await modelFile.readWeightsInto(path, detector.state());
  } catch (error) {
    detector.dispose();
    throw error;
  }
  return { card, runtime, detector: detector.setTraining(false).fuse().useGraphs() };
}
