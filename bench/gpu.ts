// Training throughput and inference latency on a GPU, beside Ultralytics on the same card.
// Usage: tsx bench/gpu.ts [DETECTOR ...]. Both train on simulated photos, from random weights.
import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buildDetector } from "../src/detectors/build.js";
import type { DetectorName } from "../src/detectors/names.js";
import { train } from "../src/index.js";
import { predictPhotos } from "../src/inference/predict.js";
import { orderStatistic, rounded } from "../src/lists/numbers.js";
import { planTrial } from "../src/simulate/plan.js";
import { writeTrial } from "../src/simulate/write.js";
import { chooseRuntime } from "../src/tensor/runtime.js";
import { askPeer, inScratchFolder, readResults, saveResults } from "./harness.js";

const SIZES = { yolov8n: 640, yolov8l: 960, "rtdetr-soilcuc": 640 };
/** The first steps are not timed: they hold cuDNN's search and the recording of graphs. */
const WORK = { batch: 16, steps: 104, warmUp: 40, passes: 60 };

async function ourStep(
  detector: DetectorName,
  size: number,
  data: string,
  out: string,
): Promise<object> {
  const [began, enough] = [performance.now(), new Error("Enough steps.")];
  const ends: number[] = [];
  await train({
    ...{ data: [data], out, detector, size, crop: "none", batch: WORK.batch, device: "cuda" },
    ...{ steps: 1e6, val: "none", weights: "none", augment: { mosaic: 1 } },
    network: detector === "rtdetr-soilcuc" ? { queries: 300, matches: 1 } : {},
    // The loop waits for the card on every eighth step, so both marks are of finished work.
    onProgress: ({ kind }) => {
      if (kind === "progress" && ends.push(performance.now()) === WORK.steps) throw enough;
    },
  }).catch((error: unknown) => {
    if (error !== enough) throw error;
  });
  const stepMs = (ends.at(-1)! - ends[WORK.warmUp - 1]!) / (WORK.steps - WORK.warmUp);
  return { stepMs, firstStepMs: ends[0]! - began };
}

/** From a decoded photo in the host's memory to its boxes. */
function ourLatency(name: DetectorName, size: number): number {
  const runtime = chooseRuntime({ device: "cuda" });
  const detector = buildDetector({ name, classCount: 2 }).place(runtime);
  detector.setTraining(false).fuse().useGraphs();
  const photo = { path: "noise", width: size, height: size };
  const data = Uint8Array.from({ length: 3 * size ** 2 }, () => 256 * Math.random());
  const pixels = new Map([[photo.path, { ...photo, data }]]);
  const times = Array.from({ length: WORK.passes }, () => {
    const began = performance.now();
    predictPhotos({ detector, runtime }, [photo], pixels, { minScore: 0.25, objectSide: 64 });
    return performance.now() - began;
  });
  detector.dispose();
  return orderStatistic(times, 0.5);
}

/** Lists the photos over and over, so that Ultralytics' timed steps lie within one epoch. */
async function peersData(photos: string, out: string): Promise<string> {
  const names = (await readdir(photos, { recursive: true })).filter((name) =>
    name.endsWith(".jpg"),
  );
  const list = Array.from({ length: WORK.batch * (WORK.steps + 1) }, (_, at) =>
    join(photos, names[at % names.length]!),
  );
  const [train, val, data] = ["train.txt", "val.txt", "data.yaml"].map((name) => join(out, name));
  await writeFile(train!, list.join("\n"));
  await writeFile(val!, list[0]!);
  await writeFile(data!, JSON.stringify({ train, val, names: ["ungerminated", "germinated"] }));
  return data!;
}

async function measure(detector: keyof typeof SIZES, out: string): Promise<object> {
  const size = SIZES[detector];
  const trial = planTrial({ size, doses: [0], dishesPerDose: 2, seedsPerDish: 20, frames: 8 });
  const { photos } = await writeTrial(trial, join(out, "trial"), { labeled: "all" });
  const plumule = {
    ...(await ourStep(detector, size, photos, join(out, "run"))),
    latencyMs: ourLatency(detector, size),
  };
  const question = { ...WORK, detector, size, out, data: await peersData(photos, out) };
  return { size, plumule, ultralytics: askPeer("gpu_speed.py", question) };
}

const named = process.argv.slice(2) as (keyof typeof SIZES)[];
for (const detector of named.length > 0 ? named : (Object.keys(SIZES) as typeof named)) {
  const exact = await inScratchFolder((out) => measure(detector, out));
  const line = JSON.stringify(exact, (_, value: unknown) =>
    typeof value === "number" ? rounded(value, 2) : value,
  );
  console.log(detector, line);
  await saveResults("gpu", {
    ...(await readResults("gpu")),
    [detector]: JSON.parse(line) as object,
  });
}
