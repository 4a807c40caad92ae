import { once } from "node:events";
import type { Command } from "commander";
import { toNumber } from "../arguments.js";
import { interruptSignal } from "../interrupt.js";

export function addStudioCommand(program: Command): void {
  program
    .command("studio")
    .description("Label, train, review and report in your browser")
    .argument("[dir]", "the folder that holds your photos", ".")
    .option("--port <number>", "on this computer (default: any free one)", toNumber)
    .action(async (folder: string, { port }: { port?: number }) => {
      const { studio } = await import("../../studio/studio.js");
      const { url, close } = await studio({ folder, port });
      const interrupted = once(interruptSignal(), "abort");
      console.error(
        "Open this address in your browser, and leave this window open. Ctrl-C stops the studio.",
      );
      console.log(url);
      await interrupted;
      await close();
    });
}
