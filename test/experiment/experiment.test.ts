import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { evaluate, experiment, merge, planExperiment } from "../../src/index.js";
import { readDesign } from "../../src/workflows/experiment/options.js";
import { readPhotos } from "../../src/workflows/experiment/photos.js";
import { plumule } from "../cli/plumule.js";
import { scratchFolder } from "../scratch.js";
import { tinyDishes } from "./dishes.js";

let data: string;
beforeAll(async () => {
  data = await tinyDishes();
});

const tiny = { steps: 3, size: 64, batch: 2, network: { width: 1 / 16 } };

/** A copy of the data whose first dishes lie in the folders given. */
function withSplits(...splits: string[]) {
  const folder = join(scratchFolder(), "photos");
  cpSync(data, folder, { recursive: true });
  const dishes = readdirSync(folder).filter((name) => !name.includes("."));
  splits.forEach((split, at) => {
    mkdirSync(join(folder, split));
    renameSync(join(folder, dishes[at]), join(folder, split, dishes[at]));
  });
  return folder;
}

describe("an experiment's photos", () => {
  const photosOf = async (config, seed = 0, labeled = 1) => {
    const photos = await readPhotos(await readDesign({ config }), () => undefined);
    const { training, test } = await photos.of(seed, labeled);
    const { validation, unlabeled } = training;
    return { labeled: training.labeled, unlabeled, validation, test };
  };
  const counts = (parts) => Object.values(parts).map((part) => part.length);
  const dishesOf = (photos) => new Set(photos.map(({ path }) => dirname(path)));

  it("never show training a held-out dish, with or without labels", async () => {
    const config = { data, unlabeled: data, split: { val: 0.2, test: 0.2 } };
    const tested = new Set();
    for (const seed of [0, 1, 2, 3]) {
      const parts = await photosOf(config, seed, 0.5);
      expect(counts(parts)).toEqual([3, 3, 2, 2]);
      expect(parts.unlabeled.some((photo) => "boxes" in photo)).toBe(false);
      expect(dishesOf([...parts.labeled, ...parts.unlabeled]).size).toBe(3);
      expect(dishesOf(Object.values(parts).flat()).size).toBe(5);
      tested.add(parts.test[0].path);
    }
    expect(tested.size).toBeGreaterThan(1);
  });

  it("follow the data's own splits, and never test on what chose the weights", async () => {
    const [both, one] = [withSplits("valid", "test"), withSplits("valid")];
    expect(counts(await photosOf({ data: both }))).toEqual([6, 0, 2, 2]);
    expect(counts(await photosOf({ data: both, split: "merged" }))).toEqual([6, 0, 0, 4]);
    expect(counts(await photosOf({ data: one }))).toEqual([8, 0, 0, 2]);
    expect(counts(await photosOf({ data: one, test: both }))).toEqual([8, 0, 0, 2]);
  });
});

describe("an experiment's file", () => {
  const plan = (text: string) => {
    const config = join(dirname(data), "plan.yaml");
    writeFileSync(config, `\ufeffdata: photos\r\nseeds: 1\r\n${text}`);
    return planExperiment({ config });
  };

  it("lays a method's settings over a detector's, and those over its own", async () => {
    const { runs } = await plan(`
labeled: [25%, 1]
batch:
augment: { color: 2, mosaic: 0.1 }
detectors: [yolov8n, { name: other, detector: yolov5n, augment: { mosaic: 0.2, mixup: 0.2 } }]
methods: [supervised, { method: default, only: other, augment: { mixup: 0.3 } }]`);
    expect(runs.map(({ method, detector, labeled }) => `${method} ${detector} ${labeled}`)).toEqual(
      [
        ...["supervised yolov8n 25%", "supervised other 25%", "default other 25%"],
        ...["supervised yolov8n 100%", "supervised other 100%"],
      ],
    );
    expect(runs[2].recipe).toMatchObject({
      detector: "yolov5n",
      method: undefined,
      augment: { color: 2, mosaic: 0.2, mixup: 0.3 },
    });
  });

  it.each([
    ["metods: []", /plan\.yaml: .*metods/],
    ["labeled: 10", /such as 10%/],
    ["labeled: [0.1, 10%]", /are the same/],
    ["steps: 5\nepochs: 5", /only one of/],
    ["methods: [{ method: supervised, steps: 5 }]", /steps/],
    ["methods: [supervised, supervised]", /two methods are called supervised/],
    ["methods: [{ only: yolov5n }]", /\(yolov8n\)/],
    ["methods: mean-teacher", /there are none/],
    ["labeled: 0.5\nmethods: dense-teacher\ndetectors: rtdetr-r18", /dense-teacher works with/],
    ["network: { queries: 5 }", /supervised on yolov8n: .*no network setting queries/],
    ["split: { val: 0.5, test: 0.5 }", /leave some/],
    ["a: [", /not valid YAML/],
  ])("refuses %j", async (text, fault) => {
    await expect(plan(text)).rejects.toThrow(fault);
  });
});

