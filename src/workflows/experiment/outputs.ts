import { latexTable, markdownTable } from "../../report/experiment/documents.js";
import { experimentReport } from "../../report/experiment/report.js";
import { experimentTables, type TextTable } from "../../report/experiment/tables.js";
import { tidyExperiment } from "../../report/experiment/tidy.js";
import { counted, listed } from "../../report/format.js";
import { type ExperimentRow, type Outline, summarizeRuns } from "../../stats/experiment.js";
import { writeOutputs } from "../analysis-outputs.js";
import type { Performance } from "./perform.js";

export interface ExperimentResult extends Performance {
  title: string;
  plannedRuns: number;
  /** The mean and spread of each method, detector and label fraction. */
  rows: ExperimentRow[];
  /** The headline table, as text. */
  table: TextTable;
  warnings: string[];
  /** The path of `report.html`, and of every file written. There are none before a run is done. */
  report: string | null;
  files: string[];
}

/** What would mislead a reader who saw only the tables. */
function cautions({ plannedRuns }: Outline, { runs }: Performance): string[] {
  const diverged = runs.filter(({ status }) => status === "diverged").map(({ folder }) => folder);
  const versions = [...new Set(runs.map(({ version }) => version))];
  return [
    runs.length < plannedRuns &&
      `Only ${runs.length} of ${counted(plannedRuns, "run")} are done. The same command does the rest.`,
    diverged.length > 0 &&
      `The loss kept diverging in ${listed(diverged, 3)}. Their best models are in the tables.`,
    versions.length > 1 && `The runs are from Plumule ${listed(versions)}.`,
  ].filter((text) => text !== false);
}

/** Writes the tables, the figures and the report. The caller holds the lock of `out`. */
export async function writeExperiment(
  out: string,
  outline: Outline,
  performance: Performance,
  earlierWarnings: Iterable<string>,
  warn: (text: string) => void,
): Promise<ExperimentResult> {
  const { runs } = performance;
  const warnings = [...earlierWarnings];
  const own = cautions(outline, performance);
  own.forEach((text) => warn(text));
  warnings.unshift(...own);
  const rows = summarizeRuns(outline, runs);
  const tables = experimentTables(outline, rows);
  const { title, plannedRuns } = outline;
  const result = { title, plannedRuns, ...performance, rows, table: tables.main[0]!, warnings };
  if (runs.length === 0) return { ...result, report: null, files: [] };

  const all = [...tables.main, ...tables.further].map((table) =>
    outline.simulated ? { ...table, caption: `Simulated data. ${table.caption}` } : table,
  );
  const documents = [
    { name: "tables.md", content: all.map(markdownTable).join("\n") },
    {
      name: "tables.tex",
      content: ["% \\usepackage{booktabs}", ...all.map(latexTable)].join("\n"),
    },
  ];
  const { report, files, notes } = await writeOutputs(
    { out, command: "experiment", inputs: [], documents },
    tidyExperiment(rows, runs),
    experimentReport({ outline, runs, rows, tables, warnings }),
  );
  notes.forEach((text) => warn(text));
  return { ...result, report, files };
}
