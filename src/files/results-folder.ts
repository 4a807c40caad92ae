import { createHash } from "node:crypto";
import { readFile, realpath, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { writeAtomic, writeJson } from "./atomic.js";

export interface ResultFile {
  /** Relative to the folder, with forward slashes. */
  name: string;
  content: string | Uint8Array;
}

export interface WrittenResults {
  /** In the order of the files given. */
  paths: string[];
  /** One sentence for each result that had to take another name. */
  notes: string[];
}

/** Lists the files that Plumule wrote in a folder. Any other file there is the user's. */
const LEDGER = ".plumule-results.json";
const entrySchema = z.object({
  name: z.string().regex(/^(figures\/)?[^/\\.][^/\\]*$/),
  command: z.string(),
  sha256: z.string(),
});
type Entry = z.infer<typeof entrySchema>;

function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

async function readLedger(folder: string): Promise<Entry[]> {
  return readFile(join(folder, LEDGER), "utf8")
    .then((text) => z.array(entrySchema).parse(JSON.parse(text)))
    .catch(() => []);
}

async function realPathIfAny(path: string): Promise<string | undefined> {
  return realpath(path).catch(() => undefined);
}

/**
 * Replaces the results of `command` in `folder`, whose lock the caller holds. Any other file with a
 * result's name is kept, and the result goes beside it as `counts.plumule.csv`: one of the `inputs`,
 * another command's result, or a file that the user made or edited. Results that this run no longer
 * gives are removed.
 */
export async function replaceResults(
  folder: string,
  command: string,
  files: readonly ResultFile[],
  inputs: readonly string[],
): Promise<WrittenResults> {
  const inputPaths = new Set(await Promise.all(inputs.map(realPathIfAny)));
  const ledger = new Map<string, Entry>();
  const replaceable = new Set<string>();
  for (const entry of await readLedger(folder)) {
    const path = await realPathIfAny(join(folder, entry.name));
    if (!path || sha256(await readFile(path)) !== entry.sha256) continue;
    ledger.set(entry.name, entry);
    if (entry.command === command && !inputPaths.has(path)) replaceable.add(entry.name);
  }
  const earlier = [...ledger.values()];
  const leftOver = new Set(replaceable);

  const paths: string[] = [];
  const notes: string[] = [];
  for (const file of files) {
    let name = file.name;
    for (
      let tries = 1;
      !replaceable.has(name) && (await realPathIfAny(join(folder, name)));
      tries++
    ) {
      name = file.name.replace(/\.\w+$/, `.plumule${tries > 1 ? `-${tries}` : ""}$&`);
    }
    if (name !== file.name) {
      notes.push(`${join(folder, file.name)} was kept as it is; the new result is ${name}.`);
    }
    ledger.set(name, { name, command, sha256: sha256(file.content) });
    leftOver.delete(name);
    paths.push(join(folder, name));
  }

  // A run that is cut short leaves old and new files, and must know both the next time.
  await writeJson(join(folder, LEDGER), [...earlier, ...ledger.values()]);
  for (const [at, { content }] of files.entries()) await writeAtomic(paths[at]!, content);
  for (const name of leftOver) {
    await rm(join(folder, name));
    ledger.delete(name);
  }
  await writeJson(join(folder, LEDGER), [...ledger.values()]);
  return { paths, notes };
}
