// What a project keeps beside a run, and what it tells of one.
import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { z } from "zod";
import { StoredJson } from "../../files/stored.js";
import { sum } from "../../lists/numbers.js";
import { checkedFinding } from "../../report/evaluation.js";
import type { History } from "../../training/history.js";
import type { TrainingSummary } from "../../training/summary.js";
import type { ProjectFolder } from "./folder.js";
import { boxShape } from "./labels.js";
import { cardOfRun, hasModel, runPath } from "./runs.js";

const boxes = z.array(z.object({ ...boxShape, classId: z.int(), crowd: z.boolean().optional() }));
const photo = z.object({ path: z.string(), width: z.number(), height: z.number() });
const REMEDY = "Train a new model.";

/** The run's photos and labels as they were at its start, so that it resumes after more labelling. */
export const PHOTOS_FILE = "photos.json";
export const photosFile = new StoredJson(
  1,
  z.object({
    classes: z.array(z.string()),
    labeled: z.array(photo.extend({ boxes })),
    unlabeled: z.array(photo),
    validation: z.array(photo.extend({ boxes })),
    source: z.enum(["given", "split", "held-out", "none"]),
    warnings: z.array(z.string()),
  }),
  REMEDY,
);

const curve = z.array(z.object({ minutes: z.number(), value: z.number() }));
const courseSchema = z.object({
  loss: curve,
  map50: curve,
  /** Whether `map50` and the samples are of photos that the model does not learn from. */
  unseen: z.boolean(),
  /** The objects that the model counts on a few photos, and how many were labelled there. */
  samples: z.array(photo.extend({ boxes, labeled: z.int() })),
});
export type Course = z.output<typeof courseSchema>;
export const COURSE_FILE = "course.json";
export const courseFile = new StoredJson(1, courseSchema, REMEDY);

export function curvesOf({ stretches, exams }: History): Pick<Course, "loss" | "map50"> {
  return {
    loss: stretches.map(({ seconds, losses }) => ({
      minutes: seconds / 60,
      value: sum(Object.values(losses)),
    })),
    map50: exams.map(({ seconds, map50 }) => ({ minutes: seconds / 60, value: map50 })),
  };
}

export interface RunAccount {
  run: number;
  /** In milliseconds since 1970. */
  changedAt: number;
  status: TrainingSummary["status"] | "imported";
  hasModel: boolean;
  /** How far off its counts are on photos that it did not learn from. Empty where it is unchecked. */
  finding: string[];
  /** Photos that it was checked on, and the objects and points of germination by which it is off in one. */
  check?: { photos: number; error: number | null; germinationError?: number | null };
  /** The classes of which it counts under half, or over twice, what is labelled on those photos. */
  miscounted: { name: string; counted: number; truth: number }[];
  training?: Pick<TrainingSummary, "seconds" | "photos" | "warnings">;
  course?: Course;
}

export async function describeRun(folder: ProjectFolder, run: number): Promise<RunAccount> {
  const path = (name: string): string => runPath(folder, run, name);
  const { check } = hasModel(folder, run) ? await cardOfRun(folder, run) : {};
  const summary = existsSync(path("summary.json"))
    ? (JSON.parse(await readFile(path("summary.json"), "utf8")) as TrainingSummary)
    : undefined;
  return {
    run,
    changedAt: (await stat(runPath(folder, run))).mtimeMs,
    status: summary?.status ?? (existsSync(path("run.json")) ? "interrupted" : "imported"),
    hasModel: hasModel(folder, run),
    finding: check ? checkedFinding(check.photos, check.evaluation) : [],
    check: check && {
      photos: check.photos,
      error: check.evaluation.countError.meanAbsoluteError,
      germinationError: check.evaluation.countError.germination?.meanAbsoluteError,
    },
    miscounted: (check?.evaluation.countError.perClass ?? [])
      .filter(
        ({ counted, truth }) => Math.abs(counted - truth) > Math.max(1, counted / 2, truth / 2),
      )
      .map(({ name, counted, truth }) => ({ name, counted, truth })),
    training: summary && {
      seconds: summary.seconds,
      photos: summary.photos,
      warnings: summary.warnings.map((text) => folder.shorten(text)),
    },
    course: await courseFile.read(path(COURSE_FILE)),
  };
}
