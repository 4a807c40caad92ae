import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { isLabeled } from "../../src/datasets/dataset.js";
import { readDataset } from "../../src/datasets/read.js";
import { evaluate, train } from "../../src/index.js";
import { scratchFolder } from "../scratch.js";
import { tinyTrial } from "../training/tiny-trial.js";

let photos: string;
const small = {
  size: 128,
  crop: 64,
  batch: 4,
  steps: 10,
  network: { width: 1 / 4 },
  device: "cpu",
};
beforeAll(async () => void ({ photos } = await tinyTrial("all")));

it("saves the distilled student as a model, with the scores that eval gives it", async () => {
  const val = (await tinyTrial(4, 1)).photos;
  const options = { ...small, data: [photos], labeled: 0.25, val, out: scratchFolder() };
  const run = await train({ ...options, method: "kd-ssgd", distill: "yolov5n" });
  const { model, detector, check, parameters, studentParameters } = run.distilled!;
  expect([detector.name, parameters < studentParameters]).toEqual(["yolov5n", true]);
  const { map50, countError } = await evaluate({ model, data: val, device: "cpu" });
  expect(map50).toBeCloseTo(check!.evaluation.map50!, 3);
  expect(countError.truth).toBe(check!.evaluation.countError.truth);
  expect(readFileSync(run.report, "utf8")).toMatch(/Precision against recall.*Distilled model/s);
  expect((await train({ out: options.out, resume: true })).distilled).toEqual(run.distilled);
});

it("scores pseudo-labels against hidden labels, which change no weight", async () => {
  const { photos: own } = await tinyTrial("all");
  const all = (await readDataset(own)).train.filter(isLabeled).map(({ path }) => path);
  const labeled = join(scratchFolder(), "kept.txt");
  writeFileSync(labeled, all.slice(0, 4).join("\n"));
  const method = { kind: "mean-teacher", minScore: 0.002 } as const;
  const run = () =>
    train({ ...small, data: [own], labeled, val: "none", method, out: scratchFolder() });
  const hiding = await run();
  for (const path of all.slice(4)) rmSync(path.replace(/\.jpg$/, ".txt"));
  const lacking = await run();
  expect(readFileSync(lacking.model).equals(readFileSync(hiding.model))).toBe(true);
  expect(hiding.pseudoLabels!.precision).toBeTypeOf("number");
  expect(lacking.pseudoLabels).toEqual({ ...hiding.pseudoLabels, precision: null, recall: null });
  const reports = [hiding, lacking].map(({ report }) => readFileSync(report, "utf8"));
  expect(reports.map((page) => page.includes("against the hidden labels"))).toEqual([true, false]);
  expect(reports[1]).toContain('alt="Pseudo-labels on ');
});

it.each([
  [
    { method: "dense-teacher", detector: "faster-rcnn-r50" },
    /works with --detector.*fcos-r18.*works with --method.*soft-teacher/s,
  ],
  [{ method: "mean-teacher", distill: "yolov8n" }, /Only --method kd-ssgd/],
] as const)("refuses %j before it writes anything", async (options, message) => {
  const out = join(scratchFolder(), "run");
  await expect(train({ data: [photos], labeled: 0.25, out, ...options })).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
});
