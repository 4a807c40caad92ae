import { join } from "node:path";
import { expect } from "vitest";
import { PhotoStore } from "../../src/augment/photo-store.js";
import { buildMethod } from "../../src/methods/build.js";
import type { Method, MethodContext } from "../../src/methods/method.js";
import { startEngine } from "../../src/tensor/engine.js";
import { chooseRuntime } from "../../src/tensor/runtime.js";
import { liveTensors } from "../../src/tensor/tensor.js";
import { Examiner } from "../../src/training/examiner.js";
import { Learner } from "../../src/training/learner.js";
import { runTraining } from "../../src/training/loop.js";
import { completeRecipe, planTraining, type TrainingData } from "../../src/training/plan.js";
import { type RecipeInput, recipeSchema } from "../../src/training/recipe.js";
import { gatherData } from "../../src/workflows/train/gather.js";
import { seriesOf } from "../../src/workflows/train/series.js";
import { scratchFolder } from "../scratch.js";
import { tinyTrial } from "./tiny-trial.js";

/** Starts the engine, and gives four labelled photos with twelve unlabelled ones. */
export async function tinyData(): Promise<TrainingData> {
  await startEngine();
  return gatherData({ data: [(await tinyTrial(4)).photos], unlabeled: [] }, 0, expect.fail);
}

export interface Sitting {
  steps?: number;
  stopAfter?: number;
  checkpointPath?: string;
  device?: string;
  /** Stands in for the recipe's method, which `own` builds. */
  method?: (context: MethodContext, own: (context: MethodContext) => Method) => Method;
}

/** One go of the training loop. `state` is all that the learner then holds. */
export async function sit(
  data: TrainingData,
  given: RecipeInput,
  { steps = 16, stopAfter, method, device = "cpu", ...sitting }: Sitting = {},
) {
  const recipe = completeRecipe(
    recipeSchema.parse({ size: 128, crop: 64, batch: 4, ...given }),
    data,
    device,
  );
  const plan = planTraining(recipe, { ...data, series: seriesOf(data) });
  const store = new PhotoStore(expect.fail);
  const own = (context: MethodContext) => buildMethod(recipe.method, context);
  const learner = new Learner(plan, chooseRuntime({ device }), store, (context) =>
    method ? method(context, own) : own(context),
  );
  const stop = new AbortController();
  const tensorCounts: number[] = [];
  const outcome = await runTraining({
    ...{ plan, learner, store, budget: { steps } },
    ...{ startedAt: performance.now(), signal: stop.signal },
    examiner: new Examiner(plan, data, store, { steps }),
    checkpointPath: sitting.checkpointPath ?? join(scratchFolder(), "checkpoint"),
    onProgress: () => tensorCounts.push(liveTensors()) === stopAfter && stop.abort(),
  });
  const [weights, state] = [learner.average.state(), learner.state()].map((tensors) =>
    Buffer.concat([...tensors.values()].map((tensor) => tensor.bytes())),
  );
  learner.dispose();
  return { ...outcome, weights, state, tensorCounts };
}
