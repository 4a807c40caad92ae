import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { parse } from "csv-parse/sync";
import sharp from "sharp";
import { beforeAll, expect, it } from "vitest";
import { isLabeled } from "../../src/datasets/dataset.js";
import { readDataset } from "../../src/datasets/read.js";
import { evaluateDetections } from "../../src/evaluation/evaluate.js";
import { detect, evaluate, train, type TrainResult, trial } from "../../src/index.js";
import { modelFile, readModelCard } from "../../src/inference/model-card.js";
import { readSafetensors } from "../../src/nn/safetensors.js";
import { scratchFolder } from "../scratch.js";
import { tinyTrial } from "../training/tiny-trial.js";

let run: TrainResult;
let unseen: Awaited<ReturnType<typeof tinyTrial>>;
const rowsOf = (path: string) =>
  parse<Record<string, string>>(readFileSync(path), { columns: true });

beforeAll(async () => {
  unseen = await tinyTrial("all", 1);
  run = await train({
    data: [(await tinyTrial(12, 0, 6)).photos],
    out: scratchFolder(),
    steps: 800,
    size: 256,
    batch: 10,
    crop: 96,
  });
}, 300_000);

it("learns from a few labels to find seeds on other photos, and says that it is unchecked", async () => {
  expect(run).toMatchObject({
    status: "finished",
    check: null,
    photos: { labeled: 12, unlabeled: 84 },
  });
  expect(readFileSync(run.report, "utf8")).toContain("This model is unchecked");
  expect((await evaluate({ model: run.model, data: unseen.photos })).map50).toBeGreaterThan(0.7);
});

it("scores in int8 nearly as in floats, and says what an uncalibrated model needs", async () => {
  const options = { model: run.model, data: unseen.photos, device: "cpu" };
  const { map } = await evaluate(options);
  const { map: rough } = await evaluate({ ...options, precision: "int8" });
  expect(rough).not.toBe(map);
  expect(rough).toBeGreaterThan(map! - 0.03);

  const model = join(scratchFolder(), "model.safetensors");
  const card = { ...(await readModelCard(run.model)), ranges: undefined };
  await modelFile.write(model, card, await readSafetensors(run.model));
  await expect(evaluate({ ...options, model, precision: "int8" })).rejects.toThrow(
    /not calibrated/,
  );
});

it("refuses to train into a folder that holds a run", async () => {
  await expect(
    train({ data: [unseen.photos], out: join(run.model, ".."), steps: 1 }),
  ).rejects.toThrow(/exists already/);
});

it("scores in eval the boxes that detect lists at the lowest score", async () => {
  const { files } = await detect({
    model: run.model,
    photos: [unseen.photos],
    out: scratchFolder(),
    minScore: 0.001,
  });
  const rows = rowsOf(files.detections);
  const photos = (await readDataset(unseen.photos)).train
    .filter(isLabeled)
    .map(({ path, boxes }) => ({
      truth: boxes,
      detections: rows
        .filter(({ photo }) => photo === relative(unseen.photos, path))
        .map((row) => ({
          x1: +row.x1!,
          y1: +row.y1!,
          x2: +row.x2!,
          y2: +row.y2!,
          score: +row.score!,
          classId: run.classes.indexOf(row.class!),
        })),
    }));
  const { map } = await evaluate({ model: run.model, data: unseen.photos });
  expect(evaluateDetections(photos, run).map).toBeCloseTo(map!, 10);
});

it("leaves a damaged photo's counts blank, and writes labels and drawings for the others", async () => {
  const [folder, out] = [scratchFolder(), scratchFolder()];
  copyFileSync(unseen.labeledPhotos[0]!, join(folder, "=a.jpg"));
  writeFileSync(join(folder, "b.jpg"), readFileSync(unseen.labeledPhotos[0]!).subarray(0, 3000));
  const result = await detect({
    model: run.model,
    photos: [folder],
    out,
    format: "yolo",
    draw: true,
  });
  const [sound, damaged] = rowsOf(result.files.counts);
  expect([sound!.photo, damaged!.total, result.damaged]).toEqual([
    "'=a.jpg",
    "",
    [join(folder, "b.jpg")],
  ]);
  expect(readFileSync(join(out, "labels/=a.txt"), "utf8").trim().split("\n")).toHaveLength(
    +sound!.total!,
  );
  expect([existsSync(join(out, "drawn/=a.jpg")), existsSync(join(out, "labels/b.txt"))]).toEqual([
    true,
    false,
  ]);
});

it("replaces its own counts.csv, but not the user's", async () => {
  const options = { model: run.model, photos: [unseen.labeledPhotos[0]!], out: scratchFolder() };
  await detect(options);
  const { files } = await detect(options);
  writeFileSync(files.counts, "dish,seeds,time,new\n");
  await expect(detect(options)).rejects.toThrow(/counts\.csv: this file is not from/);
});

it("counts a scan of many dishes in tiles, and a sharper photo of one, at the right scale unasked", async () => {
  const [folder, one] = [scratchFolder(), unseen.labeledPhotos[4]!];
  copyFileSync(one, join(folder, "1-one.jpg"));
  await sharp(one).resize(900).toFile(join(folder, "2-sharper.png"));
  await sharp({ create: { width: 256 * 7, height: 256 * 6, channels: 3, background: "grey" } })
    .composite([{ input: one, tile: true, gravity: "northwest" }])
    .toFile(join(folder, "3-scan.png"));
  // A short run's own threshold varies with the processor, and scale is what is tested here.
  const { files } = await detect({
    model: run.model,
    photos: [folder],
    out: scratchFolder(),
    minScore: 0.4,
  });
  const [single, sharper, scan] = rowsOf(files.counts).map(({ total }) => +total!);
  for (const count of [single!, sharper!, scan! / 42])
    expect(Math.abs(count - 8)).toBeLessThanOrEqual(1);
});

it("scores a time-lapse with the model, and a second time from its cache", async () => {
  const options = {
    model: run.model,
    photos: unseen.photos,
    design: unseen.design,
    interval: "12h",
    out: scratchFolder(),
  };
  const first = await trial(options);
  const germinated = (path: string) =>
    rowsOf(path).filter(({ status }) => status === "germinated").length;
  const seeds = join(options.out, "seeds.csv");
  expect(Math.abs(rowsOf(seeds).length - 16)).toBeLessThanOrEqual(2);
  expect(Math.abs(germinated(seeds) - germinated(unseen.truth))).toBeLessThanOrEqual(2);
  expect([first.newPhotos, (await trial(options)).newPhotos]).toEqual([16, 0]);
});
