import type { Command } from "commander";
import type { SetupOptions, SetupResult } from "../../workflows/setup.js";
import { addRuntimeFlags } from "../engine-flags.js";
import { printResult, terminalMonitor } from "../output.js";

function describeSetup({
  versions,
  libtorchFolder,
  device,
  threads,
  precision,
}: SetupResult): string {
  return [
    `Plumule ${versions.plumule} on Node ${versions.node}`,
    `libtorch ${versions.libtorch} in ${libtorchFolder}`,
    `Device: ${device} (${threads} CPU threads)`,
    `Precision: ${precision}`,
  ].join("\n");
}

export function addSetupCommand(program: Command): void {
  const command = program
    .command("setup")
    .description("Set the engine up, and print its versions, device and precision")
    .option("--json", "print the result as one JSON object");
  addRuntimeFlags(command).action(async ({ json, ...flags }: SetupOptions & { json?: boolean }) => {
    const { setup } = await import("../../workflows/setup.js");
    printResult(await setup({ ...flags, ...terminalMonitor() }), json, describeSetup);
  });
}
