// Whole commands, from the start of the process to its end. Run `npm run build` first.
import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { evaluateDetections } from "../../src/evaluation/evaluate.js";
import { askPeer, benchPath } from "../harness.js";
import { scenes } from "../parity/scenes.js";
import { type Case, type Contest, secondsOf, timed } from "./contest.js";
import { largePhotos, simulatedSet, trainedModel } from "./inputs.js";

type Variables = Record<string, string>;

/** As on most laptops. */
const AVX2 = {
  ONEDNN_MAX_CPU_ISA: "AVX2",
  ATEN_CPU_CAPABILITY: "avx2",
  MKL_ENABLE_INSTRUCTIONS: "AVX2",
};

function ours(args: string[], variables: Variables = {}): () => Promise<number> {
  const env = { ...process.env, CUDA_VISIBLE_DEVICES: "", ...variables };
  const command = [benchPath("../dist/cli/main.js"), ...args];
  return timed((out) =>
    execFileSync(process.execPath, [...command, "--out", out], { env, stdio: "pipe" }),
  );
}

function ultralytics(question: object, variables: Variables = {}): () => Promise<number> {
  return timed((out) => askPeer("yolo_command.py", { ...question, out }, variables));
}

async function training(folder: string, variables?: Variables): Promise<Contest> {
  const { yaml } = await simulatedSet(folder);
  const work = "--detector yolov8n --size 640 --crop none --batch 8 --epochs 2".split(" ");
  return {
    unit: "s",
    runners: {
      Plumule: ours(["train", yaml, ...work], variables),
      Ultralytics: ultralytics({ train: yaml }, variables),
    },
  };
}

async function detection(folder: string, variables?: Variables): Promise<Contest> {
  const [model, photos] = [await trainedModel(folder), await largePhotos(folder, 300)];
  const command = ["detect", model, photos, "--size", "640"];
  return {
    unit: "s",
    runners: {
      Plumule: ours(command, variables),
      Ultralytics: ultralytics({ detect: photos }, variables),
      "Plumule, int8": ours([...command, "--precision", "int8"], variables),
    },
  };
}

/** From boxes in memory to the scores. The peer, like us, is given no cap and one range of areas. */
async function scoring(folder: string): Promise<Contest> {
  const photos = scenes({ photos: 5000, objects: 80, classes: 3, side: 640 }, 0);
  const path = join(folder, "scenes.json");
  await writeFile(path, JSON.stringify(photos));
  const options = { classes: ["a", "b", "c"], thresholds: [0.3, 0.3, 0.3] };
  return {
    unit: "s",
    runners: {
      Plumule: () => secondsOf(() => evaluateDetections(photos, options)),
      "faster-coco-eval": () => askPeer("coco_speed.py", { path, classes: 3 }),
    },
  };
}

export const commandCases: Record<string, Case> = {
  "train command": (folder) => training(folder),
  "train command, AVX2": (folder) => training(folder, AVX2),
  "detect command": (folder) => detection(folder),
  "detect command, AVX2": (folder) => detection(folder, AVX2),
  "detect one photo": async (folder) => {
    const args = ["detect", await trainedModel(folder), (await simulatedSet(folder)).paths[0]!];
    return { unit: "s", runners: { Plumule: ours(args) } };
  },
  "score 500,000 detections": scoring,
};
