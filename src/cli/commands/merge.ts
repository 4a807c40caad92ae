import type { Command } from "commander";
import type { MergeResult } from "../../workflows/merge.js";
import { printResult, terminalMonitor } from "../output.js";
import { describeDetections } from "./detect.js";
import { describeExperiment } from "./experiment.js";
import { describeTrial } from "./trial.js";

function describeJoined(result: MergeResult): string {
  switch (result.command) {
    case "detect":
      return describeDetections(result);
    case "trial":
      return describeTrial(result);
    case "experiment":
      return describeExperiment(result);
  }
}

export function addMergeCommand(program: Command): void {
  program
    .command("merge")
    .description("Join the shards of detect, trial or experiment into one result")
    .argument("<dir>", "the --out that the shards were given")
    .option("--json", "print the result as one JSON object")
    .action(async (dir: string, { json }: { json?: boolean }) => {
      const { merge } = await import("../../workflows/merge.js");
      printResult(await merge({ dir, ...terminalMonitor() }), json, describeJoined);
    });
}
