import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../../files/errors.js";
import { withFolderLock } from "../../files/lock.js";
import { kindOf, markOutputFolder } from "../../photos/find.js";
import { counted } from "../../report/format.js";
import { type ExperimentOptions, type PlanOptions, readDesign } from "./options.js";
import { type ExperimentResult, writeExperiment } from "./outputs.js";
import { performRuns } from "./perform.js";
import { type PlannedRun, type Schedule, scheduleRuns } from "./plan.js";
import { describeBudget } from "./scale.js";
import { type ExperimentShardResult, performShard } from "./shard.js";
import { Warnings } from "./warnings.js";

export interface ExperimentPlan {
  title: string;
  /** Of each run, such as `80000 steps`. */
  budget: string;
  runs: Omit<PlannedRun, "labels" | "startsFrom">[];
  warnings: string[];
}

/** Checks an experiment against its data and lists its runs. Trains and writes nothing. */
export async function planExperiment({
  onProgress,
  signal,
  ...options
}: PlanOptions): Promise<ExperimentPlan> {
  const warnings = new Warnings({ onProgress, signal });
  const { design, scale, runs } = await scheduleRuns(await readDesign(options), warnings.warn);
  return {
    title: design.title,
    budget: describeBudget(scale),
    runs: runs.map(({ method, detector, labeled, seed, folder, recipe }) => ({
      ...{ method, detector, labeled, seed, folder, recipe },
    })),
    warnings: [...warnings.texts],
  };
}

async function describeStart({ design, scale, runs }: Schedule, out: string): Promise<string> {
  const planned = new Set(runs.map(({ folder }) => folder));
  const names = (await kindOf(join(out, "runs"))) ? await readdir(join(out, "runs")) : [];
  const others = names.filter((name) => !planned.has(`runs/${name}`)).length;
  const start = `${design.title}: ${counted(runs.length, "run")} of ${describeBudget(scale)}.`;
  if (others === 0) return start;
  return `${start}\nLeaving aside ${counted(others, "earlier run")} with other settings or photos in ${join(out, "runs")}.`;
}

/** Performs a share of an experiment's runs. `merge` then writes the tables. */
export function experiment(
  options: ExperimentOptions & { shard: string },
): Promise<ExperimentShardResult>;
/**
 * Trains every method on every detector, at each label fraction and seed, and writes tables, figures
 * and a report. Called again, it goes on where it stopped.
 */
export function experiment(options: ExperimentOptions): Promise<ExperimentResult>;
export async function experiment({
  onProgress,
  signal,
  ...options
}: ExperimentOptions): Promise<ExperimentResult | ExperimentShardResult> {
  const { out } = options;
  const warnings = new Warnings({ onProgress, signal });
  const design = await readDesign(options);
  if (!out) throw new InputError("Add --out with a folder for the runs and their tables.");
  const schedule = await scheduleRuns(design, warnings.warn);
  await markOutputFolder(out);
  onProgress?.({ kind: "note", text: await describeStart(schedule, out) });
  if (design.shard) return performShard(design.shard, schedule, out, warnings);
  return withFolderLock(out, async () => {
    const performance = await performRuns(schedule.runs, schedule, out, warnings.monitor);
    return writeExperiment(out, schedule.outline, performance, warnings.texts, warnings.warn);
  });
}
