import { z } from "zod";
import type { Monitored } from "../../files/progress.js";
import { readSettingsFile } from "../../files/settings-file.js";
import type { RuntimeOptions } from "../../tensor/runtime.js";
import type { Run } from "../../training/loop.js";
import { type RecipeInput, recipeSchema } from "../../training/recipe.js";
import { runtimeFields } from "../engine-options.js";
import { parseOptions } from "../options.js";
import { resolveWeights } from "./weights.js";

export const DEFAULT_MINUTES = 10;

export interface TrainOptions extends RecipeInput, RuntimeOptions, Monitored {
  /** Data sets: folders, `data.yaml` files or COCO files. A resumed run remembers its own. */
  data?: string[];
  /** The run's folder. */
  out: string;
  /** A list file or a fraction: the training photos that keep their labels. */
  labeled?: string | number;
  /** Folders of further photos, whose labels, if any, are ignored. */
  unlabeled?: string[];
  /** A data set to check the model on, or `none` to use no labels beyond the training ones. */
  val?: string;
  /** The budget: one of these three. Ten minutes by default. */
  minutes?: number;
  steps?: number;
  epochs?: number;
  /** A YAML or JSON file of recipe settings. Options given here take precedence. */
  config?: string;
  resume?: boolean;
  /** Joins the other ranks where torchrun or srun has started several. The command does so. */
  distributed?: boolean;
  /** Marks the report as made from simulated photos. */
  simulated?: boolean;
  /** Hears of each addition to the history, and of the detections of each exam. */
  watch?: Run["watch"];
}

/** What was asked for, apart from the recipe. */
export const requestSchema = z.object({
  data: z.array(z.string().min(1)).min(1, "Name the folder that holds your photos and labels."),
  labeled: z.union([z.string().min(1), z.number()]).optional(),
  unlabeled: z.array(z.string().min(1)).default([]),
  val: z.string().min(1).optional(),
  minutes: z.number().positive().optional(),
  steps: z.int().positive().optional(),
  epochs: z.number().positive().optional(),
});
export type Request = z.output<typeof requestSchema>;

const optionsSchema = z
  .strictObject({
    ...recipeSchema.shape,
    ...requestSchema.shape,
    ...runtimeFields,
    data: z.array(z.string().min(1)).default([]),
    out: z.string().min(1),
    config: z.string().min(1).optional(),
    resume: z.boolean().optional(),
  })
  .refine(
    ({ minutes, steps, epochs }) => [minutes, steps, epochs].filter(Boolean).length <= 1,
    "Give only one of --minutes, --steps and --epochs.",
  );

export type CheckedOptions = z.output<typeof optionsSchema>;

async function readConfig(path: string): Promise<Record<string, unknown>> {
  const settings = await readSettingsFile(path);
  parseOptions(recipeSchema, settings, path);
  return settings as Record<string, unknown>;
}

/** The options over their config file, with `named` listing those that the user set. */
export async function checkOptions(
  options: Omit<TrainOptions, keyof Monitored>,
): Promise<{ checked: CheckedOptions; named: string[] }> {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const config = typeof options.config === "string" ? await readConfig(options.config) : {};
  const merged = { ...config, ...Object.fromEntries(given) };
  // Naming the file's own method again keeps the file's settings for it.
  if (options.method && (config.method as { kind?: string } | undefined)?.kind === options.method) {
    merged.method = config.method;
  }
  for (const key of ["weights", "distillWeights"]) {
    if (typeof merged[key] === "string" && merged[key]) merged[key] = resolveWeights(merged[key]);
  }
  return { checked: parseOptions(optionsSchema, merged), named: Object.keys(merged) };
}
