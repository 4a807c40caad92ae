import { readFile } from "node:fs/promises";
import { zipSync } from "fflate";
import { InputError } from "../files/errors.js";
import type { ProjectFolder } from "../workflows/project/folder.js";
import { correctionsPath, readScoring } from "../workflows/project/scoring.js";

async function resultNames(folder: ProjectFolder): Promise<string[]> {
  return (await readScoring(folder))?.files ?? [];
}

/** One of the files that the last scoring wrote, and no other. */
export async function resultFile(folder: ProjectFolder, name: string): Promise<Buffer> {
  if ((await resultNames(folder)).includes(name)) return readFile(folder.own("results", name));
  throw new InputError(`${name}: there is no such result.`);
}

/** The report, its tables and figures, and the corrections that went into them. */
export async function zippedResults(folder: ProjectFolder): Promise<Uint8Array> {
  const files: Record<string, Uint8Array> = {};
  for (const name of await resultNames(folder))
    files[name] = await readFile(folder.own("results", name));
  return zipSync({ "corrections.csv": await readFile(correctionsPath(folder)), ...files });
}
