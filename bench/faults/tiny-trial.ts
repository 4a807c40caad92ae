// A small simulated trial and a narrow model of it, for checks that start the command many times.
// Run as a script, it prints the folder that holds them.
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeJson } from "../../src/files/atomic.js";
import { planTrial } from "../../src/simulate/plan.js";
import { writeTrial } from "../../src/simulate/write.js";
import { train } from "../../src/workflows/train/train.js";

export const TINY_PLAN = {
  doses: [0, 150],
  dishesPerDose: 2,
  seedsPerDish: 8,
  frames: 10,
  intervalHours: 9,
  size: 192,
};
const RECIPE = { size: 192, crop: 64, batch: 8, network: { width: 0.25 } };

export type TinyTrial = Record<"folder" | "photos" | "design" | "recipe" | "model", string>;

/** Made once, and kept among the system's temporary files. */
export async function tinyTrial(): Promise<TinyTrial> {
  const folder = join(tmpdir(), "plumule-bench-tiny-trial");
  const [photos, design, recipe, model] = [
    "photos",
    "design.csv",
    "recipe.json",
    "run/model.safetensors",
  ].map((name) => join(folder, name)) as [string, string, string, string];
  if (!existsSync(model)) {
    await writeTrial(planTrial(TINY_PLAN), folder, { labeled: 16 });
    await writeJson(recipe, RECIPE);
    const out = join(folder, "run");
    await train({
      data: [photos],
      out,
      config: recipe,
      method: "supervised",
      steps: 600,
      resume: true,
    });
  }
  return { folder, photos, design, recipe, model };
}

if (import.meta.main) console.log((await tinyTrial()).folder);
