import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import pMap from "p-map";
import type { z } from "zod";
import { InputError } from "../../files/errors.js";
import { kindOf } from "../../photos/find.js";
import { listed } from "../../report/format.js";
import { RECORD_NAME, recordFile, type ShardRecord } from "./record.js";
import { type Shard, shardFolder, shardsFolder, shardText } from "./shard.js";

async function readRecords(out: string): Promise<ShardRecord[]> {
  if ((await kindOf(out)) !== "folder") throw new InputError(`${out}: there is no such folder.`);
  const folder = shardsFolder(out);
  const names = (await kindOf(folder)) ? await readdir(folder) : [];
  const records = await pMap(
    names.filter((name) => /^\d+-of-\d+$/.test(name)),
    (name) => recordFile.read(join(folder, name, RECORD_NAME)),
    { concurrency: 16 },
  );
  return records.filter((record) => !!record).sort((a, b) => a.shard.index - b.shard.index);
}

/** Ascending numbers as Slurm's `--array` takes them: `1-3,7`. */
function ranges(numbers: readonly number[]): string {
  const runs = Map.groupBy(numbers.keys(), (at) => numbers[at]! - at).values();
  return Array.from(runs, (run) =>
    run.length > 1 ? `${numbers[run[0]!]}-${numbers[run.at(-1)!]}` : numbers[run[0]!],
  ).join(",");
}

/** Why a shard cannot be joined to the one that started last, if it cannot. */
function faultOf(record: ShardRecord | undefined, latest: ShardRecord): string | undefined {
  if (!record) return "Missing";
  if (record.command !== latest.command)
    return `From \`${record.command}\`, not \`${latest.command}\``;
  const differing = Object.keys({ ...latest.job, ...record.job }).filter(
    (name) => !isDeepStrictEqual(record.job[name], latest.job[name]),
  );
  if (differing.length > 0) {
    return `Made with another ${listed(differing)} than shard ${shardText(latest.shard)}, which started last`;
  }
  return record.outcome === undefined ? "Unfinished (still running, or stopped)" : undefined;
}

/** The records, in order, of the job that last started a shard in `out`. All of them are finished. */
export async function gatherShards(
  out: string,
  warn: (text: string) => void,
): Promise<ShardRecord[]> {
  const all = await readRecords(out);
  if (all.length === 0) {
    throw new InputError(
      `${out}: there are no shards here. Give the --out of a command that ran with --shard.`,
    );
  }
  const latest = all.reduce((a, b) => (b.startedAt >= a.startedAt ? b : a));
  const { count } = latest.shard;
  const byCount = Map.groupBy(all, ({ shard }) => shard.count);
  const records = byCount.get(count)!;
  byCount.delete(count);
  const strays =
    byCount.size > 0 &&
    `Earlier shards of ${listed([...byCount.keys()].map(String))} are also here, and cannot be joined to those of ${count}.`;

  const byIndex = new Map(records.map((record) => [record.shard.index, record]));
  const faults = Array.from({ length: count }, (_, at) => ({
    index: at + 1,
    fault: faultOf(byIndex.get(at + 1), latest),
  })).filter(({ fault }) => fault);
  if (faults.length === 0) {
    if (strays) warn(`${strays} They are left out.`);
    return records;
  }
  const indices = (items: typeof faults): string => ranges(items.map(({ index }) => index));
  const lines = [
    `${out}: the ${count} shards cannot be merged yet.`,
    ...Array.from(
      Map.groupBy(faults, ({ fault }) => fault),
      ([fault, items]) => `${fault}: shard ${indices(items)}.`,
    ),
    strays,
    `Run --shard I/${count} for I = ${indices(faults)} as the others were run, then merge again.`,
  ];
  throw new InputError(lines.filter(Boolean).join("\n"));
}

/** For a finished shard whose files are no longer as it left them. */
export function spoiltShard(path: string, shard: Shard): InputError {
  return new InputError(
    `${path}: this is missing, or has changed since it was written. Run --shard ${shardText(shard)} again.`,
  );
}

export function outcomeOf<Schema extends z.ZodType>(
  out: string,
  { shard, outcome }: ShardRecord,
  schema: Schema,
): z.output<Schema> {
  const parsed = schema.safeParse(outcome);
  if (parsed.success) return parsed.data;
  throw spoiltShard(join(shardFolder(out, shard), RECORD_NAME), shard);
}
