import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { PhotoStore } from "../../augment/photo-store.js";
import { writeJson } from "../../files/atomic.js";
import { InputError } from "../../files/errors.js";
import { withFolderLock } from "../../files/lock.js";
import type { Monitored } from "../../files/progress.js";
import { buildMethod } from "../../methods/build.js";
import { markOutputFolder } from "../../photos/find.js";
import { startEngine } from "../../tensor/engine.js";
import { chooseRuntime } from "../../tensor/runtime.js";
import { Examiner } from "../../training/examiner.js";
import { Learner } from "../../training/learner.js";
import { runTraining } from "../../training/loop.js";
import { completeRecipe, type Plan, planTraining, stepsInEpochs } from "../../training/plan.js";
import { recipeSchema } from "../../training/recipe.js";
import type { Budget } from "../../training/schedule.js";
import { parseOptions } from "../options.js";
import { gatherData } from "./gather.js";
import {
  checkOptions,
  DEFAULT_MINUTES,
  type Request,
  requestSchema,
  type TrainOptions,
} from "./options.js";
import { describeStart, type TrainResult, writeResults } from "./results.js";
import {
  fingerprintOf,
  readSettings,
  refuseUsedFolder,
  requestOf,
  runFiles,
  type RunSettings,
} from "./run-folder.js";
import { cardOfWeights, findWeights } from "./weights.js";

/** Labelled photos that are decoded before training, so that a damaged one is named at once. */
const PHOTOS_TRIED = 32;

function budgetOf({ minutes = DEFAULT_MINUTES, steps, epochs }: Request, plan: Plan): Budget {
  if (steps) return { steps };
  return epochs ? { steps: stepsInEpochs(plan, epochs) } : { seconds: minutes * 60 };
}

/** Trains a detector on labelled and unlabelled photos, and writes the model, a summary and a report. */
export async function train({
  onProgress,
  signal,
  simulated,
  ...options
}: TrainOptions): Promise<TrainResult> {
  let startedAt = performance.now();
  const monitor: Monitored = { onProgress, signal };
  const warnings: string[] = [];
  const warn = (text: string): void => {
    warnings.push(text);
    onProgress?.({ kind: "warning", text });
  };
  const { checked, named } = await checkOptions(options);
  const { out } = checked;
  const files = runFiles(out);
  const begun = checked.resume ? await readSettings(checked, named) : undefined;
  if (!begun) refuseUsedFolder(out);
  else if (existsSync(files.summary) && !existsSync(files.checkpoint)) {
    onProgress?.({ kind: "note", text: `${out}: this run has already finished.` });
    const summary = JSON.parse(await readFile(files.summary, "utf8")) as TrainResult;
    return { ...summary, model: files.model, report: files.report };
  }
  if (!begun && checked.resume && checked.data.length === 0) {
    throw new InputError(`${out}: there is no run here to resume. Check --out.`);
  }

  const request = begun?.request ?? parseOptions(requestSchema, requestOf(checked));
  const given = begun?.recipe ?? recipeSchema.strip().parse(checked);
  const data = await gatherData(request, given.seed, warn);
  const fingerprint = fingerprintOf(data);
  if (begun && begun.fingerprint !== fingerprint) {
    throw new InputError(
      `${request.data.join(", ")}: the photos or labels have changed since this run began. ` +
        "Restore them, or start a new run.",
    );
  }
  const isFresh = !(begun && existsSync(files.checkpoint));
  const tuned = isFresh ? await cardOfWeights(given.weights) : undefined;
  const plan = planTraining(
    completeRecipe(given, data, checked.device ?? "cpu", tuned?.detector),
    data,
  );
  const store = new PhotoStore(warn);
  const tried = await store.load(plan.labeled.slice(0, PHOTOS_TRIED).map(({ photo }) => photo));
  if (tried.size === 0)
    throw new InputError(
      `${request.data.join(", ")}: the labelled photos are damaged. Copy them again.`,
    );

  // A budget of time counts everything but downloads and the engine's set-up.
  const setupAt = performance.now();
  const weights = isFresh ? await findWeights(plan.recipe.weights, monitor) : undefined;
  await startEngine(monitor);
  startedAt += performance.now() - setupAt;
  const runtime = chooseRuntime(checked);

  return withFolderLock(out, async () => {
    if (!begun) refuseUsedFolder(out);
    await markOutputFolder(out);
    const settings: RunSettings = { formatVersion: 1, request, recipe: plan.recipe, fingerprint };
    const learner = new Learner(plan, runtime, store, (context) =>
      buildMethod(plan.recipe.method, context),
    );
    try {
      if (weights) {
        onProgress?.({ kind: "note", text: `Starting from ${weights.name}.` });
        const omissions = await learner.startFrom(weights);
        if (omissions.length > 0)
          warn(`${weights.name} was loaded in part. ${omissions.join(" ")}`);
      }
      await writeJson(files.settings, settings);
      for (const text of describeStart(plan, data, runtime)) onProgress?.({ kind: "note", text });
      const budget = budgetOf(request, plan);
      const examiner = new Examiner(plan, data, store, budget);
      const checkpointPath = files.checkpoint;
      const outcome = await runTraining({
        plan,
        learner,
        examiner,
        store,
        budget,
        startedAt,
        checkpointPath,
        ...monitor,
      });
      const result = await writeResults({
        files,
        plan,
        data,
        learner,
        outcome,
        store,
        warnings,
        simulated,
      });
      if (outcome.status !== "interrupted") await rm(checkpointPath, { force: true });
      return result;
    } finally {
      learner.dispose();
    }
  });
}
