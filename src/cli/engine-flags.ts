import type { Command } from "commander";
import { toNumber } from "./arguments.js";

export function addRuntimeFlags(command: Command, precisions = "bf16, fp16 or fp32"): Command {
  return command
    .option("--device <name>", "cpu, cuda, cuda:N or mps; by default a CUDA card if there is one")
    .option("--precision <name>", `${precisions}; by default the fastest floats on this hardware`);
}

export function addInferenceFlags(command: Command): Command {
  return addRuntimeFlags(command, "bf16, fp16, fp32 or int8").option(
    "--size <px>",
    "bring each photo's longer side to this, in place of the model's scale",
    toNumber,
  );
}
