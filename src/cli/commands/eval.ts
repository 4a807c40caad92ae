import type { Command } from "commander";
import {
  confusionRows,
  countSentence,
  germinationSentence,
  scoreRows,
} from "../../report/evaluation.js";
import { counted, fixed } from "../../report/format.js";
import type { EvaluateOptions, EvaluateResult } from "../../workflows/evaluate.js";
import { toList } from "../arguments.js";
import { addInferenceFlags } from "../engine-flags.js";
import { printResult, terminalMonitor, textTable } from "../output.js";

function describeEvaluation(result: EvaluateResult): string {
  const photos = counted(result.photos, result.split === "all" ? "photo" : "validation photo");
  return [
    `On ${photos}: mAP50 ${fixed(result.map50, 3)}, mAP ${fixed(result.map, 3)}`,
    textTable(scoreRows(result)),
    textTable(confusionRows(result)),
    countSentence(result),
    germinationSentence(result),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function addEvalCommand(program: Command): void {
  const command = program
    .command("eval")
    .description("Score a model on a data set's validation split, or on all of it if it has none")
    .argument("<model>", "a model.safetensors")
    .argument("<data>", "a folder, a data.yaml, or a COCO, CVAT or Label Studio file")
    .option(
      "--germinated <class,...>",
      "the classes that mean germinated, where names do not say",
      toList,
    )
    .option("--json", "print the result as one JSON object");
  addInferenceFlags(command).action(
    async (
      model: string,
      data: string,
      { json, ...flags }: Partial<EvaluateOptions> & { json?: boolean },
    ) => {
      const { evaluate } = await import("../../workflows/evaluate.js");
      printResult(
        await evaluate({ ...flags, model, data, ...terminalMonitor() }),
        json,
        describeEvaluation,
      );
    },
  );
}
