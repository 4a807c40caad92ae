import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { isLabeled, type Photo } from "../../datasets/dataset.js";
import { requireSound } from "../../datasets/read.js";
import { holdOut } from "../../datasets/split.js";
import { countedDetections } from "../../evaluation/counted.js";
import { chooseThresholds } from "../../evaluation/thresholds.js";
import type { Monitored } from "../../files/progress.js";
import { readSettingsFile } from "../../files/settings-file.js";
import { groupsOf } from "../../lists/group.js";
import { originalOf } from "../../photos/series.js";
import type { Exam } from "../../training/examiner.js";
import { type RecipeInput, recipeSchema } from "../../training/recipe.js";
import { warnOfProblems } from "../labeled-photos.js";
import { parseOptions } from "../options.js";
import { assignPhotos, type GatheredData } from "../train/gather.js";
import type { TrainResult } from "../train/results.js";
import { trainOn } from "../train/train.js";
import { resolveWeights } from "../train/weights.js";
import type { ProjectFolder } from "./folder.js";
import type { Project } from "./project.js";
import {
  type Course,
  COURSE_FILE,
  courseFile,
  curvesOf,
  PHOTOS_FILE,
  photosFile,
} from "./run-record.js";
import { runPath, useModel } from "./runs.js";
import { LEAST_TO_CHECK } from "./targets.js";

const RECIPE_FILE = "training.yaml";
const SAMPLES = 4;
const SAME_DISHES =
  "The photos that it is checked on may show dishes that it also learns from, so its error on other dishes may be larger. Label photos of more dishes for a stricter check.";

export interface ProjectTrainOptions extends Monitored {
  /** From `newRun`, or a run to resume, which keeps its own photos and budget. */
  run: number;
  minutes?: number;
  /** Hears the curves and sample detections as they change. */
  onCourse?: (course: Course) => void;
}

type Assigned = Omit<GatheredData, "hiddenLabels">;

/** Unlike `train`, spares photos for a check from a handful on: whole dishes, or else single photos. */
async function assign(
  project: Project,
  seed: number,
  warn: (text: string) => void,
): Promise<Assigned> {
  const dataset = await project.dataset();
  requireSound(dataset);
  warnOfProblems(dataset.problems, warn);
  const sources = { dataset, further: { photos: [], heldOut: [] } };
  const data = await assignPhotos(sources, { data: [project.folder.root] }, seed, warn);
  if (data.source !== "none") return data;
  const pool = [...data.labeled, ...data.unlabeled];
  let held = holdOut(pool, seed, { leastLabeled: LEAST_TO_CHECK });
  if (held.val.length === 0) {
    const group = (paths: string[]): string[][] => groupsOf(paths, originalOf);
    held = holdOut(pool, seed, { leastLabeled: LEAST_TO_CHECK, group });
    if (held.val.length === 0) return data;
    warn(SAME_DISHES);
  }
  return {
    classes: data.classes,
    labeled: held.train.filter(isLabeled),
    unlabeled: held.train.filter((photo) => !isLabeled(photo)),
    validation: held.val,
    source: "held-out",
  };
}

function withPaths(data: Assigned, pathOf: (path: string) => string): Assigned {
  const moved = <P extends Photo>(photos: P[]): P[] =>
    photos.map((photo) => ({ ...photo, path: pathOf(photo.path) }));
  const { classes, source, labeled, unlabeled, validation } = data;
  return {
    classes,
    source,
    labeled: moved(labeled),
    unlabeled: moved(unlabeled),
    validation: moved(validation),
  };
}

/** The settings that `train --config` takes, where the user has written any. */
async function readRecipe(folder: ProjectFolder): Promise<RecipeInput> {
  const path = folder.own(RECIPE_FILE);
  if (!existsSync(path)) return {};
  const recipe = (await readSettingsFile(path)) as RecipeInput;
  parseOptions(recipeSchema, recipe, path);
  for (const key of ["weights", "distillWeights"] as const) {
    const weights = recipe[key] && resolveWeights(recipe[key], folder.own());
    if (weights) recipe[key] = isAbsolute(weights) ? folder.confined(weights) : weights;
  }
  return recipe;
}

function samplesOf(
  folder: ProjectFolder,
  { photos }: Exam,
  classes: number,
  unseen: boolean,
): Course["samples"] {
  const thresholds = chooseThresholds(photos, classes, { unseen });
  return photos.slice(0, SAMPLES).map(({ photo: { path, width, height }, detections, truth }) => ({
    ...{ path: folder.nameOf(path), width, height },
    boxes: countedDetections(detections, { thresholds }),
    labeled: truth.length,
  }));
}

/** Trains on a project's finished labels and its other photos. A model that finishes is put to use. */
export async function trainProject(
  project: Project,
  { run, minutes, onCourse, ...monitor }: ProjectTrainOptions,
): Promise<TrainResult> {
  const { folder } = project;
  const record = runPath(folder, run, PHOTOS_FILE);
  const coursePath = runPath(folder, run, COURSE_FILE);
  const blank = { loss: [], map50: [], samples: [], unseen: false };
  const course: Course = (await courseFile.read(coursePath)) ?? blank;
  let classes = 0;
  const gather: Parameters<typeof trainOn>[0] = async (_, seed, warn) => {
    if (!existsSync(record)) {
      const warnings: string[] = [];
      const data = await assign(project, seed, (text) => warnings.push(text));
      await photosFile.write(record, {
        ...withPaths(data, (path) => folder.nameOf(path)),
        warnings,
      });
    }
    const { warnings, ...data } = (await photosFile.read(record))!;
    warnings.forEach((text) => warn(text));
    classes = data.classes.length;
    course.unseen = data.validation.length > 0;
    const placed = withPaths(data, (name) => folder.confined(join(folder.root, name)));
    return { ...placed, hiddenLabels: new Map() };
  };
  const resume = existsSync(runPath(folder, run, "run.json"));
  const result = await trainOn(gather, {
    ...(resume ? { resume } : { ...(await readRecipe(folder)), data: [folder.root], minutes }),
    out: runPath(folder, run),
    ...monitor,
    watch(history, exam) {
      Object.assign(course, curvesOf(history));
      if (exam) course.samples = samplesOf(folder, exam, classes, course.unseen);
      onCourse?.(course);
    },
  });
  await courseFile.write(coursePath, course);
  if (result.status === "finished") await useModel(folder, run);
  return result;
}
