import type { Command } from "commander";
import { thresholdText } from "../../report/evaluation.js";
import { counted, fixed } from "../../report/format.js";
import type { Catalog, DetectorInfo, InfoOptions } from "../../workflows/info.js";
import { toNumber } from "../arguments.js";
import { printResult, terminalMonitor } from "../output.js";

function describeInfo(result: Catalog | DetectorInfo): string {
  if ("detectors" in result)
    return `Detectors: ${result.detectors.join(", ")}\nMethods: ${result.methods.join(", ")}`;
  const { detector, classCount, parameters, gflops, size, model } = result;
  const classes = model?.classes.map(
    (name, at) => `${name} (from a score of ${thresholdText(model, at)})`,
  );
  return [
    `${detector} with ${counted(classCount, "class", "classes")}`,
    `Parameters: ${parameters.toLocaleString("en")}`,
    `GFLOPs at ${size} px: ${fixed(gflops, 2)}`,
    ...(classes ? [`Classes: ${classes.join(", ")}`] : []),
  ].join("\n");
}

export function addInfoCommand(program: Command): void {
  program
    .command("info")
    .description(
      "Give a detector's or a model's parameters and GFLOPs, or list the detectors and methods",
    )
    .argument("[name|model]", "a detector's name or a model.safetensors")
    .option("--classes <number>", "for a detector's name (default: 80)", toNumber)
    .option("--size <px>", "a square photo's side (default: the model's own, or 640)", toNumber)
    .option("--json", "print the result as one JSON object")
    .action(
      async (subject: string | undefined, { json, ...flags }: InfoOptions & { json?: boolean }) => {
        const { info } = await import("../../workflows/info.js");
        printResult(await info({ ...flags, subject, ...terminalMonitor() }), json, describeInfo);
      },
    );
}
