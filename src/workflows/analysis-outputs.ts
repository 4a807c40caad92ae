import { formatCsvRows, type TidyTable } from "../files/csv.js";
import { replaceResults, type ResultFile } from "../files/results-folder.js";
import { formatWorkbook } from "../files/workbook.js";
import type { Report, ReportAdditions } from "../report/analysis-page.js";
import type { Figure } from "../report/figure.js";

export interface OutputOptions extends ReportAdditions {
  /** The folder to write to. The caller holds its lock. */
  out: string;
  /** A rerun removes the results that this command left earlier and no longer gives. */
  command: "stats" | "trial" | "experiment";
  /** The user's tables, which are never overwritten. */
  inputs: readonly string[];
  /** Further tables, each written as a CSV file and as a sheet of the workbook. */
  tables?: readonly TidyTable[];
  /** The figures inside `sections`, to be saved as SVG too. */
  figures?: readonly Figure[];
  /** Further files, written as they are. */
  documents?: readonly ResultFile[];
}

export interface WrittenOutputs {
  report: string;
  /** Every file written, the report included. */
  files: string[];
  /** For the user: the results that took another name to spare a file of theirs. */
  notes: string[];
}

/** A larger sheet takes longer to write than the whole analysis, and nobody reads it by eye. */
const MAX_SHEET_CELLS = 250_000;

function asSheet(table: TidyTable): TidyTable {
  if (table.rows.length * table.columns.length <= MAX_SHEET_CELLS) return table;
  const pointer = `This table has ${table.rows.length} rows. See ${table.name}.csv.`;
  return { name: table.name, columns: ["note"], rows: [[pointer]] };
}

/** Writes the tables as CSV and as one workbook, the figures as SVG, and the report. */
export async function writeOutputs(
  options: OutputOptions,
  ownTables: readonly TidyTable[],
  report: Report,
): Promise<WrittenOutputs> {
  const tables = [...ownTables.filter(({ rows }) => rows.length > 0), ...(options.tables ?? [])];
  const files = [
    ...tables.map(({ name, columns, rows }) => ({
      name: `${name}.csv`,
      content: formatCsvRows([columns]) + formatCsvRows(rows),
    })),
    { name: "results.xlsx", content: await formatWorkbook(tables.map(asSheet)) },
    ...[...report.figures, ...(options.figures ?? [])].map(({ name, svg }) => ({
      // A figure may be named after a user's class or column.
      name: `figures/${name.replace(/[^\p{L}\p{N}]+/gu, "-")}.svg`,
      content: svg,
    })),
    ...(options.documents ?? []),
    { name: "report.html", content: report.html },
  ];
  const { paths, notes } = await replaceResults(
    options.out,
    options.command,
    files,
    options.inputs,
  );
  return { report: paths.at(-1)!, files: paths, notes };
}
