import type { Command } from "commander";

export function addShardFlag(command: Command): Command {
  return command.option(
    "--shard <I/N>",
    "do part I of N, counted from 1; `plumule merge` joins the parts",
  );
}
