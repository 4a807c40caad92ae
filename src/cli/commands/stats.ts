import type { Command } from "commander";
import { fixed, significant } from "../../report/format.js";
import type { GerminationAnalysis } from "../../stats/results.js";
import type { StatsOptions } from "../../workflows/stats.js";
import { toNumber } from "../arguments.js";
import { printResult, terminalMonitor, textTable } from "../output.js";
import { addStatsFlags } from "../stats-flags.js";

/** The table of treatments, and the finding under it. */
export function describeAnalysis(analysis: GerminationAnalysis): string {
  const { treatments, timed, timeUnit, finding } = analysis;
  const header = ["Treatment", "Dishes", "Seeds", "Germination (%)", ""];
  const timeHeader = [`Mean time (${timeUnit}s)`, "", `t50 (${timeUnit}s)`];
  const rows = treatments.map(({ letters, ...row }) => [
    ...[row.label, String(row.dishes), String(row.seeds)],
    ...[fixed(row.germinationPercent), letters.germinationPercent ?? ""],
    ...(timed ? [significant(row.meanTime), letters.meanTime ?? "", significant(row.fit.t50)] : []),
  ]);
  return `${textTable([timed ? [...header, ...timeHeader] : header, ...rows])}\n\n${finding}`;
}

export function addStatsCommand(program: Command): void {
  const command = program
    .command("stats")
    .description("Analyse a table of germination counts")
    .argument("<counts>", "a CSV or xlsx table, long or wide")
    .option("--out <dir>", "write the tables, figures and report.html here")
    .option("--json", "print the result as one JSON object")
    .option("--new", "each count is the number since the previous look")
    .option("--cumulative", "each count is the total so far")
    .option("--seeds <number>", "seeds per dish, where the table does not say", toNumber)
    .option("--sown <date>", "the date of sowing, where the looks are dates")
    .option("--sheet <name>", "the workbook's sheet, where several hold counts");
  addStatsFlags(command).action(
    async (counts: string, { json, ...flags }: Partial<StatsOptions> & { json?: boolean }) => {
      const { stats } = await import("../../workflows/stats.js");
      const result = await stats({ ...flags, counts, ...terminalMonitor() });
      const { report } = result;
      const ending = report
        ? `Report: ${report}`
        : "Add --out DIR for the report, figures and tables.";
      printResult(result, json, () => `${describeAnalysis(result)}\n\n${ending}`);
    },
  );
}
