// Times `trial` on cached detections of 100 seeds x 300 frames a dish, statistics and report included.
// Usage: tsx bench/trial-speed.ts [DISHES ...]; by default 100 and 1000 (300,000 links, 1 GB of cache).
// The detections are a simulation's true boxes with a detector's faults added.
import { execFileSync } from "node:child_process";
import { linkSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Detection } from "../src/boxes/box.js";
import { writeCsv } from "../src/files/csv.js";
import { planTrial } from "../src/simulate/plan.js";
import { renderFrame } from "../src/simulate/render.js";
import { SIMULATED_CLASSES } from "../src/simulate/truth.js";
import { Detections, type CachedPhoto } from "../src/workflows/trial/detections.js";
import { PhotoCache } from "../src/workflows/photo-cache.js";
import { runTrial } from "../src/workflows/trial/score.js";
import { benchPath, inScratchFolder, machine, readResults, saveResults } from "./harness.js";
import { noisyDetections } from "./trial/noisy-detections.js";
import { standInModel } from "./trial/stand-in.js";

const SEEDS = 100;
const FRAMES = 300;
const BLANK = { width: 8, height: 8, data: new Uint8Array(8 * 8 * 3).fill(128) };

/** Twenty simulated dishes are repeated, and all of a dish's photos are links to its last one. */
async function prepare(folder: string, dishes: number): Promise<void> {
  const plan = planTrial({
    dishesPerDose: 5,
    seedsPerDish: SEEDS,
    frames: FRAMES,
    intervalHours: 0.5,
    nudges: 0.01,
    turns: 0.002,
    lostFrames: 0.02,
  });
  const design: [string, number, number][] = [];
  const boxes = new Map<string, Detection[]>();
  const model = standInModel(
    SIMULATED_CLASSES,
    (path) => boxes.get(path)!,
    () => Promise.resolve(BLANK),
  );
  await PhotoCache.using(
    join(folder, "out"),
    `detections-${model.fingerprint}`,
    async (cache: PhotoCache<CachedPhoto>) => {
      for (const [first, series] of plan.series.slice(0, dishes).entries()) {
        const jpeg = await renderFrame(plan, series, FRAMES - 1);
        const frames = series.frames.map((_, frame) => noisyDetections(plan, series, frame));
        for (let dish = first; dish < dishes; dish += plan.series.length) {
          const own = join(folder, "photos", `dish${dish}`);
          mkdirSync(own, { recursive: true });
          boxes.clear();
          frames.forEach((detections, frame) => {
            const path = join(own, `t${frame}.jpg`);
            if (frame === 0) writeFileSync(path, jpeg);
            else linkSync(join(own, "t0.jpg"), path);
            boxes.set(path, detections);
          });
          await new Detections(model, cache).update([...boxes.keys()]);
          design.push([`dish${dish}`, series.dishes[0]!.dose, SEEDS]);
        }
      }
    },
  );
  await writeCsv(join(folder, "design.csv"), ["dish", "nacl", "seeds"], design);
}

/** Runs in a process of its own, so that the peak memory is the trial's. */
async function measure(folder: string): Promise<object> {
  const model = standInModel(SIMULATED_CLASSES, () => []);
  const [photos, out, design] = ["photos", "out", "design.csv"].map((name) => join(folder, name));
  const result = await runTrial(
    { photos: photos!, out: out!, design, model: model.name, interval: "30m" },
    {},
    model,
  );
  if (result.kind !== "time-lapse" || result.newPhotos > 0)
    throw new Error("The cache was not used.");
  return {
    seconds: process.uptime(),
    peakMb: process.resourceUsage().maxRSS / 1024,
    reportMb: statSync(result.report).size / 2 ** 20,
    seeds: result.dishes.reduce(
      (sum, { seeds }) => sum + seeds.filter(({ x }) => x !== undefined).length,
      0,
    ),
  };
}

const asked = process.argv.slice(2);
if (asked[0] === "--measure") console.log(JSON.stringify(await measure(asked[1]!)));
else {
  const results = await readResults<object>("trial-speed");
  for (const dishes of asked.length > 0 ? asked.map(Number) : [100, 1000]) {
    const printed = await inScratchFolder(async (folder) => {
      await prepare(folder, dishes);
      return execFileSync(
        process.execPath,
        [...process.execArgv, benchPath("trial-speed.ts"), "--measure", folder],
        { encoding: "utf8" },
      );
    });
    results[`${dishes} dishes`] = { ...(JSON.parse(printed) as object), machine };
    console.log(`${dishes} dishes: ${printed.trim()}`);
    await saveResults("trial-speed", results);
  }
}
