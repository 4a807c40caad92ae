import type { TrialOptions, TrialShardOptions } from "./options.js";
import type { TrialResult } from "./results.js";
import { runTrial } from "./score.js";
import { runTrialShard, type TrialShardResult } from "./shard.js";

/** Passes a share of a trial's photos through the model. `merge` then scores the trial. */
export function trial(options: TrialShardOptions): Promise<TrialShardResult>;
/** Scores a time-lapse, a one-look trial or a weed survey, and writes its tables and report. */
export function trial(options: TrialOptions): Promise<TrialResult>;
export function trial(
  options: TrialOptions & { shard?: string },
): Promise<TrialResult | TrialShardResult> {
  return options.shard === undefined ? runTrial(options, {}) : runTrialShard(options);
}
