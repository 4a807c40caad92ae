import type { Command } from "commander";
import { fixed } from "../../report/format.js";
import type { DemoOptions, DemoResult } from "../../workflows/demo.js";
import { toNumber } from "../arguments.js";
import { addRuntimeFlags } from "../engine-flags.js";
import { printResult, terminalMonitor, textTable } from "../output.js";

function describeDemo({ treatments, report, trainingReport }: DemoResult): string {
  const header = ["Treatment (simulated)", "Germination (%)", "True", "Mean time (h)", "True"];
  const rows = treatments.map(({ treatment, scored, truth }) => [
    treatment,
    ...[scored.germinationPercent, truth.germinationPercent, scored.meanHours, truth.meanHours].map(
      (value) => fixed(value),
    ),
  ]);
  return `${textTable([header, ...rows])}\n\nTraining report: ${trainingReport}\nReport: ${report}`;
}

export function addDemoCommand(program: Command): void {
  const command = program
    .command("demo")
    .description("Simulate a salt-stress trial, train on a few of its photos, and report on it")
    .option("--out <dir>", "where to write (default: a new folder under runs/)")
    .option("--minutes <number>", "of training (default: 3.5)", toNumber)
    .option("--seed <number>", "another number gives another trial (default: 0)", toNumber)
    .option("--json", "print the result as one JSON object");
  addRuntimeFlags(command).action(async ({ json, ...flags }: DemoOptions & { json?: boolean }) => {
    const { demo } = await import("../../workflows/demo.js");
    printResult(await demo({ ...flags, ...terminalMonitor() }), json, describeDemo);
  });
}
