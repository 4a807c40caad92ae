// Trains with `--val none`, runs `trial` and compares it with labels or a simulation's truth.
// Usage: tsx bench/trial-accuracy.ts millet|maize|simulated|soy [--minutes N] [--model FILE] [--keep DIR]
// --frames 1,11,41,50 picks the frames of millet that keep their labels.
// With --model nothing is trained and nothing is saved, since its training is not on record.
import { readFile } from "node:fs/promises";
import { basename, join, parse } from "node:path";
import { parseArgs } from "node:util";
import { center, distance } from "../src/boxes/box.js";
import { isLabeled } from "../src/datasets/dataset.js";
import { readDataset } from "../src/datasets/read.js";
import { writeAtomic } from "../src/files/atomic.js";
import { writeCsv } from "../src/files/csv.js";
import { train, trial, type TrialDish, type TrialOptions } from "../src/index.js";
import { findPhotos } from "../src/photos/find.js";
import { photoSize } from "../src/photos/decode.js";
import { frameNumber } from "../src/photos/series.js";
import { planTrial } from "../src/simulate/plan.js";
import { writeTrial } from "../src/simulate/write.js";
import { addResults, dataFolder, inScratchFolder, machine } from "./harness.js";
import maizeLabels from "./trial/maize-labels.json" with { type: "json" };
import { seedErrors } from "./trial/seed-errors.js";

const { positionals, values: flags } = parseArgs({
  allowPositionals: true,
  options: {
    minutes: { type: "string", default: "5" },
    model: { type: "string" },
    keep: { type: "string" },
    frames: { type: "string" },
  },
});
const minutes = Number(flags.minutes);

async function modelFor(folder: string, data: string, photos?: string[]): Promise<string> {
  if (flags.model) return flags.model;
  const labeled = photos && join(folder, "labeled.txt");
  if (labeled) await writeAtomic(labeled, photos.join("\n"));
  return (await train({ data: [data], labeled, val: "none", minutes, out: join(folder, "run") }))
    .model;
}

async function timeLapse(options: TrialOptions): Promise<TrialDish[]> {
  const result = await trial(options);
  if (result.kind !== "time-lapse") throw new Error(`The photos were taken for a ${result.kind}.`);
  return result.dishes;
}

async function millet(folder: string): Promise<object> {
  const labeledFrames = (flags.frames ?? "1,10,41,50").split(",").map(Number);
  const photos = join(dataFolder, "millet");
  const { classes, train: all } = await readDataset(photos);
  const frames = all
    .filter(isLabeled)
    .map(({ path, boxes }) => ({ path, boxes, frame: frameNumber(path)! }));
  const taught = frames
    .filter(({ frame }) => labeledFrames.includes(frame))
    .map(({ path }) => path);
  const model = await modelFor(folder, photos, taught);
  const [dish] = await timeLapse({
    photos,
    model,
    out: join(folder, "trial"),
    interval: "30m",
    germinated: ["pg_el"],
  });
  const { seeds } = dish!;
  const intervals = seeds.map(({ x = NaN, y = NaN, by }) => {
    const labeledBy = frames.findIndex(({ boxes }) => {
      const [own] = boxes.toSorted(
        (a, b) => distance(center(a), { x, y }) - distance(center(b), { x, y }),
      );
      return classes[own!.classId] === "pg_el";
    });
    const foundBy = frames.findIndex(({ frame }) => (frame - 1) / 2 === by);
    return {
      labeledBy: frames[labeledBy]?.frame ?? null,
      foundBy: frames[foundBy]?.frame ?? null,
      // The set lacks frames 12 to 40, so the next photo may be many frames on.
      photosApart: Math.abs(labeledBy - foundBy),
    };
  });
  return {
    labeledFrames,
    seeds: seeds.length,
    germinated: seeds.filter(({ status }) => status === "germinated").length,
    withinOneFrame: intervals.filter(({ labeledBy: a, foundBy: b }) =>
      a && b ? Math.abs(a - b) <= 1 : a === b,
    ).length,
    intervals,
  };
}

