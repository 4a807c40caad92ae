import { join } from "node:path";
import { z } from "zod";
import { withFolderLock } from "../../files/lock.js";
import { StoredJson } from "../../files/stored.js";
import { version } from "../../files/version.js";
import { shardFolder } from "./shard.js";

const recordSchema = z.object({
  shard: z.object({ index: z.int().positive(), count: z.int().positive() }),
  command: z.enum(["detect", "trial", "experiment"]),
  /** All that the shards of one job must agree on, under the names that the user is told. */
  job: z.record(z.string(), z.unknown()),
  /** Milliseconds since 1970. */
  startedAt: z.number(),
  /** What the command leaves for `merge`. Absent until the shard has finished. */
  outcome: z.unknown().optional(),
});

export type ShardRecord = z.output<typeof recordSchema>;

export const RECORD_NAME = "shard.json";
export const recordFile = new StoredJson(1, recordSchema, "Run that shard again.");

/**
 * Runs a shard between two writes of its record, so that one that was killed is known to be
 * unfinished. So is one whose `work` gives undefined.
 */
export function runShard<Outcome>(
  out: string,
  { shard, command, job }: Pick<ShardRecord, "shard" | "command" | "job">,
  work: (folder: string) => Promise<Outcome>,
): Promise<Outcome> {
  const folder = shardFolder(out, shard);
  const path = join(folder, RECORD_NAME);
  return withFolderLock(folder, async () => {
    const record = {
      shard,
      command,
      job: { ...job, "Plumule version": version },
      startedAt: Date.now(),
    };
    await recordFile.write(path, record);
    const outcome = await work(folder);
    await recordFile.write(path, { ...record, outcome });
    return outcome;
  });
}

/** A workflow's options as entries of a job: `minScore` as `--min-score`. */
export function asFlags(options: object): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(options).map(([name, value]: [string, unknown]) => [
      `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`,
      value,
    ]),
  );
}
