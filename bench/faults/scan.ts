// Counts one simulated scan of 100 megapixels and 5,000 seeds, with a model of single dishes.
// npx tsx bench/faults/scan.ts [FOLDER], where a folder keeps the model and the scan for another run.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";
import { train } from "../../src/index.js";
import { sumOf } from "../../src/lists/numbers.js";
import { planTrial } from "../../src/simulate/plan.js";
import { renderFrame } from "../../src/simulate/render.js";
import { trueBoxes } from "../../src/simulate/truth.js";
import { writeTrial } from "../../src/simulate/write.js";
import { addResults, inScratchFolder } from "../harness.js";
import { measure } from "./command.js";

const [COLUMNS, ROWS, DISH_SIDE] = [20, 10, 708];
const DISHES = { size: DISH_SIDE, frames: 4, intervalHours: 24 };
const [width, height] = [COLUMNS * DISH_SIDE, ROWS * DISH_SIDE];
const plan = planTrial({ ...DISHES, seed: 1, dishesPerDose: (COLUMNS * ROWS) / 4 });
const shots = plan.series.map((series, at) => ({ series, frame: at % DISHES.frames }));

async function writeScan(path: string): Promise<void> {
  const pixels = Buffer.alloc(width * height * 3);
  const rowBytes = DISH_SIDE * 3;
  for (const [at, { series, frame }] of shots.entries()) {
    const [left, top] = [(at % COLUMNS) * DISH_SIDE, Math.floor(at / COLUMNS) * DISH_SIDE];
    const jpeg = await renderFrame(plan, series, frame);
    const dish = await sharp(jpeg).raw().toBuffer();
    for (let row = 0; row < DISH_SIDE; row++)
      dish.copy(pixels, ((top + row) * width + left) * 3, row * rowBytes, (row + 1) * rowBytes);
  }
  const raw = { width, height, channels: 3 } as const;
  await sharp(pixels, { raw }).jpeg({ quality: 90 }).toFile(path);
}

async function count(folder: string): Promise<void> {
  const { photos } = await writeTrial(planTrial({ ...DISHES, dishesPerDose: 1 }), folder, {
    labeled: "all",
  });
  const recipe = { method: "supervised", steps: 600, crop: 96, val: "none", resume: true } as const;
  const { model } = await train({ data: [photos], out: join(folder, "run"), ...recipe });
  const [scan, out] = [join(folder, "scan.jpg"), join(folder, "counts")];
  if (!existsSync(scan)) await writeScan(scan);
  const { megabytes } = await measure(["detect", model, scan, "--out", out]);
  const counted = Number((await readFile(join(out, "counts.csv"), "utf8")).split(",").at(-1));
  const seeds = sumOf(shots, ({ series, frame }) => trueBoxes(plan, series, frame).length);
  const result = { megapixels: (width * height) / 1e6, seeds, counted, megabytes };
  console.log(result);
  await addResults("memory", { scan: result });
}

await (process.argv[2] ? count(process.argv[2]) : inScratchFolder(count));
