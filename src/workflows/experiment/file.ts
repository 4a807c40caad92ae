// What an experiment's file may hold.
import { z } from "zod";
import type { DetectorName } from "../../detectors/names.js";
import type { MethodName } from "../../methods/names.js";
import { type RecipeInput, recipeSchema } from "../../training/recipe.js";

const MOST_LEVELS = 100;

/** One layer of a run's recipe. The settings of a method may come without its `kind`. */
type Layer = Omit<RecipeInput, "seed" | "method"> & {
  method?: RecipeInput["method"] | Record<string, unknown>;
};

interface Settings extends Layer {
  /** Settings that suit only the file's own budget. The option `minutes` drops them. */
  fullScale?: Layer;
}

/** The content of an experiment's file, as docs/experiments.md describes it. */
export interface ExperimentFile extends Settings {
  title?: string;
  note?: string;
  simulated?: boolean;
  data?: string | string[];
  unlabeled?: string | string[];
  test?: string;
  split?: "merged" | { val?: number; test: number; by?: "series" | "photo" };
  labeled?: (number | string)[];
  detectors?: (DetectorName | (Settings & { name?: string }))[];
  methods?: (MethodName | "default" | (Settings & { name?: string; only?: string | string[] }))[];
  /** A count, from seed 0, or the seeds themselves. */
  seeds?: number | number[];
  minutes?: number;
  steps?: number;
  epochs?: number;
  shrink?: boolean;
  needsUnlabeled?: boolean;
}

/** A single item stands for a list of one. */
function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((given) => [given].flat(), z.array(item).min(1).max(MOST_LEVELS));
}

/** Values are checked once the layers are joined, so that no default hides a lower layer's. */
const layerShape = Object.fromEntries(
  recipeSchema
    .omit({ seed: true })
    .keyof()
    .options.map((key) => [key, z.unknown().optional()]),
) as Record<keyof Layer, z.ZodOptional<z.ZodUnknown>>;
const settingsShape = { ...layerShape, fullScale: z.strictObject(layerShape).optional() };
export type GivenSettings = z.output<z.ZodObject<typeof settingsShape>>;

const path = z.string().min(1);
const name = z
  .union([z.string(), z.number().transform(String)])
  .transform((text) => text.replace(/\s+/g, " ").trim())
  .pipe(z.string().min(1).max(200));

/** A bare name is an entry with that one setting. */
function named(key: string): (given: unknown) => unknown {
  return (given) => (typeof given === "string" ? { [key]: given } : given);
}

/** A fraction, as `0.1` or `10%`, or a list file. */
const labels = z
  .union([z.number(), path])
  .transform((given) => {
    const [, digits, percent] = /^(\d*\.?\d+) ?(%?)$/.exec(String(given).trim()) ?? [];
    return digits ? Number(`${digits}e${percent ? -2 : 0}`) : given;
  })
  .refine(
    (given) => typeof given === "string" || (given > 0 && given <= 1),
    "Give a fraction above 0 and up to 1, such as 0.1, or a percentage, such as 10%.",
  );

const sharesSchema = z
  .strictObject({
    val: z.number().min(0).default(0),
    test: z.number().positive(),
    by: z.enum(["series", "photo"]).default("series"),
  })
  .refine(({ val, test }) => val + test < 1, "val and test are shares that must leave some of 1.");

/** What the command's options may replace. */
export const replaceableFields = {
  data: listOf(path).optional(),
  unlabeled: listOf(path).optional(),
  test: path.optional(),
  labeled: listOf(labels).optional(),
  seeds: z
    .preprocess(
      // Slightly too many stand for any number too many.
      (given) =>
        Number.isInteger(given)
          ? Array.from({ length: Math.min(given as number, MOST_LEVELS + 1) }, (_, seed) => seed)
          : given,
      z
        .array(z.int().min(0), "Give a number of seeds, such as 3, or a list, such as [0, 1, 2].")
        .min(1, "Give at least one seed.")
        .max(MOST_LEVELS, `Give at most ${MOST_LEVELS} seeds.`)
        .refine((seeds) => new Set(seeds).size === seeds.length, "A seed is listed twice."),
    )
    .optional(),
};

export const fileSchema = z
  .strictObject({
    ...settingsShape,
    ...replaceableFields,
    title: name.optional(),
    note: z.string().optional(),
    simulated: z.boolean().default(false),
    split: z.literal("merged").or(sharesSchema).optional(),
    detectors: listOf(
      z.preprocess(named("detector"), z.strictObject({ ...settingsShape, name: name.optional() })),
    ).default([{}]),
    methods: listOf(
      z.preprocess(
        named("method"),
        z.strictObject({ ...settingsShape, name: name.optional(), only: listOf(name).optional() }),
      ),
    ).default([{}]),
    minutes: z.number().positive().optional(),
    steps: z.int().positive().optional(),
    epochs: z.number().positive().optional(),
    shrink: z.boolean().default(false),
    needsUnlabeled: z.boolean().default(false),
  })
  .refine(
    ({ minutes, steps, epochs }) => [minutes, steps, epochs].filter(Boolean).length <= 1,
    "Give only one of minutes, steps and epochs.",
  );

export type CheckedFile = z.output<typeof fileSchema>;
