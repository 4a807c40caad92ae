// Trains each case with `--val none`, and scores it on the set's validation photos.
// Usage: tsx bench/methods.ts [--keep DIR] SET/METHOD/DETECTOR/SEED/BUDGET/DEVICE ...
//   pollen-1/{supervised,soft-teacher}/yolov8n/{0,1,2}/5min/cpu
//   pollen-10/kd-ssgd,fusion=false/faster-rcnn-r50,distill=faster-rcnn-r18,size=320/0/800steps/cuda
// bench/sets.ts names the sets. Settings after the method are its own, and those after the detector
// are any others of `train`. A case that bench/results/methods.json holds, or that another process
// is running, is skipped. `--keep` leaves each run there, with its report of the pseudo-labels.
import { createHash } from "node:crypto";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { parse } from "yaml";
import { messageOf } from "../src/files/errors.js";
import { withFolderLock } from "../src/files/lock.js";
import { evaluate, train, type TrainOptions } from "../src/index.js";
import { orderStatistic, sum } from "../src/lists/numbers.js";
import type { Stretch } from "../src/training/history.js";
import { addResults, inScratchFolder, machine, readResults } from "./harness.js";
import { benchSet } from "./sets.js";

const CASE = /^([^/]+)\/([^/]+)\/([^/]+)\/(\d+)\/([\d.]+)(min|steps)\/([^/]+)$/;
/** From this share of a run on, every method's burn-in is over. */
const TEACHING_FROM = 0.6;

type Case = Omit<TrainOptions, "out"> & { set: string };

const { positionals, values: flags } = parseArgs({
  allowPositionals: true,
  options: { keep: { type: "string" } },
});

/** `name,key=value,...` */
function withSettings(text: string): [string, Record<string, unknown>] {
  const [name, ...pairs] = text.split(",");
  return [name!, parse(`{${pairs.join(", ").replaceAll("=", ": ")}}`) as Record<string, unknown>];
}

function parseCase(name: string): Case {
  const [, set, method, network, seed, length, unit, device] = CASE.exec(name) ?? [];
  if (!device) throw new Error(`${name}: name a case as the head of bench/methods.ts shows.`);
  const [[kind, switches], [detector, settings]] = [withSettings(method!), withSettings(network!)];
  return {
    ...{ set, val: "none", detector, seed: Number(seed), device, ...settings },
    method: { kind, ...switches },
    [unit === "min" ? "minutes" : "steps"]: Number(length),
  } as Case;
}

/** The median leaves out the stretches with an exam or a checkpoint. */
function teachingPace(stretches: Stretch[]): number {
  return orderStatistic(
    stretches.flatMap(({ seconds, step, progress }, at) => {
      const before = stretches[at - 1];
      return before && progress > TEACHING_FROM
        ? [(seconds - before.seconds) / (step - before.step)]
        : [];
    }),
    0.5,
  );
}

async function measure({ set, ...options }: Case, folder: string): Promise<object> {
  const { data, scored, ...others } = await benchSet(set, folder);
  const run = await train({ ...options, ...others, data: [data], out: join(folder, "run") });
  const scoresOf = async (model: string): Promise<object> => {
    const evaluation = await evaluate({ model, data: scored, device: options.device });
    const { map50, map, confusion, countError } = evaluation;
    const wrongCalls = sum(confusion.matrix.flatMap((row, at) => row.toSpliced(at, 1)));
    const { truth, counted, germination } = countError;
    return { map50, map, wrongCalls, truth, counted, germinationError: germination?.error };
  };
  const { status, steps, seconds, keptStep, distilled, precision } = run;
  return {
    ...(await scoresOf(run.model)),
    ...{ status, steps, keptStep, seconds, secondsPerStep: seconds / steps },
    secondsPerTeachingStep: teachingPace(run.history.stretches),
    pseudoLabels: run.pseudoLabels,
    distilled: distilled && {
      ...(await scoresOf(distilled.model)),
      parameters: distilled.parameters,
    },
    ...{ batch: run.recipe.batch, precision, machine },
  };
}

async function runUnlessDone(name: string, options: Case): Promise<void> {
  if (name in (await readResults("methods"))) return;
  try {
    const result = await (flags.keep
      ? measure(options, join(flags.keep, name))
      : inScratchFolder((folder) => measure(options, folder)));
    console.log(name, JSON.stringify(result));
    await addResults("methods", { [name]: result });
  } catch (error) {
    console.error(name, "failed:", error);
    process.exitCode = 1;
  }
}

for (const [name, options] of positionals.map((name) => [name, parseCase(name)] as const)) {
  const claim = join(tmpdir(), `plumule-case-${createHash("sha256").update(name).digest("hex")}`);
  await withFolderLock(claim, () => runUnlessDone(name, options), { waitSeconds: 0 }).then(
    () => rm(claim, { recursive: true, force: true }),
    (error: unknown) => console.error(name, "skipped:", messageOf(error)),
  );
}
