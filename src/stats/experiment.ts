// The runs of an experiment, summarised over their seeds.
import { z } from "zod";
import { mean } from "../lists/numbers.js";
import { t95 } from "./distributions.js";
import type { Bounds } from "./results.js";
import { variance } from "./summaries.js";

const score = z.number().nullable();
const measuresSchema = z.object({
  map: score,
  map50: score,
  map75: score,
  precision: score,
  recall: score,
  /** The mean absolute error, in objects per photo. */
  countError: score,
  parameters: z.number(),
  /** At inference, for a square photo of the model's size. */
  gflops: z.number(),
});
/** Of one model, on the test photos. */
export type Measures = z.output<typeof measuresSchema>;
export const MEASURES = measuresSchema.keyof().options;

const cellSchema = z.object({ method: z.string(), detector: z.string(), labeled: z.string() });
/** A place in the tables, by the names that the experiment's file gives. */
export type Cell = z.output<typeof cellSchema>;

export const runResultSchema = cellSchema.extend({
  seed: z.int(),
  /** Below the experiment's folder. */
  folder: z.string(),
  status: z.enum(["finished", "diverged"]),
  steps: z.int(),
  seconds: z.number(),
  device: z.string(),
  precision: z.string(),
  version: z.string(),
  photos: z.object({ labeled: z.int(), unlabeled: z.int(), validation: z.int(), test: z.int() }),
  model: measuresSchema,
  /** KD-SSGD's smaller model. */
  distilled: measuresSchema.optional(),
});
export type RunResult = z.output<typeof runResultSchema>;

export const outlineSchema = z.object({
  title: z.string(),
  simulated: z.boolean(),
  /** Paragraphs on how the runs were made. */
  procedure: z.array(z.string()),
  /** In the order of the tables' rows. */
  cells: z.array(cellSchema),
  plannedRuns: z.int(),
  /** Gains are over the cell that has this name, and is otherwise the same. */
  baseline: z.object({ axis: z.enum(["method", "detector"]), name: z.string() }).optional(),
});
/** All that the tables need besides the runs. */
export type Outline = z.output<typeof outlineSchema>;

export interface Spread {
  mean: number | null;
  /** The standard deviation over the seeds; null for fewer than two. */
  sd: number | null;
  values: number[];
}

export interface ExperimentRow extends Cell, Record<keyof Measures | "steps" | "minutes", Spread> {
  /** Whether the row is of the runs' distilled students. */
  distilled: boolean;
  runs: number;
  /** In mAP over the baseline, paired by seed, with the 95% interval of its mean. */
  gain: Spread & { interval: Bounds | null };
}

function spreadOf(all: readonly (number | null)[]): Spread {
  const values = all.filter((value) => value !== null);
  return {
    mean: values.length > 0 ? mean(values) : null,
    sd: values.length > 1 ? Math.sqrt(variance(values)) : null,
    values,
  };
}

function gainOver(
  baseline: readonly RunResult[],
  runs: readonly RunResult[],
): ExperimentRow["gain"] {
  const bySeed = new Map(baseline.map(({ seed, model }) => [seed, model.map]));
  const gain = spreadOf(
    runs.map(({ seed, model: { map } }) => {
      const base = bySeed.get(seed) ?? null;
      return map === null || base === null ? null : map - base;
    }),
  );
  if (gain.mean === null || gain.sd === null) return { ...gain, interval: null };
  const reach = (t95(gain.values.length - 1) * gain.sd) / Math.sqrt(gain.values.length);
  return { ...gain, interval: { low: gain.mean - reach, high: gain.mean + reach } };
}

function keyOf({ method, detector, labeled }: Cell): string {
  return JSON.stringify([method, detector, labeled]);
}

/** A row for each cell, followed by one for its distilled students if it has any. */
export function summarizeRuns(
  { cells, baseline }: Pick<Outline, "cells" | "baseline">,
  results: readonly RunResult[],
): ExperimentRow[] {
  const byCell = Map.groupBy(results, keyOf);
  const runsOf = (cell: Cell): RunResult[] => byCell.get(keyOf(cell)) ?? [];
  return cells.flatMap((cell) => {
    const runs = runsOf(cell);
    const rowOf = (models: Measures[], distilled: boolean): ExperimentRow => {
      const isCompared = baseline && !distilled && cell[baseline.axis] !== baseline.name;
      const measures = MEASURES.map((name) => [name, spreadOf(models.map((each) => each[name]))]);
      return {
        ...cell,
        distilled,
        runs: models.length,
        ...(Object.fromEntries(measures) as Record<keyof Measures, Spread>),
        gain: gainOver(isCompared ? runsOf({ ...cell, [baseline.axis]: baseline.name }) : [], runs),
        steps: spreadOf(runs.map(({ steps }) => steps)),
        minutes: spreadOf(runs.map(({ seconds }) => seconds / 60)),
      };
    };
    const students = runs.flatMap(({ distilled }) => distilled ?? []);
    const models = runs.map(({ model }) => model);
    return [rowOf(models, false), ...(students.length > 0 ? [rowOf(students, true)] : [])];
  });
}
