// Simulated projects for the studio's timings.
import { link, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Detection } from "../../src/boxes/box.js";
import { formatYolo } from "../../src/datasets/formats/yolo.js";
import { planTrial } from "../../src/simulate/plan.js";
import { renderFrame } from "../../src/simulate/render.js";
import { SIMULATED_CLASSES, trueBoxes } from "../../src/simulate/truth.js";
import { Project } from "../../src/workflows/project/project.js";
import { scoreWith } from "../../src/workflows/project/score.js";
import { readSettings, saveSettings } from "../../src/workflows/project/settings.js";
import { noisyDetections } from "../trial/noisy-detections.js";
import { standInModel } from "../trial/stand-in.js";

export const LARGE = { dishes: 100, frames: 100, width: 2048, height: 2048 };
export const SCORED = { dishes: 40, seeds: 50, frames: 48, size: 420 };
const RENDERED_FRAMES = 4;
const LABELED = 12;
const BLANK = { width: 8, height: 8, data: new Uint8Array(8 * 8 * 3).fill(128) };

/** A few frames are rendered, and the others are hard links to them. Gives a way to label more. */
export async function writeLargeProject(
  folder: string,
): Promise<(dish: number, frame: number) => Promise<void>> {
  const { dishes, frames, ...size } = LARGE;
  const plan = planTrial({
    ...{ doses: [0], dishesPerDose: 1, frames: RENDERED_FRAMES, intervalHours: 20 },
    size: size.width,
  });
  const series = plan.series[0]!;
  const stem = (dish: number, frame: number): string => join(folder, `dish${dish}`, `t${frame}`);
  for (let dish = 0; dish < dishes; dish++) {
    await mkdir(join(folder, `dish${dish}`), { recursive: true });
    for (let frame = 0; frame < frames; frame++) {
      const [own, first] = [stem(dish, frame), stem(0, frame % RENDERED_FRAMES)];
      if (own === first) await writeFile(`${own}.jpg`, await renderFrame(plan, series, frame));
      else await link(`${first}.jpg`, `${own}.jpg`);
    }
  }
  await writeFile(join(folder, "classes.txt"), SIMULATED_CLASSES.join("\n"));
  const label = (dish: number, frame: number): Promise<void> => {
    const boxes = trueBoxes(plan, series, frame % RENDERED_FRAMES);
    return writeFile(`${stem(dish, frame)}.txt`, formatYolo({ name: "", ...size, boxes }));
  };
  for (let dish = 0; dish < LABELED; dish++) await label(dish, dish);
  return label;
}

/** A time-lapse that is ready to review, scored from true boxes with a detector's faults added. */
export async function writeScoredProject(folder: string, dishes = SCORED.dishes): Promise<void> {
  const { seeds: seedsPerDish, frames, size } = SCORED;
  const plan = planTrial({
    doses: [0],
    dishesPerDose: 1,
    seedsPerDish,
    frames,
    intervalHours: 2,
    size,
  });
  const series = plan.series[0]!;
  const jpeg = await renderFrame(plan, series, frames - 1);
  const boxes = new Map<string, Detection[]>();
  for (let dish = 0; dish < dishes; dish++) {
    await mkdir(join(folder, `dish${dish}`), { recursive: true });
    for (let frame = 0; frame < frames; frame++) {
      const path = join(folder, `dish${dish}`, `t${frame}.jpg`);
      await writeFile(path, jpeg);
      boxes.set(path, noisyDetections(plan, series, frame));
    }
  }
  await writeFile(join(folder, "classes.txt"), SIMULATED_CLASSES.join("\n"));
  const rows = Array.from({ length: dishes }, (_, dish) => `dish${dish},${50 * (dish % 4)}\n`);
  await writeFile(join(folder, "design.csv"), `dish,nacl\n${rows.join("")}`);
  const own = (await Project.open(folder)).folder;
  await saveSettings(own, { ...(await readSettings(own)), value: { interval: "2h" } });
  const model = standInModel(
    SIMULATED_CLASSES,
    (path) => boxes.get(path)!,
    () => Promise.resolve(BLANK),
  );
  await scoreWith(model, await Project.open(folder));
}
