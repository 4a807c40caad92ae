import type { Command } from "commander";
import { detectorNames } from "../../detectors/names.js";
import { methodNames } from "../../methods/names.js";
import { counted, fixed } from "../../report/format.js";
import type { TrainOptions } from "../../workflows/train/options.js";
import type { TrainResult } from "../../workflows/train/results.js";
import { repeated, toNumber } from "../arguments.js";
import { addRuntimeFlags } from "../engine-flags.js";
import { interruptSignal } from "../interrupt.js";
import { printResult, terminalMonitor } from "../output.js";

function describeTraining(result: TrainResult): string {
  const { status, steps, seconds, check, model, distilled, report } = result;
  const ending = {
    finished: "Finished",
    interrupted: "Interrupted (add --resume to continue)",
    diverged: "Stopped, because the loss kept diverging (lower learningRate),",
  }[status];
  const accuracy = check
    ? `On ${counted(check.photos, "unseen photo")}: mAP50 ${fixed(check.evaluation.map50, 3)}, ` +
      `mAP ${fixed(check.evaluation.map, 3)}, counts off by ${fixed(check.evaluation.countError.meanAbsoluteError)} in a photo.`
    : "The model is unchecked. To measure its error, run `plumule eval` on other labelled photos.";
  const length = `${counted(steps, "step")} in ${fixed(seconds / 60)} minutes`;
  return [
    `${ending} after ${length}.`,
    accuracy,
    `Model: ${model}`,
    ...(distilled ? [`Distilled model: ${distilled.model}`] : []),
    `Report: ${report}`,
  ].join("\n");
}

export function addTrainCommand(program: Command): void {
  const command = program
    .command("train")
    .description("Learn a detector from labelled photos and the unlabelled rest")
    .argument("[data...]", "folders, data.yaml files or COCO files")
    .requiredOption("--out <run>", "a new folder for the model, its summary and its report")
    .option("--labeled <list|fraction>", "keep only these photos' labels")
    .option("--unlabeled <dir>", "further unlabelled photos; may be repeated", repeated)
    .option(
      "--val <data|none>",
      "check on this data set; none uses no labels beyond the training ones",
    )
    .option("--detector <name>", detectorNames.join(", "))
    .option(
      "--weights <model|name|none>",
      "a model to fine-tune, or a ResNet's file or name on Hugging Face; none starts from random weights",
    )
    .option("--method <name>", methodNames.join(", "))
    .option(
      "--distill <detector>",
      "the smaller detector that kd-ssgd also trains; by default a narrower copy",
    )
    .option("--minutes <number>", "wall time for the whole command (default: 10)", toNumber)
    .option("--steps <number>", "train for this many steps instead", toNumber)
    .option(
      "--epochs <number>",
      "train for this many passes over the labelled photos instead",
      toNumber,
    )
    .option(
      "--size <px>",
      "a photo's longer side; by default chosen from the objects' size",
      toNumber,
    )
    .option("--crop <px|none>", "train on crops of this side, or on whole photos", (text) =>
      text === "none" ? text : toNumber(text),
    )
    .option("--batch <number>", "views in a step", toNumber)
    .option("--seed <number>", "seeds the weights, the views and any split (default: 0)", toNumber)
    .option("--config <file>", "further settings, in YAML or JSON")
    .option("--resume", "continue the run in --out")
    .option("--json", "print the result as one JSON object");
  addRuntimeFlags(command).action(
    async (data: string[], { json, ...flags }: TrainOptions & { json?: boolean }) => {
      const { train } = await import("../../workflows/train/train.js");
      const result = await train({
        ...flags,
        data,
        distributed: true,
        ...terminalMonitor(),
        signal: interruptSignal(),
      });
      const { launchedPlace } = await import("../../tensor/ranks.js");
      if (!launchedPlace()?.rank) printResult(result, json, describeTraining);
      if (result.status === "diverged") process.exitCode = 1;
    },
  );
}
