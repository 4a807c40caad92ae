import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { Yolo } from "../../src/detectors/yolo/yolo.js";
import { PhotoStore } from "../../src/augment/photo-store.js";
import { buildMethod } from "../../src/methods/build.js";
import type { Method, MethodContext } from "../../src/methods/method.js";
import { Conv2d } from "../../src/nn/conv.js";
import { startEngine } from "../../src/tensor/engine.js";
import { stack } from "../../src/tensor/operators.generated.js";
import { chooseRuntime } from "../../src/tensor/runtime.js";
import { liveTensors } from "../../src/tensor/tensor.js";
import { Examiner } from "../../src/training/examiner.js";
import { deservesKeeping } from "../../src/training/history.js";
import { Learner } from "../../src/training/learner.js";
import { runTraining } from "../../src/training/loop.js";
import { completeRecipe, planTraining, type TrainingData } from "../../src/training/plan.js";
import { type RecipeInput, recipeSchema } from "../../src/training/recipe.js";
import { gatherData } from "../../src/workflows/train/gather.js";
import { scratchFolder } from "../scratch.js";
import { tinyTrial } from "./tiny-trial.js";

let data: TrainingData;

beforeAll(async () => {
  await startEngine();
  data = await gatherData({ data: [(await tinyTrial(4)).photos], unlabeled: [] }, 0, expect.fail);
});

interface Sitting {
  steps?: number;
  stopAfter?: number;
  checkpointPath?: string;
  method?: (context: MethodContext) => Method;
}

async function sit(
  given: RecipeInput,
  { steps = 16, stopAfter, method, ...sitting }: Sitting = {},
) {
  const recipe = completeRecipe(
    recipeSchema.parse({ size: 128, crop: 64, batch: 4, ...given }),
    data,
    "cpu",
  );
  const plan = planTraining(recipe, data);
  const store = new PhotoStore(expect.fail);
  const learner = new Learner(
    plan,
    chooseRuntime(),
    store,
    method ?? ((context) => buildMethod(recipe.method, context)),
  );
  const stop = new AbortController();
  const tensorCounts: number[] = [];
  const outcome = await runTraining({
    ...{
      plan,
      learner,
      store,
      budget: { steps },
      startedAt: performance.now(),
      signal: stop.signal,
    },
    examiner: new Examiner(plan, data, store, { steps }),
    checkpointPath: sitting.checkpointPath ?? join(scratchFolder(), "checkpoint"),
    onProgress: () => tensorCounts.push(liveTensors()) === stopAfter && stop.abort(),
  });
  const weights = Buffer.concat(
    [...learner.average.state().values()].map((tensor) => tensor.bytes()),
  );
  learner.dispose();
  return { ...outcome, weights, tensorCounts };
}

// Thresholds this low let a barely trained teacher give pseudo-labels.
describe.each([
  { kind: "supervised" },
  { kind: "mean-teacher", burnIn: 0.25, minScore: 0.005 },
  { kind: "weed-teacher", burnIn: 0.25, lowestThreshold: 0.005 },
] as const)("$kind", (method) => {
  it("resumes to exactly the weights of an unbroken run, and leaks no tensor", async () => {
    const before = liveTensors();
    const whole = await sit({ method });
    expect(new Set(whole.tensorCounts).size).toBe(1);
    if (method.kind !== "supervised")
      expect(whole.history.stretches.at(-1)!.pseudoLabels).toBeGreaterThan(0);

    const checkpointPath = join(scratchFolder(), "checkpoint");
    const first = await sit({ method }, { checkpointPath, stopAfter: 10 });
    expect([first.status, first.clock.steps, existsSync(checkpointPath)]).toEqual([
      "interrupted",
      10,
      true,
    ]);
    const second = await sit({ method }, { checkpointPath });
    expect([second.status, second.tensorCounts.length]).toEqual(["finished", 6]);
    expect(second.weights.equals(whole.weights)).toBe(true);
    expect(first.weights.equals(whole.weights)).toBe(false);
    expect(liveTensors()).toBe(before);
  });
});

it.each(["mean-teacher", "weed-teacher"] as const)(
  "%s has finite losses when its teacher finds nothing",
  async (method) => {
    const blind = vi
      .spyOn(Yolo.prototype, "decode")
      .mockImplementation(({ classLogits }) => classLogits.unbind().map(() => []));
    const { history } = await sit({ method }, { steps: 6 }).finally(() => blind.mockRestore());
    expect([history.stretches.at(-1)!.pseudoLabels, history.setbacks]).toEqual([0, 0]);
  },
);

it("gives another model for another seed", async () => {
  const [a, b] = [await sit({ seed: 1 }, { steps: 2 }), await sit({ seed: 2 }, { steps: 2 })];
  expect(a.weights.equals(b.weights)).toBe(false);
});

it("trains a method's own modules on its losses, under its weighting", async () => {
  const method = ({ student, runtime }: MethodContext): Method => {
    const probe = new Conv2d(64, 1).place(runtime);
    return {
      modules: { probe },
      losses: (_, { output }) => ({
        probe: probe
          .forward(student.features!(output)[0]!.map.detach())
          .float()
          .sub(3)
          .square()
          .sum(),
      }),
      total: (_, losses) => stack([losses.probe!, losses.class!.mul(0)]).sum(),
    };
  };
  const { history } = await sit({ learningRate: 0.02 }, { method });
  const [first, last] = [history.stretches[0]!.losses, history.stretches.at(-1)!.losses];
  expect(last.probe).toBeLessThan(first.probe! / 2);
});

describe("a loss that is not finite", () => {
  const poisoned = (isBad: (step: number) => boolean) => (): Method => ({
    total: ({ index }, losses) =>
      stack(Object.values(losses))
        .sum()
        .mul(isBad(index) ? NaN : 1),
  });
  const isFinite = (weights: Buffer) =>
    new Float32Array(new Uint8Array(weights).buffer).every(Number.isFinite);

  it("is recovered from", async () => {
    const { status, history, weights } = await sit(
      {},
      { steps: 6, method: poisoned((step) => step === 2) },
    );
    expect([status, history.setbacks, isFinite(weights)]).toEqual(["finished", 1, true]);
  });

  it("ends the run with the last good model when it persists", async () => {
    const { status, clock, weights } = await sit({}, { method: poisoned((step) => step >= 2) });
    expect([status, clock.steps, isFinite(weights)]).toEqual(["diverged", 7, true]);
  });
});

describe("the kept model", () => {
  const exam = (map50: number) => ({ step: 0, progress: 0, seconds: 0, map50, map: map50 / 2 });
  const history = { stretches: [], setbacks: 0, exams: [exam(0.9)], best: exam(0.9) };

  it("is the best on unseen photos, and otherwise the latest that has not collapsed", () => {
    expect([0.95, 0.85].map((score) => deservesKeeping(exam(score), history, true))).toEqual([
      true,
      false,
    ]);
    expect([0.85, 0.5].map((score) => deservesKeeping(exam(score), history, false))).toEqual([
      true,
      false,
    ]);
  });

  it("survives a method that ruins the student", async () => {
    const method = (): Method => ({
      total: ({ index }, losses) =>
        stack(Object.values(losses))
          .sum()
          .mul(index < 220 ? 1 : -1),
    });
    const { history: run, exam: kept } = await sit(
      { size: 256, crop: 96, batch: 6 },
      { steps: 260, method },
    );
    expect(run.exams.at(-1)!.map50).toBeLessThan(run.best!.map50 / 2);
    expect([run.best!.step, kept.map50]).toEqual([208, run.best!.map50]);
  });
});
