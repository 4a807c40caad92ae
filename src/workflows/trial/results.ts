import type { Levels } from "../../stats/dish.js";
import type { GerminationAnalysis } from "../../stats/results.js";
import type { SurveyAnalysis } from "../../stats/survey/plots.js";
import type { Outcome } from "../../tracking/dish.js";
import type { GapReason } from "../../tracking/gaps.js";

/** A seed and its germination. Times are in hours since sowing. */
export interface TrialSeed extends Outcome {
  seed: number;
  /** In the pixels of the dish's first usable photo. Absent for a seed that was never seen. */
  x?: number;
  y?: number;
  /** The outcome of each ordered stage, germination first. */
  stages: Outcome[];
  corrected?: boolean;
  /** In a one-look trial, the photo that it is in. */
  photo?: string;
}

export interface TrialDish {
  name: string;
  levels: Levels;
  block?: string;
  /** The times of the usable photos. */
  looks: number[];
  seeds: TrialSeed[];
  /** The photos that were not used. */
  gaps: { photo: string; reason: GapReason }[];
}

export interface GerminationScore {
  kind: "time-lapse" | "one-look";
  analysis: GerminationAnalysis;
  dishes: TrialDish[];
  /** The stages after germination, each analysed as germination is. */
  laterStages: { name: string; analysis: GerminationAnalysis }[];
}

export interface SurveyScore {
  kind: "survey";
  analysis: SurveyAnalysis;
}

export type TrialResult = (GerminationScore | SurveyScore) & {
  photos: number;
  /** Those that the model had to look at. The others came from the cache. */
  newPhotos: number;
  notes: string[];
  warnings: string[];
  report: string;
  files: string[];
};
