import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import type { Monitored } from "../files/progress.js";
import { compareWithTruth, type TruthComparison, truthSection } from "../report/truth.js";
import { planTrial, type TrialPlan } from "../simulate/plan.js";
import { writeTrial } from "../simulate/write.js";
import { analyzeGermination } from "../stats/analysis.js";
import type { Dish, SeedInterval } from "../stats/dish.js";
import { startEngine } from "../tensor/engine.js";
import { runtimeFields } from "./engine-options.js";
import { parseOptions } from "./options.js";
import { train } from "./train/train.js";
import { runTrial } from "./trial/score.js";

const LABELED_PHOTOS = 12;
/** From other dishes, so that the report can give the model's error on photos that it never saw. */
const CHECKED_DISHES = { dishesPerDose: 1, frames: 4, intervalHours: 24 };

const optionsSchema = z.strictObject({
  /** By default a new folder under `runs/`. */
  out: z.string().min(1).optional(),
  /** Of training. */
  minutes: z.number().positive().default(3.5),
  seed: z.int().min(0).default(0),
  ...runtimeFields,
});

export type DemoOptions = z.input<typeof optionsSchema> & Monitored;

export interface DemoResult {
  treatments: TruthComparison[];
  report: string;
  trainingReport: string;
  model: string;
}

function freeFolder(): string {
  for (let number = 1; ; number++) {
    const folder = join("runs", `demo-${number}`);
    if (!existsSync(folder)) return folder;
  }
}

/** What a faultless scorer would read from the photos. */
function trueDishes({ series, settings: { intervalHours } }: TrialPlan): Dish[] {
  return series.flatMap(({ dishes, frames }) =>
    dishes.map(({ name, dose, seeds }) => ({
      name,
      levels: { nacl: dose },
      seeds: seeds.length,
      looks: frames.flatMap(({ state }, frame) => (state === "clear" ? frame * intervalHours : [])),
      intervals: seeds.map(({ status, afterFrame, byFrame }): SeedInterval => {
        const seen = { after: afterFrame * intervalHours, count: 1 };
        return status === "germinated"
          ? { ...seen, status, by: byFrame! * intervalHours }
          : { ...seen, status };
      }),
    })),
  );
}

/** Simulates a salt-stress trial, trains on a few of its photos, scores it and reports on it. */
export async function demo({
  onProgress,
  signal,
  ...given
}: DemoOptions = {}): Promise<DemoResult> {
  const { out: named, minutes, seed, ...runtime } = parseOptions(optionsSchema, given);
  const monitor = { onProgress, signal };
  const out = resolve(named ?? freeFolder());
  await startEngine(monitor);

  onProgress?.({ kind: "note", text: `Simulating a salt-stress trial in ${out}.` });
  const plan = planTrial({ seed });
  const { photos, design } = await writeTrial(plan, join(out, "simulation"), {
    labeled: LABELED_PHOTOS,
    ...monitor,
  });
  const others = planTrial({ ...CHECKED_DISHES, seed: -1 - seed });
  const checked = await writeTrial(others, join(out, "simulation-check"), {
    labeled: "all",
    signal,
  });

  const { model, report: trainingReport } = await train({
    ...{ data: [photos], val: checked.photos, out: join(out, "training"), minutes, seed },
    // The demo downloads no weights.
    ...{ weights: "none", resume: true, simulated: true, ...runtime, ...monitor },
  });
  signal?.throwIfAborted();

  const truth = analyzeGermination(trueDishes(plan), { timeUnit: "hour", dailyGrid: true });
  const result = await runTrial(
    {
      photos,
      model,
      design,
      out,
      interval: `${plan.settings.intervalHours}h`,
      ...runtime,
      ...monitor,
    },
    {
      title: "Germination under salt stress",
      simulated: true,
      trueCurves: truth.treatments.map(({ levels, observed }) => ({ levels, points: observed })),
      comment: (analysis) => truthSection(compareWithTruth(analysis, truth)),
    },
  );
  if (result.kind === "survey") throw new Error("The demo's trial was read as a weed survey.");
  return {
    treatments: compareWithTruth(result.analysis, truth),
    report: result.report,
    trainingReport,
    model,
  };
}
