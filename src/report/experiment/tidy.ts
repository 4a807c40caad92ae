import type { TidyTable } from "../../files/csv.js";
import { type ExperimentRow, MEASURES, type RunResult } from "../../stats/experiment.js";
import { bounded, type TidyRecord, tidyTable } from "../tidy.js";

function summaryRecord(row: ExperimentRow): TidyRecord {
  const { method, detector, labeled, distilled, runs, gain } = row;
  const spreads = [...MEASURES, "steps", "minutes"] as const;
  return {
    ...{ method, detector, labeled, distilled, runs },
    ...Object.fromEntries(
      spreads.flatMap((name) => [
        [name, row[name].mean] as const,
        [`${name}Sd`, row[name].sd] as const,
      ]),
    ),
    ...bounded("gain", gain.mean, gain.interval),
    gainSd: gain.sd,
  };
}

function runRecords(run: RunResult): TidyRecord[] {
  const { method, detector, labeled, seed, status, steps, seconds, photos, device } = run;
  return [run.model, ...(run.distilled ? [run.distilled] : [])].map((measures) => ({
    ...{ method, detector, labeled, distilled: measures !== run.model, seed, ...measures },
    ...{ status, steps, seconds },
    ...Object.fromEntries(Object.entries(photos).map(([use, count]) => [`${use}Photos`, count])),
    ...{ device, arithmetic: run.precision, version: run.version, folder: run.folder },
  }));
}

export function tidyExperiment(
  rows: readonly ExperimentRow[],
  runs: readonly RunResult[],
): TidyTable[] {
  return [
    tidyTable("summary", rows.map(summaryRecord)),
    tidyTable("runs", runs.flatMap(runRecords)),
  ];
}
