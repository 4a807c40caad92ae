import { surveyReport } from "../report/survey/report.js";
import { surveyTables } from "../report/survey/tidy.js";
import type { SurveyAnalysis } from "../stats/survey/plots.js";
import { type OutputOptions, writeOutputs, type WrittenOutputs } from "./analysis-outputs.js";

export interface SurveyOutputOptions extends OutputOptions {
  analysis: SurveyAnalysis;
}

/** Writes a weed survey's tables, workbook, figures and report. */
export async function writeSurveyOutputs(options: SurveyOutputOptions): Promise<WrittenOutputs> {
  const { analysis } = options;
  return writeOutputs(options, surveyTables(analysis), surveyReport(analysis, options));
}
