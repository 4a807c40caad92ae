import { beforeAll, describe, expect, it } from "vitest";
import type { Method, MethodContext } from "../../src/methods/method.js";
import { Conv2d } from "../../src/nn/conv.js";
import { stack } from "../../src/tensor/operators.generated.js";
import { deservesKeeping } from "../../src/training/history.js";
import type { TrainingData } from "../../src/training/plan.js";
import { sit, tinyData } from "./sitting.js";

let data: TrainingData;
beforeAll(async () => void (data = await tinyData()));

it("gives another model for another seed", async () => {
  const [a, b] = [
    await sit(data, { seed: 1 }, { steps: 2 }),
    await sit(data, { seed: 2 }, { steps: 2 }),
  ];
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
  const { history } = await sit(data, { learningRate: 0.02 }, { method });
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
      data,
      {},
      { steps: 6, method: poisoned((step) => step === 2) },
    );
    expect([status, history.setbacks, isFinite(weights)]).toEqual(["finished", 1, true]);
  });

  it("ends the run with the last good model when it persists", async () => {
    const { status, clock, weights } = await sit(
      data,
      {},
      { method: poisoned((step) => step >= 2) },
    );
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
      data,
      { size: 256, crop: 96, batch: 6 },
      { steps: 260, method },
    );
    expect(run.exams.at(-1)!.map50).toBeLessThan(run.best!.map50 / 2);
    expect([run.best!.step, kept.map50]).toEqual([208, run.best!.map50]);
  });
});
