// Trains detectors at their defaults on all of pollen's labels and scores each; then times them all.
// Usage: tsx bench/detectors.ts [NAME:MINUTES ... | speed]; by default, every case and then speed.
// A case that bench/results/detectors.json already holds is skipped, so a sweep resumes.
import { stat } from "node:fs/promises";
import type { DetectorName } from "../src/detectors/names.js";
import { type DetectorInfo, evaluate, info, train } from "../src/index.js";
import { startEngine } from "../src/tensor/engine.js";
import { completeRecipe, planTraining } from "../src/training/plan.js";
import { recipeSchema } from "../src/training/recipe.js";
import { gatherData } from "../src/workflows/train/gather.js";
import { addResults, dataFolder, inScratchFolder, machine, readResults } from "./harness.js";
import { ourMs } from "./speed/forward.js";

// prettier-ignore
const CASES = [
  "sprout:2", "yolov8n:2", "yolov5n:3", "yolo11n:2", "yolo12n:4", "yolov9c:20",
  "fcos-r18:2", "faster-rcnn-r18:2", "rtdetr-r18:13", "rtdetr-soilcuc:20", "deformable-detr:16",
];
const data = `${dataFolder}/pollen`;

async function trainAndScore(
  detector: DetectorName,
  minutes: number,
  out: string,
): Promise<object> {
  const { model, steps, recipe } = await train({
    ...{ data: [data], out, detector, minutes },
    ...{ method: "supervised", val: "none" },
  });
  const { map50, map } = await evaluate({ model, data });
  const { parameters, gflops } = (await info({ subject: model })) as DetectorInfo;
  const megabytes = (await stat(model)).size / 1e6;
  const { size, weights } = recipe;
  return { minutes, steps, size, weights, map50, map, parameters, gflops, megabytes, machine };
}

/** Each network alone, on one photo at the size that training chooses. Its weights do not matter. */
async function photosPerSecond(): Promise<object> {
  await startEngine();
  const photos = await gatherData({ data: [data], unlabeled: [], val: "none" }, 0, console.error);
  const rates = CASES.map((each) => {
    const given = recipeSchema.parse({ detector: each.split(":")[0] });
    const { detector: config, recipe } = planTraining(completeRecipe(given, photos, "cpu"), photos);
    return [config.name, 1000 / ourMs(config, { side: recipe.size, passes: 3 })] as const;
  });
  return { ...Object.fromEntries(rates), machine };
}

for (const each of process.argv.length > 2 ? process.argv.slice(2) : [...CASES, "speed"]) {
  const [name, minutes] = each.split(":") as [DetectorName, string];
  if (each !== "speed" && name in (await readResults("detectors"))) continue;
  const figures = await (each === "speed"
    ? photosPerSecond()
    : inScratchFolder((out) => trainAndScore(name, Number(minutes), out)));
  console.log(name, JSON.stringify(figures));
  await addResults("detectors", { [name]: figures });
}