describe("running an experiment", () => {
  const configOf = () => ({
    ...{ ...tiny, data, labeled: [0.5], seeds: 2 },
    methods: ["supervised", "mean-teacher"],
  });
  const modelsOf = (out, { runs }) =>
    runs.map(({ folder }) => readFileSync(join(out, folder, "model.safetensors"), "base64"));
  let whole: { out: string; result };
  beforeAll(async () => {
    const out = scratchFolder();
    whole = { out, result: await experiment({ config: configOf(), out }) };
  });

  it("gives every run the same budget, and writes its tables", () => {
    const { out, result } = whole;
    expect(result.runs.map(({ steps, photos }) => [steps, ...Object.values(photos)])).toEqual(
      [0, 4, 0, 4].map((unlabeled) => [3, 4, unlabeled, 0, 2]),
    );
    expect(readdirSync(out)).toEqual(
      expect.arrayContaining(["report.html", "runs.csv", "summary.csv", "tables.md", "tables.tex"]),
    );
  });

  it("scores a model as eval does", async () => {
    const [own, out] = [withSplits("valid"), scratchFolder()];
    const config = {
      data: own,
      seeds: 1,
      steps: 200,
      crop: 64,
      batch: 4,
      network: { width: 0.25 },
    };
    const [{ model, folder }] = (await experiment({ config, out })).runs;
    const { map, map50 } = await evaluate({
      model: join(out, folder, "model.safetensors"),
      data: own,
    });
    expect(map50).toBeGreaterThan(0);
    expect(model).toMatchObject({ map, map50 });
  });

  it("resumes within a run to the same weights, and redoes only what has changed", async () => {
    const [out, stop] = [scratchFolder(), new AbortController()];
    let steps = 0;
    const onProgress = ({ task }) => task === "Training" && ++steps === 5 && stop.abort();
    const cut = await experiment({ config: configOf(), out, onProgress, signal: stop.signal });
    expect(cut).toMatchObject({ status: "interrupted", newRuns: 1 });
    expect(readFileSync(cut.report, "utf8")).toContain("Only 1 of 4 runs");
    const resumed = await experiment({ config: configOf(), out, onProgress });
    expect([resumed.newRuns, steps]).toEqual([3, 12]);
    expect(modelsOf(out, resumed)).toEqual(modelsOf(whole.out, whole.result));
    const methods = ["supervised", { method: { kind: "mean-teacher", minScore: 0.5 } }];
    const changed = await experiment({ config: { ...configOf(), methods }, seeds: 1, out });
    expect(changed).toMatchObject({ plannedRuns: 2, newRuns: 1 });
  });

  it("goes on past a run that fails, and leaves its shard unfinished", async () => {
    const [out, weights] = [scratchFolder(), join(scratchFolder(), "other.safetensors")];
    const header = JSON.stringify({ x: { dtype: "F32", shape: [1], data_offsets: [0, 4] } });
    const length = Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer);
    writeFileSync(weights, Buffer.concat([length, Buffer.from(header), Buffer.alloc(4)]));
    const config = { ...tiny, data, seeds: 1, detectors: [{ weights }, "yolov5n"] };
    const result = await experiment({ config, out, shard: "1/1" });
    expect(result).toMatchObject({ status: "incomplete", runs: [{ detector: "yolov5n" }] });
    await expect(merge({ dir: out })).rejects.toThrow(/Unfinished/);
  });

  it("merges its shards to the unsharded result, once all are there and agree", async () => {
    const out = scratchFolder();
    const run = (shard, other = {}) => experiment({ config: configOf(), out, shard, ...other });
    await Promise.all([run("1/3"), run("3/3")]);
    await expect(merge({ dir: out })).rejects.toThrow(/Missing: shard 2\./);
    await run("2/3", { seeds: 1 });
    await expect(merge({ dir: out })).rejects.toThrow(/another experiment/);
    await run("2/3");
    expect(await run("3/3")).toMatchObject({ plannedRuns: 2, newRuns: 0 });
    const { stdout } = await plumule(["merge", out, "--json"]);
    const merged = JSON.parse(stdout);
    expect(merged.table).toEqual(whole.result.table);
    expect(modelsOf(out, merged)).toEqual(modelsOf(whole.out, whole.result));
  });
});

it("the command lists the protocols, and the runs of one by name", async () => {
  expect((await plumule(["experiment"])).stdout).toMatch(/^kd-ssgd\n.*\n.*kd-ssgd\.yaml\n/);
  const args = ["kd-ssgd", "--data", data, "--labeled", "0.1,0.5", "--seeds", "2", "--dry-run"];
  expect((await plumule(["experiment", ...args])).stdout).toMatch(/24 runs of 80000 steps/);
});
