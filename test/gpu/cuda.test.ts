import { join } from "node:path";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { PhotoStore } from "../../src/augment/photo-store.js";
import { renderViews } from "../../src/augment/render.js";
import { patchesOf } from "../../src/augment/view.js";
import { evaluate, setup, train } from "../../src/index.js";
import { Replays } from "../../src/nn/replays.js";
import { noGrad } from "../../src/tensor/autograd.js";
import { bridge } from "../../src/tensor/bridge.js";
import { DType } from "../../src/tensor/dtype.js";
import { Graph } from "../../src/tensor/graph.js";
import { zeros } from "../../src/tensor/operators.generated.js";
import { chooseRuntime } from "../../src/tensor/runtime.js";
import { scope } from "../../src/tensor/scope.js";
import { liveTensors } from "../../src/tensor/tensor.js";
import { completeRecipe, planTraining, type TrainingData } from "../../src/training/plan.js";
import { recipeSchema } from "../../src/training/recipe.js";
import { LabeledSampler } from "../../src/training/sampler.js";
import { gatherData } from "../../src/workflows/train/gather.js";
import { plumule } from "../cli/plumule.js";
import { device } from "../device.js";
import { scratchFolder } from "../scratch.js";
import { launchVariables } from "../training/launch.js";
import { gapOf, learnerOn } from "../training/learners.js";
import { tinyTrial } from "../training/tiny-trial.js";

describe.skipIf(device !== "cuda")("on a CUDA card", () => {
  let [photos, data] = [] as unknown as [string, TrainingData];
  const exact = { device, precision: "fp32" } as const;

  beforeAll(async () => {
    expect((await setup()).device).toBe("cuda:0");
    ({ photos } = await tinyTrial("all"));
    data = await gatherData({ data: [photos], unlabeled: [], val: "none" }, 0, expect.fail);
  });

  it("draws the views that the CPU draws", async () => {
    const recipe = recipeSchema.parse({
      batch: 8,
      augment: { mosaic: 0.5, mixup: 0.5, filters: 0.3 },
    });
    const views = new LabeledSampler(planTraining(completeRecipe(recipe, data, "cpu"), data)).views(
      0,
    );
    const pixels = await new PhotoStore(expect.fail).load(
      views.flatMap(patchesOf).map(({ photo }) => photo),
    );
    const [here, there] = ["cpu", device].map((own) =>
      scope(() => renderViews(views, pixels, chooseRuntime({ ...exact, device: own })).floats()),
    );
    const gap = here!.reduce((sum, value, at) => sum + Math.abs(value - there![at]!), 0);
    expect((255 * gap) / here!.length).toBeLessThan(0.5);
  });

  it.each(["yolov8n", "yolov5n", "yolo12n", "fcos-r18", "rtdetr-soilcuc"] as const)(
    "takes the same step of %s from a graph as without one, and leaks no tensor",
    async (detector) => {
      const before = liveTensors();
      const recipe = {
        detector,
        network: { width: 1 / 4 },
        optimizer: "sgd",
        crop: 96,
        learningRate: 1e-5,
      } as const;
      const run = async () => {
        const { learner, stepAt, weights } = learnerOn(data, recipe, exact);
        const flat = () =>
          scope(() =>
            [...learner.state()].flatMap(([name, tensor]) =>
              name.includes("momentum") ? Array.from(tensor.floats()) : [],
            ),
          );
        for (let index = 50; index < 56; index++) (await stepAt(index))();
        return [flat(), weights(), learner.dispose()] as const;
      };
      const replay = vi.spyOn(Graph.prototype, "replay");
      const [momentum, weights] = await run();
      expect(replay).toHaveBeenCalledTimes(3);
      const eager = vi
        .spyOn(Replays.prototype, "run")
        .mockImplementation((_, images, body) => body(images));
      const [plainMomentum, plainWeights] = await run().finally(() =>
        [replay, eager].map((spy) => spy.mockRestore()),
      );
      expect(
        gapOf(
          momentum,
          plainMomentum,
          momentum.map(() => 0),
        ),
      ).toBeLessThan(0.05);
      expect(
        gapOf(
          weights,
          plainWeights,
          weights.map(() => 0),
        ),
      ).toBeLessThan(1e-3);
      expect(liveTensors()).toBe(before);
    },
  );

  it("queues a step without waiting for the card", async () => {
    const { learner, stepAt } = learnerOn(data, {}, { device });
    for (let index = 50; index < 56; index++) (await stepAt(index))();
    const step = await stepAt(56);
    learner.read();
    const square = zeros([20_000, 20_000], { device });
    noGrad(() => [0, 1, 2, 3].forEach(() => square.matmul(square)));
    const began = performance.now();
    step();
    const queued = performance.now() - began;
    learner.read();
    expect(queued).toBeLessThan((performance.now() - began) / 4);
    for (const each of [square, learner]) each.dispose();
  });

  it("takes a batch in parts when the card fills up", async () => {
    const { learner, stepAt } = learnerOn(data, { size: 640, crop: 640, batch: 32 }, { device });
    const blocks = [];
    bridge().releaseGpuMemory();
    expect(() => {
      for (;;) blocks.push(zeros([2 ** 29], { device, dtype: DType.uint8 }));
    }).toThrow(/out of memory/);
    for (const block of blocks.splice(0, 4)) block.dispose();
    bridge().releaseGpuMemory();
    try {
      for (let index = 50; index < 55; index++) (await stepAt(index))();
      expect(learner.partCount).toBeGreaterThan(1);
      expect(learner.read().filter(({ losses }) => !losses)).toEqual([]);
    } finally {
      for (const each of [...blocks, learner]) each.dispose();
      bridge().releaseGpuMemory();
    }
  });

  it.each(["bf16", "fp16"] as const)(
    "resumes the CPU's checkpoint in %s, to a model that scores the same on both",
    async (precision) => {
      const [out, stop] = [join(scratchFolder(), "run"), new AbortController()];
      const onProgress = ({ kind }: { kind: string }) => kind === "progress" && stop.abort();
      await train({
        data: [photos],
        out,
        val: "none",
        steps: 400,
        batch: 8,
        crop: 96,
        device: "cpu",
        signal: stop.signal,
        onProgress,
      });
      const { model, history } = await train({ out, resume: true, precision });
      expect(history.setbacks).toBe(0);
      const here = await evaluate({ model, data: photos, device: "cpu", precision: "fp32" });
      expect(here.map50).toBeGreaterThan(0.6);
      expect((await evaluate({ model, data: photos, ...exact })).map50).toBeCloseTo(here.map50, 2);
    },
  );

  it("trains on a rank for each card, over NCCL", async () => {
    const args = [
      "train",
      photos,
      "--out",
      join(scratchFolder(), "run"),
      "--steps",
      "45",
      "--json",
    ];
    const variables = await launchVariables(bridge().hardware().gpus);
    const [first] = await Promise.all(variables.map((own) => plumule(args, own)));
    expect(first!.code, first!.stderr).toBe(0);
    expect(JSON.parse(first!.stdout)).toMatchObject({ status: "finished", device: "cuda:0" });
  });
});
