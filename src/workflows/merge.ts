import { z } from "zod";
import type { Monitored } from "../files/progress.js";
import { mergeDetections } from "./detect/merge.js";
import type { DetectResult } from "./detect/outputs.js";
import type { ExperimentResult } from "./experiment/outputs.js";
import { mergeExperiment } from "./experiment/shard.js";
import { parseOptions } from "./options.js";
import { gatherShards } from "./shards/gather.js";
import { mergeTrial } from "./trial/merge.js";
import type { TrialResult } from "./trial/results.js";

const optionsSchema = z.strictObject({
  /** The `out` that the shards were given. */
  dir: z.string().min(1),
});

export type MergeOptions = z.input<typeof optionsSchema> & Monitored;

/** What the command would have returned without shards. */
export type MergeResult = { shards: number } & (
  | ({ command: "detect" } & DetectResult)
  | ({ command: "trial" } & TrialResult)
  | ({ command: "experiment" } & ExperimentResult)
);

/** Joins the shards of `detect`, `trial` or `experiment`, once all of one job have finished. */
export async function merge({ onProgress, signal, ...given }: MergeOptions): Promise<MergeResult> {
  const { dir } = parseOptions(optionsSchema, given);
  const monitor = { onProgress, signal };
  const warn = (text: string): void => onProgress?.({ kind: "warning", text });
  const records = await gatherShards(dir, warn);
  const { command } = records[0]!;
  const shards = records.length;
  switch (command) {
    case "detect":
      return { command, shards, ...(await mergeDetections(dir, records, monitor)) };
    case "trial":
      return { command, shards, ...(await mergeTrial(dir, records, monitor)) };
    case "experiment":
      return { command, shards, ...(await mergeExperiment(dir, records, warn)) };
  }
}
