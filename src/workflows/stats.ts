import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { z } from "zod";
import { InputError } from "../files/errors.js";
import { withFolderLock } from "../files/lock.js";
import type { Monitored } from "../files/progress.js";
import { analyzeGermination } from "../stats/analysis.js";
import type { Dish } from "../stats/dish.js";
import { daysPer, type TimeUnit } from "../stats/options.js";
import type { GerminationAnalysis } from "../stats/results.js";
import { readCountTable, type TableReading } from "./count-table/read.js";
import { parseOptions } from "./options.js";
import { analysisOptions, statsOptionsShape } from "./stats-options.js";

const schema = z
  .strictObject({
    /** A CSV, TSV or xlsx table of counts. */
    counts: z.string().min(1),
    /** The folder for the tables, figures and report. Without it, nothing is written. */
    out: z.string().min(1).optional(),
    ...statsOptionsShape,
    /** Each count is the number since the previous look. */
    new: z.boolean().optional(),
    /** Each count is the total so far. */
    cumulative: z.boolean().optional(),
    /** Seeds per dish, for a table that does not give them. */
    seeds: z.int().positive().optional(),
    /** The date of sowing, for a table whose looks are dates. */
    sown: z.string().optional(),
    /** The workbook's sheet. */
    sheet: z.string().optional(),
  })
  .refine(
    (options) => !(options.new && options.cumulative),
    "Give --new or --cumulative, not both.",
  );

export type StatsOptions = z.input<typeof schema> & Monitored;

export interface StatsResult extends GerminationAnalysis {
  reading: TableReading;
  /** The report's path; null without `out`. */
  report: string | null;
  files: string[];
}

/** Nobody counts by hand more often than this, so such looks are photos. */
const PHOTO_LOOKS_PER_DAY = 8;

function isPhotoSeries(dishes: readonly Dish[], timeUnit: TimeUnit): boolean {
  return dishes.every(({ looks }) => {
    const days = looks.at(-1)! * daysPer[timeUnit];
    return days > 1 && looks.length >= PHOTO_LOOKS_PER_DAY * days;
  });
}

/** Analyses a table of germination counts, and writes its tables, figures and report. */
export async function stats({ onProgress, signal, ...given }: StatsOptions): Promise<StatsResult> {
  const options = parseOptions(schema, given);
  const { counts, out } = options;
  if (out && (await stat(out).catch(() => undefined))?.isFile()) {
    throw new InputError(`${out}: this is a file. Give a folder for the results.`);
  }
  const cumulative = options.new ? false : options.cumulative;
  const { dishes, reading, warnings } = await readCountTable(counts, { ...options, cumulative });
  onProgress?.({ kind: "note", text: reading.notes.join(" ") });

  const { timeUnit } = reading;
  const analyzed = analyzeGermination(dishes, {
    ...analysisOptions(options, dishes),
    timeUnit,
    dailyGrid: isPhotoSeries(dishes, timeUnit),
  });
  const analysis = { ...analyzed, warnings: [...warnings, ...analyzed.warnings] };
  for (const text of analysis.warnings) onProgress?.({ kind: "warning", text });
  if (!out) return { ...analysis, reading, report: null, files: [] };

  signal?.throwIfAborted();
  // The plotting libraries take longer to load than a small analysis takes to run.
  const { writeGerminationOutputs } = await import("./germination-outputs.js");
  const name = basename(counts);
  const { report, files, notes } = await withFolderLock(out, () =>
    writeGerminationOutputs({
      out,
      command: "stats",
      inputs: [counts],
      analysis,
      dishes,
      subtitle: name,
      methods: [
        `Germination counts were read from ${name}${analysis.timed ? ` as ${reading.counts} counts` : ""}.`,
      ],
    }),
  );
  for (const text of notes) onProgress?.({ kind: "note", text });
  return { ...analysis, reading, report, files };
}
