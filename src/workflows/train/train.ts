import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { PhotoStore } from "../../augment/photo-store.js";
import { writeJson } from "../../files/atomic.js";
import { InputError } from "../../files/errors.js";
import { withFolderLock } from "../../files/lock.js";
import type { Monitored } from "../../files/progress.js";
import { buildMethod } from "../../methods/build.js";
import { learntDepth } from "../../photos/depth.js";
import { markOutputFolder } from "../../photos/find.js";
import { startEngine } from "../../tensor/engine.js";
import { ALONE, joinRanks, launchedPlace, type Ranks } from "../../tensor/ranks.js";
import { chooseRuntime } from "../../tensor/runtime.js";
import { Examiner } from "../../training/examiner.js";
import { Learner } from "../../training/learner.js";
import { runTraining } from "../../training/loop.js";
import { completeRecipe, type Plan, planTraining, stepsInEpochs } from "../../training/plan.js";
import { MOST_BATCH, type Recipe, recipeSchema } from "../../training/recipe.js";
import type { Budget } from "../../training/schedule.js";
import { loadStartingWeights, type StartingWeights } from "../../training/starting-weights.js";
import type { TrainingSummary } from "../../training/summary.js";
import { parseOptions } from "../options.js";
import { gatherData } from "./gather.js";
import {
  checkOptions,
  DEFAULT_MINUTES,
  type Request,
  requestSchema,
  type TrainOptions,
} from "./options.js";
import { describeStart, resultOf, type TrainResult, writeResults } from "./results.js";
import {
  fingerprintOf,
  hasFinished,
  readSettings,
  refuseUsedFolder,
  requestOf,
  runFiles,
  type RunSettings,
} from "./run-folder.js";
import { seriesOf } from "./series.js";
import { cardOfWeights, findWeights, withDetectorAtHand } from "./weights.js";

/** Labelled photos that are decoded before training, so that a damaged one is named at once. */
const PHOTOS_TRIED = 32;

function budgetOf({ minutes = DEFAULT_MINUTES, steps, epochs }: Request, plan: Plan): Budget {
  if (steps) return { steps };
  return epochs ? { steps: stepsInEpochs(plan, epochs) } : { seconds: minutes * 60 };
}

function requireSameRun(ranks: Ranks, batch: number, facts: unknown[]): void {
  if (new Set(ranks.gather(JSON.stringify(facts))).size > 1) {
    throw new InputError(
      "The ranks differ in their data, options, checkpoint or precision. Give them all the same " +
        "command, with the data and --out on a file system that they share.",
    );
  }
  if (batch < ranks.count) {
    throw new InputError(`--batch is shared by all ranks, so it must be at least ${ranks.count}.`);
  }
}

/** Trains a detector on labelled and unlabelled photos, and writes the model, a summary and a report. */
export function train(options: TrainOptions): Promise<TrainResult> {
  return trainOn(gatherData, options);
}

