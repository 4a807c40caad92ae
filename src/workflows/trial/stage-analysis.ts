import { HOURS_PER } from "../../files/durations.js";
import { analyzeGermination } from "../../stats/analysis.js";
import type { Dish } from "../../stats/dish.js";
import type { GerminationAnalysis } from "../../stats/results.js";
import { analysisOptions, type SharedStatsOptions } from "../stats-options.js";
import type { TrialDish } from "./results.js";

type ScoredDish = Omit<TrialDish, "gaps">;

function forStatistics(
  { name, levels, block, looks, seeds }: ScoredDish,
  stage: number,
  unitHours: number,
): Dish {
  return {
    name,
    levels,
    block,
    seeds: seeds.length,
    looks: looks.map((hours) => hours / unitHours),
    intervals: seeds.map(({ stages }) => {
      const { status, after, by } = stages[stage]!;
      const common = { after: after / unitHours, count: 1 };
      return status === "germinated"
        ? { status, by: by! / unitHours, ...common }
        : { status, ...common };
    }),
  };
}

/** The statistics of the times at which seeds reached a stage. Stage 0 is germination. */
export function analyzeStage(
  dishes: readonly ScoredDish[],
  stage: number,
  options: SharedStatsOptions,
): { observed: Dish[]; analysis: GerminationAnalysis } {
  const { timeUnit = "hour" } = options;
  const observed = dishes.map((dish) => forStatistics(dish, stage, HOURS_PER[timeUnit]));
  const analysis = analyzeGermination(observed, {
    ...analysisOptions(options, observed),
    timeUnit,
    dailyGrid: true,
  });
  return { observed, analysis };
}
