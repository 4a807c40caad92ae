import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { basename, relative, sep } from "node:path";
import { digestOf } from "../../files/digest.js";
import { InputError } from "../../files/errors.js";
import type { Monitored } from "../../files/progress.js";
import { readModelCard } from "../../inference/model-card.js";
import { rounded } from "../../lists/numbers.js";
import { stagingOf } from "../trial/classes.js";
import { Corrections } from "../trial/corrections.js";
import type { TrialModel } from "../trial/model.js";
import type { TrialResult } from "../trial/results.js";
import type { FollowedDish } from "../trial/time-lapse.js";
import { runTrial } from "../trial/score.js";
import type { ProjectFolder } from "./folder.js";
import type { Project } from "./project.js";
import { modelInUse } from "./runs.js";
import {
  correctionsPath,
  currentInputs,
  placesFile,
  type ScoredDish,
  SCORING_FILE,
  SCORING_FOLDER,
  scoringFile,
} from "./scoring.js";
import { readSettings } from "./settings.js";
import { regionsPath, usedDesign } from "./sheets.js";

async function keepDish(
  folder: ProjectFolder,
  { dish: { name, levels, block, looks }, region, photos, tracks, uncorrected }: FollowedDish,
): Promise<ScoredDish> {
  const seeds: Record<number, number[]> = {};
  for (const [seed, { placeAt }] of tracks) {
    seeds[seed] = looks.flatMap((_, look) => {
      const { x, y, radius } = placeAt(look);
      return [x, y, radius].map((pixels) => rounded(pixels, 1));
    });
  }
  // Named by its content, so that the last scoring stays whole until this one is.
  const places = `${digestOf([seeds])}.json`;
  const path = folder.own(SCORING_FOLDER, places);
  if (!existsSync(path)) await placesFile.write(path, { seeds });
  const names = photos.map((photo) => folder.nameOf(photo.path));
  return { name, levels, block, region, looks, photos: names, uncorrected, places };
}

/** Runs `trial` on a project with its model, sheets and corrections, and keeps what a review needs. */
export function scoreProject(project: Project, monitor: Monitored = {}): Promise<TrialResult> {
  return scoreWith(undefined, project, monitor);
}

/** `scoreProject`, optionally with a stand-in for the model in use. */
export async function scoreWith(
  standIn: TrialModel | undefined,
  project: Project,
  monitor: Monitored = {},
): Promise<TrialResult> {
  const { folder } = project;
  const model = standIn?.name ?? (await modelInUse(folder))?.path;
  if (!model) throw new InputError("There is no model yet. Train one first.");
  const corrections = correctionsPath(folder);
  await Corrections.offer(corrections);
  const inputs = await currentInputs(project);
  const card = standIn?.card ?? (await readModelCard(model));
  const { germinated: named = [], ...settings } = (await readSettings(folder)).value;
  const known = card.classes.filter((name) => named.includes(name));
  const germinated = known.length > 0 ? known : undefined;
  const regions = existsSync(regionsPath(folder)) ? regionsPath(folder) : undefined;
  const out = folder.own("results");
  const dishes: ScoredDish[] = [];
  const result = await runTrial(
    {
      ...settings,
      ...(regions && { regions, dishes: undefined }),
      ...{ photos: [...project.photos], model, out, germinated, corrections },
      design: await usedDesign(folder),
      ...monitor,
    },
    {
      subtitle: basename(folder.root),
      onDish: async (followed) => void dishes.push(await keepDish(folder, followed)),
    },
    standIn,
  );
  const { stageNames = [], stageOfClass = [] } =
    result.kind === "survey" ? {} : stagingOf(card, { ...settings, germinated, ignore: [] });
  const nameOf = (path: string): string => relative(out, path).replaceAll(sep, "/");
  await scoringFile.write(folder.own(SCORING_FOLDER, SCORING_FILE), {
    ...{ kind: result.kind, inputs, stageNames, stageOfClass: [...stageOfClass], dishes },
    warnings: result.warnings
      .filter((text) => !result.analysis.warnings.includes(text))
      .map((text) => folder.shorten(text)),
    report: nameOf(result.report),
    files: result.files.map(nameOf),
  });
  const current = new Set(dishes.map(({ places }) => places));
  for (const name of await readdir(folder.own(SCORING_FOLDER))) {
    if (/^[0-9a-f]{16}\.json$/.test(name) && !current.has(name))
      await rm(folder.own(SCORING_FOLDER, name));
  }
  return result;
}
