import type { PseudoLabelScores } from "../evaluation/pseudo-labels.js";
import type { ModelCard } from "../inference/model-card.js";
import type { Precision } from "../tensor/runtime.js";
import type { History } from "./history.js";
import type { Outcome } from "./loop.js";
import type { Recipe } from "./recipe.js";

/** `given` by `--val`, the data's own `split`, `held-out` from the training photos, or `none`. */
export type ValidationSource = "given" | "split" | "held-out" | "none";

/** What `summary.json` holds. */
export interface TrainingSummary {
  /** Of Plumule. */
  version: string;
  status: Outcome["status"];
  steps: number;
  seconds: number;
  /** The step whose averaged weights are the model. */
  keptStep: number;
  classes: string[];
  thresholds: number[];
  sizeThresholds?: number[][];
  photos: { labeled: number; unlabeled: number; validation: number };
  validation: ValidationSource;
  /** Scores on photos that the model did not learn from; null where it is unchecked. */
  check: NonNullable<ModelCard["check"]> | null;
  /** Over the whole run; absent where it made none. */
  pseudoLabels?: PseudoLabelScores;
  /** KD-SSGD's distilled student, with its weights and those of the model that it learnt from. */
  distilled?: {
    detector: ModelCard["detector"];
    parameters: number;
    studentParameters: number;
    check: TrainingSummary["check"];
  };
  /** As it was applied, with nothing left to choose. */
  recipe: Recipe;
  device: string;
  precision: Precision;
  warnings: string[];
  history: History;
}