/** The set has no labels, so three frames are model-labelled. Use --keep to see every film strip. */
async function maize(folder: string): Promise<object> {
  const photos = join(folder, "maize");
  const labels = new Map(Object.entries(maizeLabels.frames));
  await writeAtomic(join(photos, "classes.txt"), "ungerminated\ngerminated\n");
  for (const path of await findPhotos([join(dataFolder, "maize")])) {
    await writeAtomic(join(photos, basename(path)), await readFile(path));
    const { width, height } = await photoSize(path);
    const lines = labels
      .get(String(frameNumber(path)))
      ?.map(([x1 = 0, y1 = 0, x2 = 0, y2 = 0, classId]) =>
        [
          classId,
          (x1 + x2) / 2 / width,
          (y1 + y2) / 2 / height,
          (x2 - x1) / width,
          (y2 - y1) / height,
        ].join(" "),
      );
    if (lines) await writeAtomic(join(photos, `${parse(path).name}.txt`), lines.join("\n"));
  }
  const model = await modelFor(folder, photos);
  const [dish] = await timeLapse({
    photos,
    model,
    out: join(folder, "trial"),
    interval: "30m",
    strips: "all",
  });
  const tracks = maizeLabels.frames[1].map(([x1 = 0, y1 = 0, x2 = 0, y2 = 0]) =>
    dish!.seeds.filter(({ x = NaN, y = NaN }) => x > x1 && x < x2 && y > y1 && y < y2),
  );
  return {
    labeledFrames: [...labels.keys()].map(Number),
    seeds: dish!.seeds.length,
    trackedOnce: tracks.filter((own) => own.length === 1 && own[0]!.status !== "lost").length,
    germinatedByHours: tracks.map(([seed]) => seed?.by ?? null),
  };
}

/** The model learns from one simulated trial and scores another. The sheet gives no seed counts. */
async function simulated(folder: string): Promise<object> {
  const conditions = {
    frames: 24,
    intervalHours: 4,
    drift: 2,
    nudges: 0.05,
    turns: 0.02,
    clutter: 1.5,
    lostFrames: 0.1,
  };
  const taught = flags.model
    ? undefined
    : await writeTrial(
        planTrial({ ...conditions, seed: 101, dishesPerDose: 1 }),
        join(folder, "taught"),
      );
  const model = await modelFor(folder, taught?.photos ?? "");
  const plan = planTrial({ ...conditions, seed: 102 });
  const { photos } = await writeTrial(plan, join(folder, "unseen"), { labeled: 0 });
  const dishes = await timeLapse({
    photos,
    model,
    out: join(folder, "trial"),
    interval: `${conditions.intervalHours}h`,
  });
  const scored = plan.series
    .flatMap((series) => series.dishes)
    .map((truth) => {
      const seeds = dishes.find(({ name }) => name === truth.name)?.seeds ?? [];
      return {
        truth,
        total: seeds.length,
        seeds: seeds.map(({ x = NaN, y = NaN, by }) => ({ x, y, by })),
      };
    });
  return {
    conditions,
    labeledPhotos: taught?.labeledPhotos.length,
    ...seedErrors(scored, conditions.intervalHours),
  };
}

/** The set does not say how much ground a photo covers, so only the counts mean anything. */
async function soy(folder: string): Promise<object> {
  const data = join(dataFolder, "soy");
  const { classes, val } = await readDataset(data);
  const videos = Map.groupBy(val.filter(isLabeled), ({ path }) =>
    basename(path).replace(/_frame.*/, ""),
  );
  const design = join(folder, "plots.csv");
  await writeCsv(
    design,
    ["plot", "area"],
    [...videos.keys()].map((name) => [name, 1]),
  );
  const result = await trial({
    photos: join(data, "valid"),
    model: await modelFor(folder, data),
    design,
    out: join(folder, "trial"),
  });
  if (result.kind !== "survey") throw new Error(`The photos were taken for a ${result.kind}.`);
  const compare = (plots: string[], species: string): object => {
    const boxes = plots.flatMap((plot) => videos.get(plot)!).flatMap((photo) => photo.boxes);
    const labeled = boxes.filter(({ classId }) => classes[classId] === species).length;
    const counted = result.analysis.plots
      .filter(({ name }) => plots.includes(name))
      .reduce((sum, { plants }) => sum + plants.find(({ group }) => group === species)!.count, 0);
    return {
      plots: plots.join(" + "),
      species,
      labeled,
      counted,
      errorPercent: (100 * (counted - labeled)) / labeled,
    };
  };
  const names = [...videos.keys()];
  return {
    counts: [...names.map((name) => [name]), names].flatMap((plots) =>
      classes.map((species) => compare(plots, species)),
    ),
  };
}

const [name = ""] = positionals;
const run = new Map(Object.entries({ millet, maize, simulated, soy })).get(name);
if (!run) throw new Error("Name one case: millet, maize, simulated or soy.");
const measured = await (flags.keep ? run(flags.keep) : inScratchFolder(run));
console.log(JSON.stringify(measured));
if (!flags.model) {
  await addResults("trial-accuracy", {
    [flags.frames ? `${name} ${flags.frames}` : name]: { ...measured, minutes, machine },
  });
}
