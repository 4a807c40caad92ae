import { z } from "zod";
import { durationUnit } from "../files/durations.js";
import { InputError } from "../files/errors.js";
import { headerKey } from "../files/table.js";
import type { Levels } from "../stats/dish.js";
import type { FactorRole, GerminationOptions } from "../stats/options.js";

const ROLES = ["water", "salt", "temperature", "dose", "category"] as const satisfies FactorRole[];
const level = z.union([z.string().trim().min(1), z.number()]);

/** The options that `stats` and `trial` share. Spread this into a command's own schema. */
export const statsOptionsShape = {
  /** The columns whose values make a treatment. */
  by: z.array(z.string().min(1)).readonly().optional(),
  /** The column of blocks. */
  block: z.string().min(1).optional(),
  /** A level, `"nacl=0,temp=25"`, or the same as an object. */
  control: z.union([level, z.record(z.string(), level)]).optional(),
  /** Minutes, hours, days or weeks, in any usual spelling. */
  timeUnit: z
    .string()
    .transform((word) => durationUnit(word) ?? word)
    .pipe(z.enum(["minute", "hour", "day", "week"]))
    .optional(),
  /** The level of the tests. */
  alpha: z.number().gt(0).max(0.5).optional(),
  pairwise: z.enum(["tukey", "games-howell"]).optional(),
  /** The day of germination energy. */
  energyDay: z.number().positive().optional(),
  /** Column to what it measures, where its name does not tell. */
  roles: z.record(z.string(), z.enum(ROLES)).optional(),
};

export type SharedStatsOptions = z.output<z.ZodObject<typeof statsOptionsShape>>;

/**
 * The options of an analysis of `units` (dishes or plots), with the columns that they name spelled
 * as the table spells them. The unit of time is left to the caller, who knows that of its data.
 */
export function analysisOptions(
  { control, alpha, pairwise, energyDay, roles }: SharedStatsOptions,
  units: readonly { levels: Levels }[],
): Omit<GerminationOptions, "timeUnit"> {
  const factors = Object.keys(units[0]?.levels ?? {});
  const factorNamed = (name: string): string | undefined =>
    factors.find((factor) => factor === name) ??
    factors.find((factor) => headerKey(factor) === headerKey(name));
  const respelled = <T>(entries: [string, T][]): Record<string, T> =>
    Object.fromEntries(entries.map(([name, value]) => [factorNamed(name) ?? name, value]));

  const readControl = (text: string): Levels | string => {
    const isLevel = units.some(({ levels }) => Object.values(levels).includes(text));
    if (isLevel || !text.includes("=")) return text;
    const pairs = text.split(/,(?=[^,]*=)/).map((pair): [string, string] => {
      const [, name, value] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
      if (name && value) return [name.trim(), value.trim()];
      throw new InputError(`--control ${text}: write a level, or COLUMN=LEVEL.`);
    });
    return respelled(pairs);
  };
  return {
    control:
      typeof control === "string"
        ? readControl(control)
        : typeof control === "object"
          ? respelled(Object.entries(control))
          : control,
    alpha,
    pairwise,
    energyDay,
    roles: roles && respelled(Object.entries(roles)),
  };
}