/** `train` on the photos that `gather` gives. */
export async function trainOn(
  gather: typeof gatherData,
  { onProgress: listener, signal, simulated, watch, distributed, ...options }: TrainOptions,
): Promise<TrainResult> {
  let startedAt = performance.now();
  const place = distributed ? launchedPlace() : undefined;
  const leads = !place?.rank;
  const onProgress = leads ? listener : undefined;
  const monitor: Monitored = { onProgress, signal };
  const warnings: string[] = [];
  const warn = (text: string): void => {
    warnings.push(text);
    onProgress?.({ kind: "warning", text });
  };
  /** A budget of time counts everything but downloads and the engine's set-up. */
  const offTheClock = async <T>(work: () => Promise<T>): Promise<T> => {
    const from = performance.now();
    return work().finally(() => (startedAt += performance.now() - from));
  };
  const { checked, named } = await checkOptions(options);
  const { out } = checked;
  const files = runFiles(out);
  const begun = checked.resume ? await readSettings(checked, named) : undefined;
  if (!begun) refuseUsedFolder(out);
  else if (hasFinished(files)) {
    onProgress?.({ kind: "note", text: `${out}: this run has already finished.` });
    const summary = JSON.parse(await readFile(files.summary, "utf8")) as TrainingSummary;
    return resultOf(summary, files);
  }
  if (!begun && checked.resume && checked.data.length === 0) {
    throw new InputError(`${out}: there is no run here to resume. Check --out.`);
  }

  const request = begun?.request ?? parseOptions(requestSchema, requestOf(checked));
  const asked = begun?.recipe ?? recipeSchema.strip().parse(checked);
  const data = await gather(request, asked.seed, warn);
  const fingerprint = fingerprintOf(data);
  if (begun && begun.fingerprint !== fingerprint) {
    throw new InputError(
      `${request.data.join(", ")}: the photos or labels have changed since this run began. ` +
        "Restore them, or start a new run.",
    );
  }
  const given = await offTheClock(() => withDetectorAtHand(asked, monitor, warn));
  const isFresh = !(begun && existsSync(files.checkpoint));
  const tuned = isFresh ? await cardOfWeights(given.weights) : undefined;
  const recipeOn = (device: string): Recipe => completeRecipe(given, data, device, tuned?.detector);
  const draft = planTraining(recipeOn("cpu"), { ...data, series: seriesOf(data) });
  const depthRule = begun ? { bitDepth: begun.bitDepth } : await learntDepth(data.labeled);
  const store = new PhotoStore(warn, depthRule);
  const tried = await store.load(draft.labeled.slice(0, PHOTOS_TRIED).map(({ photo }) => photo));
  if (tried.size === 0)
    throw new InputError(
      `${request.data.join(", ")}: the labelled photos are damaged. Copy them again.`,
    );

  const weightsOf = (name = "none"): Promise<StartingWeights | undefined> =>
    offTheClock(() => findWeights(isFresh ? name : "none", monitor));
  const weights = await weightsOf(draft.recipe.weights);
  const distillWeights = await weightsOf(draft.recipe.distillWeights);
  await offTheClock(() => startEngine(monitor));
  const runtime = chooseRuntime(checked, place?.localRank);
  const ranks = place ? await offTheClock(() => joinRanks(place, runtime.device, monitor)) : ALONE;
  const batch = given.batch ?? Math.min(MOST_BATCH, recipeOn(runtime.device).batch * ranks.count);
  const plan = { ...draft, recipe: { ...draft.recipe, batch } };

  const warnOfOmissions = ({ name }: StartingWeights, omissions: string[]): void => {
    if (omissions.length > 0) warn(`${name} was loaded in part. ${omissions.join(" ")}`);
  };
  const run = async (): Promise<TrainResult | undefined> => {
    const learner = new Learner(
      plan,
      runtime,
      store,
      (context) => buildMethod(plan.recipe.method, context),
      ranks,
    );
    try {
      if (weights) {
        onProgress?.({ kind: "note", text: `Starting from ${weights.name}.` });
        warnOfOmissions(weights, await learner.startFrom(weights));
      }
      if (distillWeights) {
        const text = `The distilled student starts from ${distillWeights.name}.`;
        onProgress?.({ kind: "note", text });
        const distilled = learner.method.distilled!;
        warnOfOmissions(
          distillWeights,
          await loadStartingWeights(distilled, plan.classes, distillWeights),
        );
      }
      const settings: RunSettings = {
        formatVersion: 1,
        request,
        recipe: plan.recipe,
        fingerprint,
        ...depthRule,
      };
      if (leads) await writeJson(files.settings, settings);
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
        watch,
        hiddenLabels: data.hiddenLabels,
        ...monitor,
      });
      if (!leads) return undefined;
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
  };
  const runLocked = (): Promise<TrainResult | undefined> =>
    withFolderLock(out, async () => {
      if (!begun) refuseUsedFolder(out);
      else if (hasFinished(files)) {
        throw new InputError(`${out}: another command has finished this run in the meantime.`);
      }
      await markOutputFolder(out);
      return run();
    });
  try {
    // It also holds the first rank's writing back until all have looked at the folder.
    requireSameRun(ranks, batch, [fingerprint, plan.recipe, request, isFresh, runtime.precision]);
    return ranks.gather(await (leads ? runLocked() : run()))[0]!;
  } finally {
    ranks.leave();
  }
}
