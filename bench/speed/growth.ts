// The API on a small and a large input, which shows what grows faster than its input.
import { join } from "node:path";
import { detect, exportModel, train, trial } from "../../src/index.js";
import { planTrial } from "../../src/simulate/plan.js";
import { writeTrial } from "../../src/simulate/write.js";
import { type Case, type Contest, timed } from "./contest.js";
import { simulatedSet, trainedModel } from "./inputs.js";

const [DISHES, FRAMES] = [[2, 16], 12];

async function onTrials(
  folder: string,
  work: (model: string, photos: string, out: string) => Promise<unknown>,
): Promise<Contest> {
  const model = await trainedModel(folder);
  const runners: Contest["runners"] = {};
  for (const dishesPerDose of DISHES) {
    const plan = planTrial({ seed: 7, size: 640, doses: [0], dishesPerDose, frames: FRAMES });
    const { photos } = await writeTrial(plan, join(folder, `trial-${dishesPerDose}`), {
      labeled: 0,
    });
    runners[`${dishesPerDose * FRAMES} photos`] = timed((out) => work(model, photos, out));
  }
  return { unit: "s", runners };
}

async function exports(folder: string): Promise<Contest> {
  const data = [(await simulatedSet(folder)).photos];
  const runners: Contest["runners"] = {};
  for (const detector of ["yolov8n", "yolov8l"] as const) {
    const recipe = { data, detector, val: "none", size: 160, steps: 1 };
    const { model } = await train({ ...recipe, out: join(folder, detector) });
    runners[detector] = timed((out) => exportModel({ model, onnx: join(out, "model.onnx") }));
  }
  return { unit: "s", runners };
}

export const growthCases: Record<string, Case> = {
  "growth of detect": (folder) =>
    onTrials(folder, (model, photos, out) => detect({ model, photos: [photos], out })),
  "growth of trial": (folder) =>
    onTrials(folder, (model, photos, out) => trial({ model, photos, out, interval: "6h" })),
  "growth of export": exports,
};
