export { check, type CheckOptions, type CheckResult } from "./workflows/check.js";
export { convert, type ConvertOptions, type ConvertResult } from "./workflows/convert.js";
export { stats, type StatsOptions, type StatsResult } from "./workflows/stats.js";
export type { TrialOptions, TrialShardOptions } from "./workflows/trial/options.js";
export type { TrialDish, TrialResult, TrialSeed } from "./workflows/trial/results.js";
export type { TrialShardResult } from "./workflows/trial/shard.js";
export { trial } from "./workflows/trial/trial.js";
export { detect, type DetectOptions } from "./workflows/detect/detect.js";
export type { DetectResult } from "./workflows/detect/outputs.js";
export {
  experiment,
  type ExperimentPlan,
  planExperiment,
} from "./workflows/experiment/experiment.js";
export type { ExperimentFile } from "./workflows/experiment/file.js";
export type { ExperimentOptions, PlanOptions } from "./workflows/experiment/options.js";
export type { ExperimentResult } from "./workflows/experiment/outputs.js";
export { listProtocols, type Protocol } from "./workflows/experiment/protocols.js";
export type { ExperimentShardResult } from "./workflows/experiment/shard.js";
export { merge, type MergeOptions, type MergeResult } from "./workflows/merge.js";
export { evaluate, type EvaluateOptions, type EvaluateResult } from "./workflows/evaluate.js";
export { setup, type SetupOptions, type SetupResult } from "./workflows/setup.js";
export type { TrainOptions } from "./workflows/train/options.js";
export type { TrainResult } from "./workflows/train/results.js";
export { train } from "./workflows/train/train.js";
export { InputError } from "./files/errors.js";
export type { Monitored, ProgressEvent } from "./files/progress.js";
export { type ModelCard, readModelCard } from "./inference/model-card.js";
export { demo, type DemoOptions, type DemoResult } from "./workflows/demo.js";
export { exportModel, type ExportOptions, type ExportResult } from "./workflows/export.js";
export { type Catalog, type DetectorInfo, info, type InfoOptions } from "./workflows/info.js";
export { studio, type Studio, type StudioOptions } from "./studio/studio.js";
export { Project } from "./workflows/project/project.js";
export { EditConflict, type Revised } from "./workflows/project/revisions.js";
export type { Labeling } from "./workflows/project/labels.js";
export { newRun } from "./workflows/project/runs.js";
export { type ProjectTrainOptions, trainProject } from "./workflows/project/train.js";
export { scoreProject } from "./workflows/project/score.js";
export { Review, type ReviewedSeed, type Verdict } from "./workflows/project/review.js";
