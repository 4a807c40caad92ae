import { createReadStream, statSync } from "node:fs";
import { z } from "zod";
import { LABEL_FORMATS, type LabelFormat } from "../../datasets/dataset.js";
import { writePieces } from "../../files/atomic.js";
import { InputError } from "../../files/errors.js";
import { withFolderLock } from "../../files/lock.js";
import type { Monitored } from "../../files/progress.js";
import { sumOf } from "../../lists/numbers.js";
import { counted } from "../../report/format.js";
import { outcomeOf, spoiltShard } from "../shards/gather.js";
import type { ShardRecord } from "../shards/record.js";
import type { Shard } from "../shards/shard.js";
import {
  type DetectResult,
  refuseForeignTables,
  resultOf,
  spoolPath,
  tableHeaders,
  tablePaths,
  writeSpooledLabels,
} from "./outputs.js";

const outcomeSchema = z.object({
  classes: z.array(z.string()),
  format: z.enum(LABEL_FORMATS).optional(),
  photos: z.int(),
  totals: z.array(z.int()),
  damaged: z.array(z.string()),
  /** Of each of `shardFiles`. */
  bytes: z.array(z.int()),
});

export type DetectOutcome = z.output<typeof outcomeSchema>;

export function shardFiles(out: string, shard: Shard, format: LabelFormat | undefined): string[] {
  const { detections, counts } = tablePaths(out, shard);
  return [detections, counts, ...(format ? [spoolPath(out, shard)] : [])];
}

async function* underOneHeader(
  header: string,
  tables: readonly string[],
  signal: AbortSignal | undefined,
): AsyncGenerator<string | Uint8Array> {
  yield header;
  const start = Buffer.byteLength(header);
  for (const table of tables)
    yield* createReadStream(table, { start, signal, highWaterMark: 1 << 20 });
}

/** Joins the shards' tables, and writes the labels of all their photos. */
export async function mergeDetections(
  out: string,
  records: readonly ShardRecord[],
  monitor: Monitored,
): Promise<DetectResult> {
  const parts = records.map((record) => ({
    shard: record.shard,
    ...outcomeOf(out, record, outcomeSchema),
  }));
  const { classes, format } = parts[0]!;
  for (const { shard, bytes } of parts) {
    const spoilt = shardFiles(out, shard, format).find(
      (path, at) => statSync(path, { throwIfNoEntry: false })?.size !== bytes[at],
    );
    if (spoilt) throw spoiltShard(spoilt, shard);
  }
  const photos = sumOf(parts, (part) => part.photos);
  const damaged = parts.flatMap((part) => part.damaged);
  if (photos === 0)
    throw new InputError(`${damaged[0]}: this and every other photo is damaged. Copy them again.`);
  if (damaged.length > 0) {
    const text = `${counted(damaged.length, "photo")} could not be read, such as ${damaged[0]}.`;
    monitor.onProgress?.({ kind: "warning", text });
  }

  const files = tablePaths(out);
  await refuseForeignTables(files);
  await withFolderLock(out, async () => {
    for (const table of ["detections", "counts"] as const) {
      const paths = parts.map(({ shard }) => tablePaths(out, shard)[table]);
      await writePieces(
        files[table],
        underOneHeader(tableHeaders(classes)[table], paths, monitor.signal),
      );
    }
    const spools = parts.map(({ shard }) => spoolPath(out, shard));
    if (format) await writeSpooledLabels(format, out, spools, classes, monitor);
  });
  const totals = classes.map((_, classId) => sumOf(parts, (part) => part.totals[classId]!));
  return resultOf({ photos, totals, damaged }, classes, files);
}
