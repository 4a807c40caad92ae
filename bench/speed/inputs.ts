// Simulated inputs, each made once in the scratch folder.
import { existsSync } from "node:fs";
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";
import { train } from "../../src/index.js";
import { planTrial } from "../../src/simulate/plan.js";
import { SIMULATED_CLASSES } from "../../src/simulate/truth.js";
import { writeTrial } from "../../src/simulate/write.js";

interface SimulatedSet {
  photos: string;
  paths: string[];
  /** A data.yaml with 64 training and 4 validation photos of 640 px. */
  yaml: string;
}

let set: Promise<SimulatedSet> | undefined;

async function writeSet(folder: string): Promise<SimulatedSet> {
  const plan = planTrial({
    size: 640,
    doses: [0],
    dishesPerDose: 17,
    frames: 4,
    intervalHours: 24,
  });
  const { photos, labeledPhotos: paths } = await writeTrial(plan, folder, { labeled: "all" });
  const [train, val, yaml] = ["train.txt", "val.txt", "data.yaml"].map((name) =>
    join(folder, name),
  );
  await writeFile(train!, paths.slice(4).join("\n"));
  await writeFile(val!, paths.slice(0, 4).join("\n"));
  await writeFile(yaml!, JSON.stringify({ train, val, names: SIMULATED_CLASSES }));
  return { photos, paths, yaml: yaml! };
}

export function simulatedSet(folder: string): Promise<SimulatedSet> {
  return (set ??= writeSet(join(folder, "set")));
}

/** A YOLOv8n that finds the seeds, so that its boxes are there to be written. */
export async function trainedModel(folder: string): Promise<string> {
  const data = [(await simulatedSet(folder)).photos];
  const recipe = {
    data,
    detector: "yolov8n" as const,
    val: "none",
    size: 640,
    steps: 150,
    batch: 8,
  };
  return (await train({ ...recipe, out: join(folder, "model"), resume: true })).model;
}

/** JPEGs of 2592 x 2048 px, with a camera's grain, since decoding costs by the byte. */
export async function largePhotos(folder: string, count: number): Promise<string> {
  const [large, size] = [join(folder, "large"), { width: 2592, height: 2048 }];
  if (existsSync(large)) return large;
  await mkdir(large);
  const sources = (await simulatedSet(folder)).paths.slice(0, 4);
  const noise = { type: "gaussian", mean: 128, sigma: 4 } as const;
  const grain = await sharp({ create: { ...size, channels: 3, background: "gray", noise } })
    .png()
    .toBuffer();
  const pathOf = (at: number): string => join(large, `${at}.jpg`);
  for (let at = 0; at < count; at++) {
    if (at >= sources.length) await copyFile(pathOf(at % sources.length), pathOf(at));
    else {
      await sharp(sources[at])
        .resize(size)
        .composite([{ input: grain, blend: "overlay" }])
        .jpeg({ quality: 92 })
        .toFile(pathOf(at));
    }
  }
  return large;
}
