// Trains YOLOv8n from random weights on a public set, with `--val none`, and scores its validation photos.
// Usage: tsx bench/accuracy.ts [SET-PERCENT/TRAINER/SEED ...]; by default, every case below.
// A case that bench/results/accuracy.json already holds is skipped, so a sweep resumes.
import { join } from "node:path";
import { isLabeled } from "../src/datasets/dataset.js";
import { keepLabels } from "../src/datasets/keep-labels.js";
import { planWrite } from "../src/datasets/own-files.js";
import { readDataset } from "../src/datasets/read.js";
import { datasetFiles } from "../src/datasets/write.js";
import { evaluateDetections } from "../src/evaluation/evaluate.js";
import { evaluate, train } from "../src/index.js";
import type { Detection } from "../src/boxes/box.js";
import type { MethodName } from "../src/methods/names.js";
import { addResults, askPeer, inScratchFolder, machine, readResults } from "./harness.js";
import { benchSet } from "./sets.js";

const MINUTES = 5;
const seeded = (name: string): string[] => [0, 1, 2].map((seed) => `${name}/${seed}`);
const CASES = [
  ...["pollen-10/default", "pollen-1/supervised", "pollen-1/weed-teacher"].flatMap(seeded),
  "soy-10/default/0",
  "soy-10/ultralytics/0",
];

interface Case {
  data: string;
  labeled: string;
  trainer: string;
  seed: number;
  out: string;
}

async function runPlumule({ trainer, data, ...options }: Case): Promise<object> {
  const method = trainer === "default" ? undefined : (trainer as MethodName);
  const residentMb: number[] = [];
  const sampler = setInterval(
    () => residentMb.push(Math.round(process.memoryUsage.rss() / 2 ** 20)),
    MINUTES * 6000,
  );
  const { model, steps, seconds, recipe } = await train({
    ...options,
    data: [data],
    detector: "yolov8n",
    method,
    val: "none",
    minutes: MINUTES,
  });
  clearInterval(sampler);
  const { map50, map, countError } = await evaluate({ model, data });
  const { truth, counted, germination } = countError;
  return {
    map50,
    map,
    truth,
    counted,
    germinationError: germination?.error,
    method: recipe.method.kind,
    steps,
    seconds,
    residentMb,
  };
}

/** At the photos' own size, with a step after each batch of 8: its default of 64 leaves few steps. */
async function runUltralytics({ data, labeled, seed, out }: Case): Promise<object> {
  const dataset = await readDataset(data);
  const { classes } = dataset;
  const kept = (await keepLabels(dataset.train, labeled, seed)).filter(isLabeled);
  // It needs a validation split, and is given two of its training photos.
  const files = datasetFiles("yolo", { ...dataset, train: kept, val: kept.slice(0, 2), test: [] });
  await (await planWrite(out, "data", files)).write();
  const photos = dataset.val.filter(isLabeled);
  const { found, ...cost } = askPeer<{ found: Detection[][]; seconds: number; epochs: number }>(
    "yolo_train.py",
    {
      ...{ data: join(out, "data.yaml"), out, seed, minutes: MINUTES, batch: 8 },
      ...{
        size: Math.max(kept[0]!.width, kept[0]!.height),
        photos: photos.map(({ path }) => path),
      },
    },
  );
  const scored = photos.map(({ boxes }, at) => ({ truth: boxes, detections: found[at]! }));
  const { map50, map } = evaluateDetections(scored, {
    classes,
    thresholds: classes.map(() => 0.25),
  });
  return { map50, map, ...cost };
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : CASES) {
  if (name in (await readResults("accuracy"))) continue;
  const [, set, trainer, seed] = /^(\w+-\d+)\/([\w-]+)\/(\d+)$/.exec(name) ?? [];
  if (!set || !trainer) throw new Error(`${name}: name a case as SET-PERCENT/TRAINER/SEED.`);
  const run = trainer === "ultralytics" ? runUltralytics : runPlumule;
  const result = await inScratchFolder(async (out) => {
    const { data, labeled } = await benchSet(set, out);
    return run({ data, labeled: labeled!, trainer, seed: Number(seed), out });
  });
  console.log(name, JSON.stringify(result));
  await addResults("accuracy", { machine, [name]: result });
}
