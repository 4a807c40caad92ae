import { beforeAll, describe, expect, it } from "vitest";
import type { Method } from "../../src/methods/method.js";
import { recording } from "../../src/tensor/bridge.js";
import { startEngine } from "../../src/tensor/engine.js";
import { stack } from "../../src/tensor/operators.generated.js";
import { liveTensors } from "../../src/tensor/tensor.js";
import type { TrainingData } from "../../src/training/plan.js";
import { gatherData } from "../../src/workflows/train/gather.js";
import { gapOf, learnerOn } from "./learners.js";
import { tinyTrial } from "./tiny-trial.js";

let data: TrainingData;
const cpu = { device: "cpu", precision: "fp32" } as const;

beforeAll(async () => {
  await startEngine();
  data = await gatherData({ data: [(await tinyTrial(4)).photos], unlabeled: [] }, 0, expect.fail);
});

it.each(["yolov8n", "yolov5n", "fcos-r18"] as const)(
  "reads nothing back in a step of %s",
  async (detector) => {
    const { learner, stepAt } = learnerOn(data, { detector, network: { width: 1 / 8 } }, cpu);
    const [step, operators] = [await stepAt(0), new Set<string>()];
    recording((name) => operators.add(name), step);
    expect(operators).toContain("aten::_fused_adamw_");
    expect([...operators].filter((name) => /read|item|nonzero/.test(name))).toEqual([]);
    learner.dispose();
  },
);

describe("a device that is short of memory", () => {
  const holding = (most: number): Method => ({
    losses: (_, { views }) => {
      if (views.length > most) throw new Error("CUDA out of memory. Tried to allocate 2.00 GiB");
      return {};
    },
  });
  const recipe = {
    detector: "fcos-r18",
    network: { width: 1 / 8, frozenNorm: true },
    optimizer: "sgd",
    batch: 6,
  } as const;

  it("takes the batch in parts, to the same weights and losses", async () => {
    const before = liveTensors();
    const runs = [holding(6), holding(2)].map((method) => learnerOn(data, recipe, cpu, method));
    const start = runs[0]!.weights();
    for (const index of [0, 1, 2]) for (const { stepAt } of runs) (await stepAt(index))();
    expect(runs.map(({ learner }) => learner.partCount)).toEqual([1, 4]);
    expect(gapOf(runs[0]!.weights(), runs[1]!.weights(), start)).toBeLessThan(1e-3);
    const [whole, parted] = runs.map(({ learner }) => learner.read().at(-1)!.losses!);
    expect(parted!.class).toBeCloseTo(whole!.class!, 4);
    for (const { learner } of runs) learner.dispose();
    expect(liveTensors()).toBe(before);
  });

  it("stops with advice where one view is too much", async () => {
    const { learner, stepAt } = learnerOn(data, recipe, cpu, holding(0));
    expect(await stepAt(0)).toThrow(/ran out of memory.*--crop/);
    learner.dispose();
  });
});

it("lowers fp16's loss scale until gradients fit, and counts no overflow as a failure", async () => {
  const loud: Method = { total: (_, losses) => stack(Object.values(losses)).sum().mul(300) };
  const recipe = { network: { width: 1 / 8 }, batch: 2 };
  const { learner, stepAt, weights } = learnerOn(data, recipe, { ...cpu, precision: "fp16" }, loud);
  const start = weights();
  (await stepAt(0))();
  expect(weights()).toEqual(start);
  for (let index = 1; index < 10; index++) (await stepAt(index))();
  expect(learner.read().filter(({ losses }) => !losses)).toEqual([]);
  expect(weights().every(Number.isFinite)).toBe(true);
  expect(weights()).not.toEqual(start);
  learner.dispose();
});
