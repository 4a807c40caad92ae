// A project's models, each in a numbered folder that `train` would have written.
import { existsSync } from "node:fs";
import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { z } from "zod";
import { writeAtomic } from "../../files/atomic.js";
import { InputError } from "../../files/errors.js";
import { StoredJson } from "../../files/stored.js";
import { type ModelCard, readModelCard } from "../../inference/model-card.js";
import type { ProjectFolder } from "./folder.js";

const MODELS = "models";
const MODEL_FILE = "model.safetensors";
const choiceFile = new StoredJson(1, z.object({ run: z.int() }), "Delete it.");

export interface ProjectModel {
  run: number;
  path: string;
  /** Changes when the run is resumed. */
  fingerprint: string;
}

export function runPath(folder: ProjectFolder, run: number, ...parts: string[]): string {
  return folder.own(MODELS, String(run), ...parts);
}

/** Newest first. */
async function numberedFolders(folder: ProjectFolder): Promise<number[]> {
  const names = existsSync(folder.own(MODELS)) ? await readdir(folder.own(MODELS)) : [];
  return names
    .filter((name) => /^[1-9]\d{0,8}$/.test(name))
    .map(Number)
    .sort((a, b) => b - a);
}

export function hasModel(folder: ProjectFolder, run: number): boolean {
  return existsSync(runPath(folder, run, MODEL_FILE));
}

/** The runs that have a model or can be resumed, newest first. */
export async function listRuns(folder: ProjectFolder): Promise<number[]> {
  return (await numberedFolders(folder)).filter(
    (run) => hasModel(folder, run) || existsSync(runPath(folder, run, "run.json")),
  );
}

export async function newRun(folder: ProjectFolder): Promise<number> {
  await folder.prepare();
  const run = ((await numberedFolders(folder))[0] ?? 0) + 1;
  await mkdir(runPath(folder, run), { recursive: true });
  return run;
}

export async function useModel(folder: ProjectFolder, run: number): Promise<void> {
  if (!hasModel(folder, run)) throw new InputError(`There is no model ${run}.`);
  await choiceFile.write(folder.own(MODELS, "in-use.json"), { run });
}

/** The one that was chosen or finished last, or else any. */
export async function modelInUse(folder: ProjectFolder): Promise<ProjectModel | undefined> {
  const chosen = (await choiceFile.read(folder.own(MODELS, "in-use.json")))?.run ?? [];
  const run = [chosen, await numberedFolders(folder)].flat().find((id) => hasModel(folder, id));
  if (run === undefined) return undefined;
  const path = runPath(folder, run, MODEL_FILE);
  return { run, path, fingerprint: `${run}:${(await stat(path)).mtimeMs}` };
}

export function cardOfRun(folder: ProjectFolder, run: number): Promise<ModelCard> {
  return readModelCard(runPath(folder, run, MODEL_FILE));
}

/** Takes in a model that was trained elsewhere, and uses it. */
export async function addModel(
  folder: ProjectFolder,
  name: string,
  content: Uint8Array,
): Promise<void> {
  const run = await newRun(folder);
  const path = runPath(folder, run, MODEL_FILE);
  await writeAtomic(path, content);
  await readModelCard(path).catch(async (error: Error) => {
    await rm(runPath(folder, run), { recursive: true });
    throw new InputError(error.message.replace(path, () => name));
  });
  await useModel(folder, run);
}
