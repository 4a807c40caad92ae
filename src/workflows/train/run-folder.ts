import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { InputError } from "../../files/errors.js";
import { bitDepthSchema } from "../../inference/model-card.js";
import type { TrainingData } from "../../training/plan.js";
import { recipeSchema } from "../../training/recipe.js";
import { type CheckedOptions, type Request, requestSchema } from "./options.js";

export interface RunFiles {
  model: string;
  distilled: string;
  summary: string;
  report: string;
  settings: string;
  checkpoint: string;
}

export function runFiles(out: string): RunFiles {
  return {
    model: resolve(out, "model.safetensors"),
    distilled: resolve(out, "distilled.safetensors"),
    summary: resolve(out, "summary.json"),
    report: resolve(out, "report.html"),
    settings: resolve(out, "run.json"),
    checkpoint: resolve(out, "checkpoint.safetensors"),
  };
}

const settingsSchema = z.object({
  formatVersion: z.literal(1),
  request: requestSchema,
  recipe: recipeSchema,
  /** Of the photos' names and labels, so that a run never continues on other data. */
  fingerprint: z.string(),
  bitDepth: bitDepthSchema,
});

/** Written before the first step: all that `--resume` needs besides the checkpoint. */
export type RunSettings = z.output<typeof settingsSchema>;

export function fingerprintOf({ classes, labeled, unlabeled, validation }: TrainingData): string {
  const hash = createHash("sha256").update(JSON.stringify(classes));
  for (const photos of [labeled, unlabeled, validation]) {
    for (const { path, boxes } of photos) hash.update(JSON.stringify([basename(path), boxes]));
    hash.update("\n");
  }
  return hash.digest("hex");
}

/** With absolute paths, so that a run resumes from any working folder. */
export function requestOf(options: CheckedOptions): Request {
  const { data, labeled, unlabeled, val, minutes, steps, epochs } = options;
  const isList = typeof labeled === "string" && Number.isNaN(Number(labeled));
  return {
    data: data.map((path) => resolve(path)),
    labeled: isList ? resolve(labeled) : labeled === undefined ? undefined : Number(labeled),
    unlabeled: unlabeled.map((path) => resolve(path)),
    val: val === undefined || val === "none" ? val : resolve(val),
    minutes,
    steps,
    epochs,
  };
}

/** An interrupted run has a summary too, beside its checkpoint. */
export function hasFinished({ summary, checkpoint }: RunFiles): boolean {
  return existsSync(summary) && !existsSync(checkpoint);
}

export function refuseUsedFolder(out: string): void {
  const files = runFiles(out);
  const taken = (Object.values(files) as string[]).find((path) => existsSync(path));
  if (!taken) return;
  const isUnfinished =
    existsSync(files.checkpoint) || (existsSync(files.settings) && !existsSync(files.summary));
  throw new InputError(
    isUnfinished
      ? `${out}: this folder holds an unfinished run. Add --resume to continue it, or choose another --out.`
      : `${join(out, basename(taken))} exists already, and training would replace it. Choose another --out.`,
  );
}

/** The settings of the run in `options.out`, if one began there. Options given again must agree. */
export async function readSettings(
  options: CheckedOptions,
  named: string[],
): Promise<RunSettings | undefined> {
  const path = runFiles(options.out).settings;
  if (!existsSync(path)) return undefined;
  let settings: RunSettings;
  try {
    settings = settingsSchema.parse(JSON.parse(await readFile(path, "utf8")));
  } catch {
    throw new InputError(
      `${path}: this file is damaged or from a newer Plumule. Upgrade, or start a new run.`,
    );
  }
  const begun: Record<string, unknown> = { ...settings.recipe, ...settings.request };
  const asked: Record<string, unknown> = { ...options, ...requestOf(options) };
  const changed = named.filter(
    (name) =>
      (name in recipeSchema.shape || name in requestSchema.shape) &&
      !isDeepStrictEqual(asked[name], []) &&
      !isDeepStrictEqual(asked[name], begun[name]),
  );
  if (changed.length > 0) {
    throw new InputError(
      `${path}: this run began with other settings for ${changed.join(", ")}. ` +
        "Resume with --out and --resume alone, or start a new run.",
    );
  }
  return settings;
}
