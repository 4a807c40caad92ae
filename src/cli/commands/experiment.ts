import type { Command } from "commander";
import { counted } from "../../report/format.js";
import type { ExperimentPlan } from "../../workflows/experiment/experiment.js";
import type { ExperimentOptions } from "../../workflows/experiment/options.js";
import type { ExperimentResult } from "../../workflows/experiment/outputs.js";
import type { Protocol } from "../../workflows/experiment/protocols.js";
import type { ExperimentShardResult } from "../../workflows/experiment/shard.js";
import { repeated, toList, toNumber } from "../arguments.js";
import { addRuntimeFlags } from "../engine-flags.js";
import { interruptSignal } from "../interrupt.js";
import { printResult, terminalMonitor, textTable } from "../output.js";
import { addShardFlag } from "../shard-flag.js";

type Flags = Omit<ExperimentOptions, "config"> & {
  json?: boolean;
  dryRun?: boolean;
  shard?: string;
};

function describeProtocols({ protocols }: { protocols: Protocol[] }): string {
  return protocols.map(({ name, title, file }) => `${name}\n  ${title}\n  ${file}`).join("\n");
}

function describePlan({ title, budget, runs }: ExperimentPlan): string {
  const rows = runs.map((run) => [run.method, run.detector, run.labeled, String(run.seed)]);
  const table = textTable([["Method", "Detector", "Labels", "Seed"], ...rows], 2);
  return `${table}\n\n${title}: ${counted(runs.length, "run")} of ${budget}.`;
}

function describeRuns({
  runs,
  plannedRuns,
  newRuns,
}: ExperimentResult | ExperimentShardResult): string {
  return `${runs.length} of ${counted(plannedRuns, "run")} done, ${newRuns} of them now.`;
}

function describeShard(result: ExperimentShardResult): string {
  return `Shard ${result.shard}: ${describeRuns(result)}`;
}

export function describeExperiment(result: ExperimentResult): string {
  if (!result.report) return describeRuns(result);
  const { caption, header, rows, nameColumns } = result.table;
  const table = textTable([header, ...rows], nameColumns);
  return `${caption}\n\n${table}\n\n${describeRuns(result)}\nReport: ${result.report}`;
}

async function act(
  config: string | undefined,
  { json, dryRun, shard, ...flags }: Flags,
): Promise<void> {
  if (config === undefined) {
    const { listProtocols } = await import("../../workflows/experiment/protocols.js");
    return printResult({ protocols: await listProtocols() }, json, describeProtocols);
  }
  const { experiment, planExperiment } = await import("../../workflows/experiment/experiment.js");
  const given = { ...flags, config, ...terminalMonitor() };
  if (dryRun) return printResult(await planExperiment(given), json, describePlan);
  const options = { ...given, signal: interruptSignal() };
  const result = await (shard === undefined
    ? experiment(options)
    : experiment({ ...options, shard }));
  if ("shard" in result) printResult(result, json, describeShard);
  else printResult(result, json, describeExperiment);
  if (result.status === "incomplete") process.exitCode = 1;
}

export function addExperimentCommand(program: Command): void {
  const command = program
    .command("experiment")
    .description("Compare methods and detectors over label fractions and seeds")
    .argument(
      "[config]",
      "a YAML file or a protocol's name; with neither, the protocols are listed",
    )
    .option("--out <dir>", "the folder for the runs, tables and report; the same one resumes")
    .option("--data <data>", "the data set, in place of the file's; may be repeated", repeated)
    .option("--unlabeled <dir>", "further unlabelled photos; may be repeated", repeated)
    .option("--test <data>", "score on this data set, such as another domain's")
    .option("--labeled <fractions>", "such as 0.01,0.1, in place of the file's", toList)
    .option("--seeds <count>", "how many seeds, in place of the file's", toNumber)
    .option("--minutes <number>", "scale the experiment to about this time for all runs", toNumber)
    .option("--dry-run", "check the file and the data, and list the runs")
    .option("--json", "print the result as one JSON object");
  addRuntimeFlags(addShardFlag(command)).action(act);
}
