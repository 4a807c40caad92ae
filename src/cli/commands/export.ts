import type { Command } from "commander";
import type { ExportOptions } from "../../workflows/export.js";
import { toNumber } from "../arguments.js";
import { printResult, terminalMonitor } from "../output.js";

export function addExportCommand(program: Command): void {
  program
    .command("export")
    .description("Write a model as ONNX")
    .argument("<model>", "a model.safetensors")
    .requiredOption("--onnx <file>", "the file to write")
    .option(
      "--width <px>",
      "of the input (default: the size that the model was trained at)",
      toNumber,
    )
    .option("--height <px>", "likewise", toNumber)
    .option("--json", "print the result as one JSON object")
    .action(async (model: string, { json, ...flags }: ExportOptions & { json?: boolean }) => {
      const { exportModel } = await import("../../workflows/export.js");
      printResult(
        await exportModel({ ...flags, model, ...terminalMonitor() }),
        json,
        ({ onnx, width, height }) =>
          `Wrote ${onnx}, for RGB images of ${width}x${height} px with values from 0 to 1.`,
      );
    });
}
