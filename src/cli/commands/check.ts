import { relative } from "node:path";
import type { Command } from "commander";
import type { CheckResult } from "../../workflows/check.js";
import { printResult, terminalMonitor, textTable } from "../output.js";

const PROBLEMS_SHOWN = 50;

function describeProblems({ problems }: CheckResult): string {
  if (problems.length === 0) return "No problems found.";
  const lines = problems.slice(0, PROBLEMS_SHOWN).map(({ file, message, fatal }) => {
    const near = relative(".", file);
    const shown = near && !near.startsWith("..") ? near : file;
    return `${fatal ? "Error" : "Warning"}: ${shown}: ${message}`;
  });
  const more = problems.length - lines.length;
  return [...lines, ...(more > 0 ? [`And ${more} more, which --json lists.`] : [])].join("\n");
}

export function describeDataset(result: CheckResult): string {
  const { photos, labeled, unlabeled, empty, boxes, classes, splits } = result;
  const counts =
    `Photos: ${photos} (${splits.train} training, ${splits.val} validation, ${splits.test} test)\n` +
    `Labelled: ${labeled} (${empty} with no objects)\nUnlabelled: ${unlabeled}`;
  const rows = Object.entries(classes).map(([name, count]) => [name, String(count)]);
  const table = rows.length > 0 && textTable([["Class", "Boxes"], ...rows, ["All", String(boxes)]]);
  return [counts, table, describeProblems(result)].filter(Boolean).join("\n\n");
}

export function addCheckCommand(program: Command): void {
  program
    .command("check")
    .description("Count a data set's photos and labels, and list what is wrong with them")
    .argument("<data>", "a folder, a data.yaml, or a COCO, CVAT or Label Studio file")
    .option("--out <dir>", "draw the photos and their labels on a contact sheet there")
    .option("--json", "print the result as one JSON object")
    .action(async (data: string, { json, out }: { json?: boolean; out?: string }) => {
      const { check } = await import("../../workflows/check.js");
      const result = await check({ data, out, ...terminalMonitor() });
      const sheet = result.sheet
        ? `Contact sheet: ${result.sheet}`
        : "Add --out DIR to see the labels drawn on a contact sheet.";
      printResult(result, json, () => `${describeDataset(result)}\n\n${sheet}`);
      const fault = result.problems.find(({ fatal }) => fatal);
      if (!fault) return;
      if (json) console.error(`Error: ${fault.file}: ${fault.message}`);
      process.exitCode = 1;
    });
}
