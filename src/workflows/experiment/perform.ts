// Trains and scores the runs that their folders do not already hold.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../files/errors.js";
import type { Monitored, OnProgress } from "../../files/progress.js";
import { StoredJson } from "../../files/stored.js";
import { counted, fixed } from "../../report/format.js";
import { type Measures, type RunResult, runResultSchema } from "../../stats/experiment.js";
import { startEngine } from "../../tensor/engine.js";
import { chooseRuntime } from "../../tensor/runtime.js";
import { scoreModel } from "../evaluate.js";
import { type DetectorInfo, info } from "../info.js";
import { runFiles } from "../train/run-folder.js";
import { trainOn } from "../train/train.js";
import { findWeights } from "../train/weights.js";
import type { PlannedRun, Schedule } from "./plan.js";

export interface Performance {
  /** `incomplete` where some runs failed and the others are done. */
  status: "finished" | "interrupted" | "incomplete";
  /** Those that are done, now or earlier. */
  runs: RunResult[];
  /** How many of them were trained or scored now. */
  newRuns: number;
}

const scoresFile = new StoredJson(1, runResultSchema, "Delete it to have the run scored again.");

function scoresPath(out: string, { folder }: PlannedRun): string {
  return join(out, folder, "scores.json");
}

function runName({ method, detector, labeled, seed }: PlannedRun): string {
  return `${method} on ${detector}, labels ${labeled}, seed ${seed}`;
}

/** Undefined if it was interrupted. */
async function performRun(
  run: PlannedRun,
  schedule: Schedule,
  out: string,
  { onProgress, signal }: Monitored & { onProgress: OnProgress },
): Promise<RunResult | undefined> {
  const { design, scale } = schedule;
  const { training, test } = await schedule.photosOf(run);
  const folder = join(out, run.folder);
  // A run's own notes would call it unchecked, and bury the list of runs.
  const withoutNotes: OnProgress = (event) => event.kind !== "note" && onProgress(event);
  const common = { ...design.runtime, onProgress: withoutNotes, signal };
  // A run that has begun remembers its settings, even if the data has moved since.
  const settings = !existsSync(runFiles(folder).settings) && {
    ...{ ...run.recipe, ...scale.budget, labeled: run.labels },
    ...{ data: design.data, unlabeled: design.unlabeled },
  };
  const options = { ...settings, out: folder, resume: true, simulated: design.file.simulated };
  const trained = await trainOn(() => Promise.resolve(training), { ...options, ...common });
  const { status, steps, seconds, device, precision, version } = trained;
  if (status === "interrupted") return undefined;

  let tested = 0;
  const measure = async (model: string): Promise<Measures> => {
    const scores = await scoreModel(model, { photos: test, classes: training.classes }, common);
    const { map, map50, map75, precision, recall, countError } = scores;
    const { parameters, gflops } = (await info({ subject: model })) as DetectorInfo;
    tested = scores.photos;
    return {
      ...{ map, map50, map75, precision, recall },
      ...{ countError: countError.meanAbsoluteError, parameters, gflops },
    };
  };
  const model = await measure(trained.model);
  const distilled = trained.distilled ? await measure(trained.distilled.model) : undefined;
  const result = runResultSchema.parse({
    ...{ ...run, status, steps, seconds, device, precision, version, model, distilled },
    photos: { ...trained.photos, test: tested },
  });
  await scoresFile.write(scoresPath(out, run), result);
  const text = `  mAP ${fixed(model.map, 3)} on ${counted(tested, "test photo")}, after ${counted(steps, "step")}.`;
  onProgress({ kind: "note", text });
  return result;
}

/** A run that fails is named in a warning, and does not keep the others from running. */
export async function performRuns(
  runs: readonly PlannedRun[],
  schedule: Schedule,
  out: string,
  monitor: Monitored & { onProgress: OnProgress },
): Promise<Performance> {
  const { onProgress, signal } = monitor;
  const results = new Map<PlannedRun, RunResult | undefined>();
  for (const run of runs) results.set(run, await scoresFile.read(scoresPath(out, run)));
  const due = runs.filter((run) => !results.get(run));
  if (due.length < runs.length) {
    const text = `${runs.length - due.length} of ${runs.length} runs are done already.`;
    onProgress({ kind: "note", text });
  }
  if (due.length > 0) {
    // What would stop every run, or one that starts hours from now.
    for (const name of new Set(due.flatMap((run) => run.startsFrom)))
      await findWeights(name, monitor);
    await startEngine(monitor);
    chooseRuntime(schedule.design.runtime);
  }
  for (const [at, run] of due.entries()) {
    if (signal?.aborted) break;
    onProgress({ kind: "note", text: `Run ${at + 1} of ${due.length}: ${runName(run)}.` });
    try {
      results.set(run, await performRun(run, schedule, out, monitor));
    } catch (error) {
      if (signal?.aborted) break;
      if (!(error instanceof InputError)) throw error;
      onProgress({ kind: "warning", text: `${runName(run)} failed: ${error.message}` });
    }
  }
  const done = [...results.values()].filter((result) => !!result);
  const unfinished = signal?.aborted ? "interrupted" : "incomplete";
  return {
    status: done.length === runs.length ? "finished" : unfinished,
    runs: done,
    newRuns: due.filter((run) => results.get(run)).length,
  };
}
