import { beforeAll, expect, test } from "vitest";
import { readSettingsFile } from "../../src/files/settings-file.js";
import { experiment, listProtocols, planExperiment } from "../../src/index.js";
import { learningRateAt } from "../../src/training/schedule.js";
import { findExperimentFile } from "../../src/workflows/experiment/protocols.js";
import { scratchFolder } from "../scratch.js";
import { tinyDishes } from "./dishes.js";

/** Runs at the published settings, and rows of one label fraction. */
const SIZES = {
  "kd-ssgd": [24, 7],
  "kd-ssgd-ablation": [4, 8],
  "soilcuc-ablation": [5, 5],
  "soilcuc-detectors": [6, 6],
  "weed-teacher-cross-domain": [24, 8],
  "weed-teacher-in-domain": [24, 8],
};

let data: string;
let field: string;
beforeAll(async () => {
  [data, field] = [await tinyDishes(), await tinyDishes(0, 1)];
});

const optionsFor = (config: string) => ({
  config,
  data,
  unlabeled: config.includes("cross") ? field : undefined,
});

test("these are all the protocols", async () => {
  expect((await listProtocols()).map(({ name }) => name)).toEqual(Object.keys(SIZES));
});

test.each(Object.entries(SIZES))("%s runs end to end", async (name, [runs, rows]) => {
  expect((await planExperiment(optionsFor(name))).runs).toHaveLength(runs);
  // The published settings, for as many steps as pass every burn-in.
  const file = await readSettingsFile(await findExperimentFile(name));
  const fullScale = { ...file.fullScale, size: 64 };
  const config = { ...file, fullScale, epochs: undefined, steps: 2, network: { width: 1 / 16 } };
  const labeled = name === "kd-ssgd" ? [0.1] : undefined;
  const result = await experiment({
    ...optionsFor(name),
    config,
    labeled,
    seeds: 1,
    out: scratchFolder(),
  });
  expect(new Set(result.runs.map(({ status, steps }) => `${status} ${steps}`))).toEqual(
    new Set(["finished 2"]),
  );
  expect(result.rows.filter(({ map }) => map.mean !== null)).toHaveLength(rows);
});

test("a budget of minutes narrows a protocol's networks, and says so", async () => {
  const { runs, warnings } = await planExperiment({
    ...optionsFor("soilcuc-ablation"),
    minutes: 1,
  });
  expect(runs.map(({ recipe }) => recipe.network.width)).toEqual(Array(5).fill(1 / 4));
  expect(warnings.join()).toMatch(/1\/4 of their width/);
});

test("KD-SSGD has its paper's recipe, until it is scaled", async () => {
  const { runs, budget } = await planExperiment(optionsFor("kd-ssgd"));
  const { recipe } = runs.find(({ method }) => method === "kd-ssgd")!;
  expect(budget).toBe("80000 steps");
  expect(recipe).toMatchObject({
    detector: "faster-rcnn-r50",
    distill: "faster-rcnn-r18",
    batch: 5,
  });
  const rates = { 0: 2e-7, 250: 1e-4, 500: 2e-4, 47_999: 2e-4, 48_000: 2e-5, 60_000: 2e-6 };
  for (const [index, rate] of Object.entries(rates)) {
    const step = { index: Number(index), progress: Number(index) / 80_000 };
    expect(learningRateAt(recipe, step) / rate).toBeCloseTo(1, 6);
  }
  const scaled = await planExperiment({ ...optionsFor("kd-ssgd"), minutes: 120 });
  expect(scaled.budget).toBe("4 minutes");
  expect(scaled.runs[0].recipe.batch).toBeUndefined();
  expect(scaled.runs[0].recipe.network).toEqual({});
});

test("a protocol asks for the data that it lacks", async () => {
  await expect(planExperiment({ config: "kd-ssgd" })).rejects.toThrow(/Add --data/);
  await expect(planExperiment({ config: "weed-teacher-cross-domain", data })).rejects.toThrow(
    /Add --unlabeled/,
  );
  await expect(planExperiment({ config: "kd" })).rejects.toThrow(/protocols are: kd-ssgd, /);
});
