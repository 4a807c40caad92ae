// Joins a file's settings, a detector's and a method's into the recipe of each pair.
import { basename } from "node:path";
import { InputError } from "../../files/errors.js";
import { chooseDetector, FROM_SCRATCH } from "../../training/choose-detector.js";
import { type GivenRecipe, recipeSchema } from "../../training/recipe.js";
import { parseOptions } from "../options.js";
import { resolveWeights } from "../train/weights.js";
import type { CheckedFile, GivenSettings } from "./file.js";

/** A method on a detector, which the experiment trains at every label fraction and seed. */
export interface Arm {
  method: string;
  detector: string;
  recipe: GivenRecipe;
}

export interface ArmContext {
  /** Names the file in messages. */
  source: string;
  /** Where its relative paths start. */
  folder: string;
  isFullScale: boolean;
}

type Values = Record<string, unknown>;

/** Stands for the method of a run that names none. */
const DEFAULT = "default";

function isMapping(value: unknown): value is Values {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Later layers win, down to the keys of `network`, `augment` and `method`. */
function overlay(lower: Values, { ...upper }: Values): Values {
  if (typeof upper.method === "string") upper.method = { kind: upper.method };
  const joined = { ...lower };
  for (const [key, value] of Object.entries(upper)) {
    if (value === undefined || !(key in recipeSchema.shape)) continue;
    const below = lower[key];
    // The settings of one kind of method mean nothing to another.
    const joins =
      isMapping(below) &&
      isMapping(value) &&
      (!below.kind || !value.kind || below.kind === value.kind);
    joined[key] = joins ? { ...below, ...value } : value;
  }
  return joined;
}

function joinLayers(layers: readonly GivenSettings[], { isFullScale }: ArmContext): Values {
  return layers
    .flatMap((layer): Values[] =>
      isFullScale && layer.fullScale ? [layer, layer.fullScale] : [layer],
    )
    .reduce(overlay, {});
}

function textOr(value: unknown, fallback: string): string {
  return typeof value === "string" && value ? value : fallback;
}

function methodOf({ method }: Values): string {
  return textOr(isMapping(method) && method.kind, "supervised");
}

/** A model that is fine-tuned brings its own detector. */
function detectorOf({ detector, weights }: Values): string {
  const usual = weights === "none" ? FROM_SCRATCH : chooseDetector({ network: {} }).detector;
  return textOr(detector, weights === "none" ? usual : basename(textOr(weights, usual)));
}

function requireDistinct(names: readonly string[], key: string, { source }: ArmContext): void {
  const twice = names.find((name, at) => names.indexOf(name) < at);
  if (twice === undefined) return;
  throw new InputError(`${source}: two ${key} are called ${twice}. Give each a name of its own.`);
}

function recipeOf(joined: Values, source: string, { folder }: ArmContext): GivenRecipe {
  const method = joined.method ?? "supervised";
  const isDefault =
    isMapping(method) && method.kind === DEFAULT && Object.keys(method).length === 1;
  const given = { ...joined, method: isDefault ? undefined : method };
  const recipe = parseOptions(recipeSchema, given, source);
  for (const key of ["weights", "distillWeights"] as const) {
    recipe[key] &&= resolveWeights(recipe[key], folder);
  }
  return recipe;
}

/** By detector, and within that by method. */
export function armsOf(file: CheckedFile, context: ArmContext): Arm[] {
  const nameAll = <Entry extends GivenSettings & { name?: string }>(
    entries: Entry[],
    nameOf: (joined: Values) => string,
  ): (Entry & { name: string })[] =>
    entries.map((entry) => ({
      ...entry,
      name: entry.name ?? nameOf(joinLayers([file, entry], context)),
    }));
  const [detectors, methods] = [
    nameAll(file.detectors, detectorOf),
    nameAll(file.methods, methodOf),
  ];
  const detectorNames = detectors.map(({ name }) => name);
  requireDistinct(detectorNames, "detectors", context);
  const methodNames = methods.map(({ name }) => name);
  requireDistinct(methodNames, "methods", context);
  for (const { name, only = [], detector, fullScale } of methods) {
    const stray = only.find((each) => !detectorNames.includes(each));
    if (!stray && !detector && !fullScale?.detector) continue;
    throw new InputError(
      `${context.source}: the method ${name} can only choose among the detectors ` +
        `(${detectorNames.join(", ")}), by listing their names under \`only\`.`,
    );
  }
  return detectors.flatMap((detector) =>
    methods
      .filter(({ only }) => only?.includes(detector.name) ?? true)
      .map((method) => {
        const source = `${context.source}: ${method.name} on ${detector.name}`;
        const recipe = recipeOf(joinLayers([file, detector, method], context), source, context);
        return { method: method.name, detector: detector.name, recipe };
      }),
  );
}
