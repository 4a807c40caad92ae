#!/usr/bin/env node
import { dirname } from "node:path";
import { Command } from "commander";
import { explainWriteError, InputError, isSystemError } from "../files/errors.js";
import { version } from "../files/version.js";
import { addCheckCommand } from "./commands/check.js";
import { addConvertCommand } from "./commands/convert.js";
import { addStatsCommand } from "./commands/stats.js";
import { addTrialCommand } from "./commands/trial.js";
import { addDemoCommand } from "./commands/demo.js";
import { addDetectCommand } from "./commands/detect.js";
import { addEvalCommand } from "./commands/eval.js";
import { addExperimentCommand } from "./commands/experiment.js";
import { addExportCommand } from "./commands/export.js";
import { addInfoCommand } from "./commands/info.js";
import { addMergeCommand } from "./commands/merge.js";
import { addSetupCommand } from "./commands/setup.js";
import { addStudioCommand } from "./commands/studio.js";
import { addTrainCommand } from "./commands/train.js";
import { clearProgress } from "./output.js";

const program = new Command("plumule")
  .description("From a dozen labelled photos to a finished germination trial or weed count.")
  .version(version)
  .showHelpAfterError("Add --help to see the options.");

addDemoCommand(program);
addStudioCommand(program);
addSetupCommand(program);
addCheckCommand(program);
addConvertCommand(program);
addTrainCommand(program);
addEvalCommand(program);
addDetectCommand(program);
addStatsCommand(program);
addTrialCommand(program);
addExperimentCommand(program);
addMergeCommand(program);
addExportCommand(program);
addInfoCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  clearProgress();
  if (!(error instanceof InputError || isSystemError(error))) throw error;
  if (isSystemError(error) && error.path) explainWriteError(error, dirname(error.path));
  console.error(`Error: ${error.message}`);
  process.exitCode = 1;
}
