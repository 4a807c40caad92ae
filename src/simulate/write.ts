import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import pMap from "p-map";
import { center } from "../boxes/box.js";
import { writeAtomic } from "../files/atomic.js";
import { writeCsv, type Value } from "../files/csv.js";
import { InputError } from "../files/errors.js";
import type { Monitored } from "../files/progress.js";
import { sumOf } from "../lists/numbers.js";
import { placeAt } from "./geometry.js";
import type { DishPlan, SeriesPlan, TrialPlan } from "./plan.js";
import { renderFrame } from "./render.js";
import { SIMULATED_CLASSES, trueBoxes } from "./truth.js";

export interface WriteTrialOptions extends Monitored {
  /** How many photos get a label file, or all that there are. Only clear photos do. Default 12. */
  labeled?: number | "all";
  /** The names of the dishes whose photos may be labelled. Default: all. */
  labeledDishes?: readonly string[];
}

export interface WrittenTrial {
  /** Both a YOLO data set and a folder of dishes. */
  photos: string;
  design: string;
  truth: string;
  labeledPhotos: string[];
}

interface Shot {
  series: SeriesPlan;
  frame: number;
}

/** Writes the photos, some labels, the design sheet and the truth. Frame numbers start at 0. */
export async function writeTrial(
  plan: TrialPlan,
  folder: string,
  { labeled = 12, labeledDishes, onProgress, signal }: WriteTrialOptions = {},
): Promise<WrittenTrial> {
  const photos = join(folder, "photos");
  const design = join(folder, "design.csv");
  const truth = join(folder, "truth.csv");
  const stem = ({ series, frame }: Shot): string =>
    join(photos, series.name, `${series.name}_t${String(frame).padStart(3, "0")}`);
  const chosen = chooseLabeled(seriesHolding(plan, labeledDishes), labeled);
  await claim(folder, [photos, design, truth], { ...plan.settings, labeled, labeledDishes });

  const shots = plan.series.flatMap((series) =>
    series.frames.flatMap(({ state }, frame) => (state === "missing" ? [] : [{ series, frame }])),
  );
  let done = 0;
  const photograph = async (shot: Shot): Promise<void> => {
    if (signal?.aborted) return;
    await writeAtomic(`${stem(shot)}.jpg`, await renderFrame(plan, shot.series, shot.frame));
    onProgress?.({ kind: "progress", task: "Simulating photos", fraction: ++done / shots.length });
  };
  await pMap(shots, photograph, { concurrency: 4 });
  signal?.throwIfAborted();
  for (const shot of chosen) await writeAtomic(`${stem(shot)}.txt`, labelText(plan, shot));
  await writeAtomic(join(photos, "classes.txt"), `${SIMULATED_CLASSES.join("\n")}\n`);
  const dishes = plan.series.flatMap((series) => series.dishes);
  const sown = dishes.map(({ name, dose, seeds }) => [name, dose, seeds.length]);
  await writeCsv(design, ["dish", "nacl", "seeds"], sown);
  const fates = dishes.flatMap((dish) => truthRows(dish, plan.settings.intervalHours));
  await writeCsv(truth, ["dish", "seed", "x", "y", "status", "after", "by", "time"], fates);
  return { photos, design, truth, labeledPhotos: chosen.map((shot) => `${stem(shot)}.jpg`) };
}

/** Only the same simulation may be written twice: real photos stay safe, and no stale labels mix in. */
async function claim(folder: string, outputs: string[], recipe: object): Promise<void> {
  const path = join(folder, "simulation.json");
  const text = `${JSON.stringify(recipe, null, 2)}\n`;
  if (existsSync(path) && (await readFile(path, "utf8")) === text) return;
  const taken = [...outputs, path].find((output) => existsSync(output));
  if (taken) throw new InputError(`${taken} is not from this simulation. Choose another folder.`);
  await writeAtomic(path, text);
}

function seriesHolding(plan: TrialPlan, dishes: readonly string[] | undefined): SeriesPlan[] {
  if (!dishes) return plan.series;
  const wanted = new Set(dishes);
  const holding = plan.series.filter(
    (series) => series.dishes.filter(({ name }) => wanted.delete(name)).length > 0,
  );
  if (wanted.size > 0) throw new InputError(`The trial has no dish ${[...wanted].join(", ")}.`);
  return holding;
}

/** Shares the labels evenly between the series, each of which starts at a different time. */
function chooseLabeled(allSeries: SeriesPlan[], labeled: number | "all"): Shot[] {
  if (labeled !== "all" && !(Number.isInteger(labeled) && labeled >= 0)) {
    throw new InputError(`labeled must be a whole number of photos or "all", not ${labeled}.`);
  }
  const candidates = allSeries.map((series) =>
    series.frames.flatMap(({ state }, frame) => (state === "clear" ? [{ series, frame }] : [])),
  );
  const total = sumOf(candidates, (shots) => shots.length);
  const count = labeled === "all" ? total : Math.min(labeled, total);
  let passed = 0;
  let given = 0;
  return candidates.flatMap((shots) => {
    passed += shots.length;
    const quota = Math.round((passed * count) / total) - given;
    // Steps of the golden ratio cover the trial evenly, but for its first fifth, when little happens.
    const phase = 0.2 + 0.8 * ((0.45 + given * 0.618) % 1);
    given += quota;
    return Array.from(
      { length: quota },
      (_, pick) => shots[Math.floor(((pick + phase) * shots.length) / quota)]!,
    );
  });
}

function labelText(plan: TrialPlan, { series, frame }: Shot): string {
  const { width, height } = plan.photoSize;
  const lines = trueBoxes(plan, series, frame).map((box) => {
    const { x, y } = center(box);
    const shares = [x / width, y / height, (box.x2 - box.x1) / width, (box.y2 - box.y1) / height];
    return `${box.classId} ${shares.map((share) => share.toFixed(6)).join(" ")}\n`;
  });
  return lines.join("");
}

/** Places are in the first photo. Times are in hours, and `time` is the exact one in the interval. */
function truthRows(dish: DishPlan, intervalHours: number): Value[][] {
  return dish.seeds.map((seed, index) => {
    const { status, afterFrame, byFrame, germinationHours } = seed;
    const { x, y } = placeAt(dish.poses[0]!)(seed);
    const times =
      byFrame === null ? [null, null] : [byFrame * intervalHours, germinationHours!.toFixed(3)];
    return [
      dish.name,
      index + 1,
      x.toFixed(1),
      y.toFixed(1),
      status,
      afterFrame * intervalHours,
      ...times,
    ];
  });
}
