// What a project keeps of its last scoring, so that seeds are reviewed without tracking them again.
import { z } from "zod";
import { digestOf } from "../../files/digest.js";
import { StoredJson } from "../../files/stored.js";
import type { TrialDish } from "../trial/results.js";
import type { UncorrectedSeeds } from "../trial/time-lapse.js";
import type { ProjectFolder } from "./folder.js";
import { boxShape } from "./labels.js";
import type { Project } from "./project.js";
import { revisionOf } from "./revisions.js";
import { modelInUse } from "./runs.js";
import { readSettings } from "./settings.js";
import { designPath, regionsPath } from "./sheets.js";

const REMEDY = "Delete it, and score the photos again.";
const isObject = (value: unknown): boolean => value instanceof Object;

export const SCORING_FOLDER = "review";
export const SCORING_FILE = "scoring.json";

const dishSchema = z.object({
  name: z.string(),
  levels: z.custom<TrialDish["levels"]>(isObject),
  block: z.string().optional(),
  region: z.object(boxShape).optional(),
  /** The hours of its usable photos, and their names. */
  looks: z.array(z.number()),
  photos: z.array(z.string()),
  uncorrected: z.custom<UncorrectedSeeds>(isObject),
  /** The name of the file of its seeds' places. */
  places: z.string().regex(/^\w+\.json$/),
});
export type ScoredDish = z.output<typeof dishSchema>;

const scoringSchema = z.object({
  kind: z.enum(["time-lapse", "one-look", "survey"]),
  /** Fingerprints of what it was made from. */
  inputs: z.object({ basis: z.string(), model: z.string(), corrections: z.string() }),
  stageNames: z.array(z.string()),
  /** By the model's class: 0 before germination, then the stages. */
  stageOfClass: z.array(z.int().nullish()),
  /** Empty unless it is a time-lapse. */
  dishes: z.array(dishSchema),
  /** About the photos and seeds. Those about the statistics change with each correction. */
  warnings: z.array(z.string()),
  /** Relative to the folder of results. */
  report: z.string(),
  files: z.array(z.string()),
});
export type Scoring = z.output<typeof scoringSchema>;
export const scoringFile = new StoredJson(1, scoringSchema, REMEDY);

/** By seed number: x, y and radius in each usable photo, one after another. */
export const placesFile = new StoredJson(
  1,
  z.object({ seeds: z.custom<Record<number, number[]>>(isObject) }),
  REMEDY,
);

export function correctionsPath(folder: ProjectFolder): string {
  return folder.own("corrections.csv");
}

export function readScoring(folder: ProjectFolder): Promise<Scoring | undefined> {
  return scoringFile.read(folder.own(SCORING_FOLDER, SCORING_FILE));
}

/** Fingerprints of what a scoring would now be made from. */
export async function currentInputs({ folder, fingerprint }: Project): Promise<Scoring["inputs"]> {
  const sheets = await revisionOf(designPath(folder), regionsPath(folder));
  return {
    basis: digestOf([fingerprint, sheets, (await readSettings(folder)).revision]),
    model: (await modelInUse(folder))?.fingerprint ?? "",
    corrections: await revisionOf(correctionsPath(folder)),
  };
}
