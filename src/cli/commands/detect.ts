import type { Command } from "commander";
import { counted } from "../../report/format.js";
import type { DetectOptions } from "../../workflows/detect/detect.js";
import type { DetectResult } from "../../workflows/detect/outputs.js";
import { toNumber } from "../arguments.js";
import { addInferenceFlags } from "../engine-flags.js";
import { printResult, terminalMonitor, textTable } from "../output.js";
import { addShardFlag } from "../shard-flag.js";

export function describeDetections({ photos, counts, damaged, files }: DetectResult): string {
  const leftOut =
    damaged.length > 0 ? `, leaving out ${counted(damaged.length, "damaged one")}` : "";
  const rows = Object.entries(counts).map(([name, count]) => [name, String(count)]);
  return [
    `Searched ${counted(photos, "photo")}${leftOut}.`,
    textTable([["Class", "Objects"], ...rows]),
    `Boxes: ${files.detections}\nCounts: ${files.counts}`,
  ].join("\n\n");
}

export function addDetectCommand(program: Command): void {
  const command = program
    .command("detect")
    .description("Find and count objects on photos")
    .argument("<model>", "a model.safetensors")
    .argument("<photos...>", "photos, or folders of them")
    .requiredOption("--out <dir>", "the folder for detections.csv and counts.csv")
    .option("--format <name>", "also write the boxes as yolo, coco or voc labels")
    .option(
      "--min-score <0-1>",
      "list every box from this score on, in place of the model's thresholds",
      toNumber,
    )
    .option("--draw", "write each photo with its boxes into drawn/")
    .option("--json", "print the result as one JSON object");
  addInferenceFlags(addShardFlag(command)).action(
    async (
      model: string,
      photos: string[],
      { json, ...flags }: DetectOptions & { json?: boolean },
    ) => {
      const { detect } = await import("../../workflows/detect/detect.js");
      printResult(
        await detect({ ...flags, model, photos, ...terminalMonitor() }),
        json,
        describeDetections,
      );
    },
  );
}
