import { createReadStream, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import type { LabelFormat } from "../../datasets/dataset.js";
import { writeLabels } from "../../datasets/write.js";
import { formatCsvRows } from "../../files/csv.js";
import { InputError } from "../../files/errors.js";
import type { Monitored } from "../../files/progress.js";
import { type Shard, shardFolder, shardName } from "../shards/shard.js";
import { spooledPhotos } from "./label-spool.js";

export interface DetectResult {
  /** How many photos were read, and the objects on them by class. */
  photos: number;
  counts: Record<string, number>;
  /** Photos that could not be read. Their counts are blank, not zero. */
  damaged: string[];
  files: Tables;
}

export interface Tables {
  detections: string;
  counts: string;
}

/** What a search of some photos came to. `totals` is by class. */
export interface Tally {
  photos: number;
  totals: number[];
  damaged: string[];
}

export function tablePaths(out: string, shard?: Shard): Tables {
  const ending = shard ? `.${shardName(shard)}.csv` : ".csv";
  return {
    detections: resolve(out, `detections${ending}`),
    counts: resolve(out, `counts${ending}`),
  };
}

export function tableHeaders(classes: readonly string[]): Tables {
  return {
    detections: formatCsvRows([["photo", "class", "score", "x1", "y1", "x2", "y2"]]),
    counts: formatCsvRows([["photo", ...classes, "total"]]),
  };
}

export function spoolPath(out: string, shard?: Shard): string {
  return shard ? join(shardFolder(out, shard), "boxes.jsonl") : resolve(out, ".boxes.jsonl");
}

/** A table of the same name that `detect` did not write may be the user's only copy. */
export async function refuseForeignTables({ detections, counts }: Tables): Promise<void> {
  for (const [path, header] of [
    [detections, /^photo,class,score,/],
    [counts, /^photo,[^]*?,total\n/],
  ] as const) {
    if (!existsSync(path) || header.test(await text(createReadStream(path, { end: 1 << 16 }))))
      continue;
    throw new InputError(
      `${path}: this file is not from \`plumule detect\`. Move it, or choose another --out.`,
    );
  }
}

export async function writeSpooledLabels(
  format: LabelFormat,
  out: string,
  spools: readonly string[],
  classes: readonly string[],
  monitor: Monitored,
): Promise<void> {
  const { kept } = await writeLabels(format, out, spooledPhotos(spools), classes, monitor);
  if (kept.length === 0) return;
  monitor.onProgress?.({
    kind: "warning",
    text: `Kept ${kept.length} label files that you made or corrected, such as ${kept[0]}.`,
  });
}

export function resultOf(
  { photos, totals, damaged }: Tally,
  classes: readonly string[],
  files: Tables,
): DetectResult {
  const counts = Object.fromEntries(classes.map((name, classId) => [name, totals[classId]!]));
  return { photos, counts, damaged, files };
}
