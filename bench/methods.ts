// Trains each case with `--val none`, and scores it on the set's validation photos.
// Usage: tsx bench/methods.ts SET-PERCENT/METHOD/DETECTOR/SEED/BUDGET/DEVICE ...
//   pollen-1/{supervised,soft-teacher,default}/yolov8n/{0,1,2}/5min/cpu
//   pollen-10/kd-ssgd,fusion=false/faster-rcnn-r50,distill=faster-rcnn-r18,size=320/0/800steps/cuda
// Settings after the method are its own, and those after the detector are any others of `train`.
// A case that bench/results/methods.json holds, or that another process is running, is skipped.
import { createHash } from "node:crypto";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "yaml";
import { messageOf } from "../src/files/errors.js";
import { withFolderLock } from "../src/files/lock.js";
import { evaluate, train, type TrainOptions } from "../src/index.js";
import { orderStatistic } from "../src/lists/numbers.js";
import { DEFAULT_METHOD } from "../src/methods/config.js";
import type { Stretch } from "../src/training/history.js";
import { addResults, inScratchFolder, labeledSet, machine, readResults } from "./harness.js";

const CASE = /^([^/]+)\/([^/]+)\/([^/]+)\/(\d+)\/([\d.]+)(min|steps)\/([^/]+)$/;
/** From this share of a run on, every method's burn-in is over. */
const TEACHING_FROM = 0.6;

type Case = Omit<TrainOptions, "out"> & { data: [string] };

/** `name,key=value,...` */
function withSettings(text: string): [string, Record<string, unknown>] {
  const [name, ...pairs] = text.split(",");
  return [name!, parse(`{${pairs.join(", ").replaceAll("=", ": ")}}`) as Record<string, unknown>];
}

function parseCase(name: string): Case {
  const [, set, method, network, seed, length, unit, device] = CASE.exec(name) ?? [];
  if (!device) throw new Error(`${name}: name a case as the head of bench/methods.ts shows.`);
  const [[kind, switches], [detector, settings]] = [withSettings(method!), withSettings(network!)];
  const { data, labeled } = labeledSet(set!);
  return {
    ...{ data: [data], labeled, val: "none", detector, seed: Number(seed), device, ...settings },
    method: { ...(kind === "default" ? DEFAULT_METHOD : { kind }), ...switches },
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

async function measure(options: Case, out: string): Promise<object> {
  const run = await train({ ...options, out });
  const scoresOf = async (model: string): Promise<object> => {
    const { map50, map } = await evaluate({ model, data: options.data[0], device: options.device });
    return { map50, map };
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
    const result = await inScratchFolder((out) => measure(options, out));
    console.log(name, JSON.stringify(result));
    await addResults("methods", { [name]: result });
  } catch (error) {
    console.error(name, "failed:", error);
    process.exitCode = 1;
  }
}

for (const [name, options] of process.argv
  .slice(2)
  .map((name) => [name, parseCase(name)] as const)) {
  const claim = join(tmpdir(), `plumule-case-${createHash("sha256").update(name).digest("hex")}`);
  await withFolderLock(claim, () => runUnlessDone(name, options), { waitSeconds: 0 }).then(
    () => rm(claim, { recursive: true, force: true }),
    (error: unknown) => console.error(name, "skipped:", messageOf(error)),
  );
}
