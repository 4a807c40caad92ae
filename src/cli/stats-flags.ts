import { type Command, InvalidArgumentError } from "commander";
import { toList, toNumber } from "./arguments.js";

function toRoles(text: string): Record<string, string> {
  return Object.fromEntries(
    toList(text).map((pair) => {
      const [, column, role] = /^(.+)=(.+)$/.exec(pair) ?? [];
      if (!column || !role) throw new InvalidArgumentError("Write COLUMN=ROLE, such as peg=water.");
      return [column.trim(), role.trim()];
    }),
  );
}

/** Adds the flags that `stats` and `trial` share, which `statsOptionsShape` validates. */
export function addStatsFlags(command: Command): Command {
  return command
    .option("--by <columns>", "the columns that make a treatment, parted by commas", toList)
    .option("--block <column>", 'the column of blocks (default: one called "block")')
    .option("--control <level>", "the control, as LEVEL or COLUMN=LEVEL,...")
    .option("--time-unit <unit>", "minute, hour, day or week")
    .option("--alpha <level>", "the level of the tests (default: 0.05)", toNumber)
    .option("--pairwise <test>", "tukey or games-howell (default: chosen from the variances)")
    .option("--energy-day <day>", "the day of germination energy (default: the peak day)", toNumber)
    .option(
      "--roles <pairs>",
      "what numeric columns measure, as COLUMN=water|salt|temperature|dose|category,...",
      toRoles,
    );
}
