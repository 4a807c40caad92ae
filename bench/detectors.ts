// Trains detectors at their defaults on all of pollen's labels and scores each; then times them all.
// Usage: tsx bench/detectors.ts [NAME:MINUTES ... | speed]; by default, every case and then speed.
// A case that bench/results/detectors.json already holds is skipped, so a sweep resumes.
import { existsSync } from "node:fs";
import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { readDataset } from "../src/datasets/read.js";
import type { DetectorName } from "../src/detectors/names.js";
import { type DetectorInfo, evaluate, info, train } from "../src/index.js";
import { benchPath, dataFolder, machine, readResults, saveResults } from "./harness.js";

// prettier-ignore
const CASES = [
  "sprout:2", "yolov8n:2", "yolov5n:3", "yolo11n:2", "yolo12n:4", "yolov9c:20",
  "fcos-r18:2", "faster-rcnn-r18:2", "rtdetr-r18:13", "rtdetr-soilcuc:20", "deformable-detr:16",
];
const data = join(dataFolder, "pollen");
const runOf = (name: string): string => benchPath(`../runs/bench-detectors/${name}`);

async function record(name: string, figures: object): Promise<void> {
  console.log(name, JSON.stringify(figures));
  const results = await readResults<object>("detectors");
  await saveResults("detectors", { ...results, [name]: { ...results[name], ...figures, machine } });
}

async function trainAndScore(detector: DetectorName, minutes: number): Promise<object> {
  const out = runOf(detector);
  await rm(out, { recursive: true, force: true });
  const { model, steps, recipe } = await train({
    ...{ data: [data], out, detector, minutes },
    ...{ method: "supervised", val: "none" },
  });
  const { map50, map } = await evaluate({ model, data });
  const { parameters, gflops } = (await info({ subject: model })) as DetectorInfo;
  const megabytes = (await stat(model)).size / 1e6;
  const { size, weights } = recipe;
  return { minutes, steps, size, weights, map50, map, parameters, gflops, megabytes };
}

/** Over about five seconds from the first photos' results, so that loading does not count. */
async function photosPerSecond(model: string, photos: number): Promise<number> {
  const marks: { fraction: number; ms: number }[] = [];
  const enough = new AbortController();
  await evaluate({
    model,
    data,
    signal: enough.signal,
    onProgress: (event) => {
      if (event.kind !== "progress") return;
      marks.push({ fraction: event.fraction, ms: performance.now() });
      if (performance.now() - marks[0]!.ms > 5000) enough.abort();
    },
  }).catch((error: unknown) => {
    if (!enough.signal.aborted) throw error;
  });
  const [first, last] = [marks[0]!, marks.at(-1)!];
  return (1000 * photos * (last.fraction - first.fraction)) / (last.ms - first.ms);
}

async function timeAll(): Promise<void> {
  const photos = (await readDataset(data)).val.length;
  for (const name of CASES.map((each) => each.split(":")[0]!)) {
    const model = join(runOf(name), "model.safetensors");
    if (!existsSync(model)) continue;
    await record(name, { photosPerSecond: await photosPerSecond(model, photos) });
  }
}

for (const each of process.argv.length > 2 ? process.argv.slice(2) : [...CASES, "speed"]) {
  const [name, minutes] = each.split(":") as [DetectorName, string];
  if (each === "speed") await timeAll();
  else if (!(name in (await readResults("detectors"))))
    await record(name, await trainAndScore(name, Number(minutes)));
}
