import { Option, type Command } from "commander";
import { LABEL_FORMATS, type LabelFormat } from "../../datasets/dataset.js";
import { printResult, terminalMonitor } from "../output.js";
import { describeDataset } from "./check.js";

interface Flags {
  to: LabelFormat;
  out: string;
  json?: boolean;
}

export function addConvertCommand(program: Command): void {
  program
    .command("convert")
    .description("Copy a data set, photos included, into another label format")
    .argument("<data>", "a folder, a data.yaml, or a COCO, CVAT or Label Studio file")
    .addOption(
      new Option("--to <format>", "the new format").choices(LABEL_FORMATS).makeOptionMandatory(),
    )
    .requiredOption("--out <dir>", "a new folder, or one that convert wrote before")
    .option("--json", "print the result as one JSON object")
    .action(async (data: string, { json, ...options }: Flags) => {
      const { convert } = await import("../../workflows/convert.js");
      const result = await convert({ data, ...options, ...terminalMonitor() });
      printResult(result, json, () => `${describeDataset(result)}\n\nWritten to ${result.out}`);
    });
}
