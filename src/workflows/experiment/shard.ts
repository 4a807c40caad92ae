// A shard performs some of the runs. Its record holds all that the tables need, so that the merge
// needs neither the photos nor a device.
import { z } from "zod";
import { digestOf } from "../../files/digest.js";
import { withFolderLock } from "../../files/lock.js";
import { outlineSchema, runResultSchema } from "../../stats/experiment.js";
import { outcomeOf } from "../shards/gather.js";
import { runShard, type ShardRecord } from "../shards/record.js";
import { type Shard, shardText, shareOf } from "../shards/shard.js";
import { type ExperimentResult, writeExperiment } from "./outputs.js";
import { type Performance, performRuns } from "./perform.js";
import type { Schedule } from "./plan.js";
import type { Warnings } from "./warnings.js";

export interface ExperimentShardResult extends Performance {
  /** Such as `3/16`. */
  shard: string;
  /** This shard's. */
  plannedRuns: number;
}

const outcomeSchema = z.object({
  outline: outlineSchema,
  runs: z.array(runResultSchema),
  warnings: z.array(z.string()),
});

export async function performShard(
  shard: Shard,
  schedule: Schedule,
  out: string,
  { monitor, texts }: Warnings,
): Promise<ExperimentShardResult> {
  const { own } = shareOf(schedule.runs, shard);
  const job = { "experiment or data set": digestOf(schedule.runs.map(({ folder }) => folder)) };
  let performance!: Performance;
  await runShard(out, { shard, command: "experiment", job }, async () => {
    performance = await performRuns(own, schedule, out, monitor);
    if (performance.status !== "finished") return undefined;
    return { outline: schedule.outline, runs: performance.runs, warnings: [...texts] };
  });
  return { shard: shardText(shard), plannedRuns: own.length, ...performance };
}

export function mergeExperiment(
  out: string,
  records: readonly ShardRecord[],
  warn: (text: string) => void,
): Promise<ExperimentResult> {
  const parts = records.map((record) => outcomeOf(out, record, outcomeSchema));
  const runs = parts.flatMap((part) => part.runs);
  const warnings = new Set(parts.flatMap((part) => part.warnings));
  const performance = { status: "finished", runs, newRuns: 0 } as const;
  return withFolderLock(out, () =>
    writeExperiment(out, parts[0]!.outline, performance, warnings, warn),
  );
}
