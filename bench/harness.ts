import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtempDisposable, readFile } from "node:fs/promises";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { writeJson } from "../src/files/atomic.js";
import { withFolderLock } from "../src/files/lock.js";

export function benchPath(path: string): string {
  return join(import.meta.dirname, path);
}

/** The folder that holds the public data sets, as docs/benchmarks.md lists them. */
export const dataFolder = process.env.PLUMULE_DATA ?? benchPath("../../shared/data");

export const machine = { cpu: cpus()[0]?.model, cores: availableParallelism() };

/** Runs a script of bench/peers/ on JSON, and returns the JSON on the last line that it prints. */
export function askPeer<Answer>(script: string, question: object, variables: object = {}): Answer {
  const python = join(process.env.PLUMULE_PEERS ?? benchPath(".peers"), "bin/python");
  if (!existsSync(python)) throw new Error(`${python} is missing. Run bench/install-peers.sh.`);
  const printed = execFileSync(python, [benchPath(`peers/${script}`)], {
    input: JSON.stringify({ ...question, threads: machine.cores }),
    encoding: "utf8",
    maxBuffer: 1e9,
    stdio: "pipe",
    // Ultralytics would otherwise take one thread, look for updates and send analytics.
    env: {
      ...process.env,
      OMP_NUM_THREADS: String(machine.cores),
      YOLO_OFFLINE: "true",
      ...variables,
    },
  });
  return JSON.parse(printed.trim().split("\n").at(-1)!) as Answer;
}

export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  await using folder = await mkdtempDisposable(join(tmpdir(), "plumule-bench-"));
  return await work(folder.path);
}

export async function readResults<T>(name: string): Promise<Record<string, T>> {
  const path = benchPath(`results/${name}.json`);
  return existsSync(path) ? (JSON.parse(await readFile(path, "utf8")) as Record<string, T>) : {};
}

export async function saveResults(name: string, results: object): Promise<void> {
  await writeJson(benchPath(`results/${name}.json`), results);
}

/** Adds entries to a file of results that other processes may be adding to. */
export function addResults(name: string, entries: object): Promise<void> {
  return withFolderLock(benchPath("results"), async () =>
    saveResults(name, { ...(await readResults(name)), ...entries }),
  );
}
