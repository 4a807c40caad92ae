import type { TrueCurve } from "../report/germination/curves.js";
import { germinationReport } from "../report/germination/report.js";
import { countsTable, germinationTables } from "../report/germination/tidy.js";
import type { Dish } from "../stats/dish.js";
import type { GerminationAnalysis } from "../stats/results.js";
import { type OutputOptions, writeOutputs, type WrittenOutputs } from "./analysis-outputs.js";

export interface GerminationOutputOptions extends OutputOptions {
  analysis: GerminationAnalysis;
  /** The dishes that were analysed, from which `counts.csv` is made. */
  dishes: readonly Dish[];
  /** The known truth of a simulated trial, drawn beside the estimates. */
  trueCurves?: readonly TrueCurve[];
}

/** Writes a germination trial's tables, workbook, figures and report. */
export async function writeGerminationOutputs(
  options: GerminationOutputOptions,
): Promise<WrittenOutputs> {
  const { analysis, dishes, trueCurves } = options;
  return writeOutputs(
    options,
    [...germinationTables(analysis), countsTable(dishes, analysis)],
    germinationReport(analysis, options, trueCurves),
  );
}
