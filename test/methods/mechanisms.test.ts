import { join } from "node:path";
import * as fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { buildDetector } from "../../src/detectors/build.js";
import { capabilitiesOf } from "../../src/detectors/capabilities.js";
import { BranchWeights } from "../../src/methods/branch-weights.js";
import { bestLocations, denseLosses } from "../../src/methods/dense-labels.js";
import { assignLabels } from "../../src/methods/efficient-teacher.js";
import { FeatureDistillation } from "../../src/methods/feature-distillation.js";
import { splitScore } from "../../src/methods/score-mixture.js";
import { spreadsOf } from "../../src/methods/second-opinion.js";
import { Random } from "../../src/random/random.js";
import { gradients, noGrad } from "../../src/tensor/autograd.js";
import { bridge } from "../../src/tensor/bridge.js";
import { DType } from "../../src/tensor/dtype.js";
import { zeros } from "../../src/tensor/operators.generated.js";
import { chooseRuntime } from "../../src/tensor/runtime.js";
import { scope } from "../../src/tensor/scope.js";
import { floatTensor } from "../../src/tensor/tensor.js";
import type { TrainingData } from "../../src/training/plan.js";
import { device } from "../device.js";
import { scratchFolder } from "../scratch.js";
import { sit, type Sitting, tinyData } from "../training/sitting.js";

let data: TrainingData;
beforeAll(async () => void (data = await tinyData()));

const tensor = (values: number[], shape: number[]) => floatTensor(values, shape, device);
const box = (x1, y1, x2, y2, score = 1, classId = 0) => ({ x1, y1, x2, y2, score, classId });
const exact = () => chooseRuntime({ device, precision: "fp32" });

describe("branch-adaptive weighting", () => {
  /** The term of a loss of 2, and its slopes by the log-variance and by the loss. */
  function termAfter(history: number[], logVariance: number) {
    const weights = new BranchWeights(["own", "other"]).place(exact());
    noGrad(() => void weights.logVariances.fill_(logVariance));
    for (const loss of history) weights.observe("own", loss);
    const values = scope(() => {
      const loss = tensor([2], []).requiresGrad_();
      weights.bound();
      const term = weights.term("own", loss);
      const [byVariances, byLoss] = gradients(term, [weights.logVariances, loss]);
      return [term.item(), ...byVariances!.floats(), byLoss!.item()];
    });
    weights.dispose();
    return values;
  }

  it("matches a worked example of equations 12 to 15, gradient included", () => {
    // r = 1.6 / 2, so the weight is exp(-0.5 + 0.8 / 2) = 0.9048.
    expect(termAfter([9, 2, 1.6], 0.5)).toEqual(
      [2.0597, -1.3097, 0, 0.9048].map((value) => expect.closeTo(value, 4)),
    );
  });

  it.each([
    [[], 1],
    [[3], 1],
    [[0, 0], 1],
    [[0, 1], 2],
    [[1, 0], 0.5],
  ])("takes losses of %j as a ratio of %f", (history, ratio) => {
    expect(termAfter(history, 0).at(-1)).toBeCloseTo(Math.exp(ratio / 2), 5);
  });

  it("bounds a weight, and leaves it a gradient to come back by", () => {
    const [, slope, , weight] = termAfter([], -50);
    expect(weight).toBeCloseTo(Math.exp(4.5), 2);
    expect(slope).toBeLessThan(0);
  });
});

it("distils by the mean over levels of the squared error, into the small network alone", () => {
  scope(() => {
    const level = (value: number, images: number, stride: number) => ({
      map: zeros([images, 2, 32 / stride, 32 / stride], { device })
        .add(value)
        .requiresGrad_(),
      stride,
    });
    const [small, large] = [
      [level(1, 1, 8), level(0, 1, 32)],
      [level(50, 3, 4), level(3, 3, 8), level(4, 3, 16)],
    ];
    const loss = new FeatureDistillation(small, large).loss(small, large);
    expect(loss.item()).toBeCloseTo((2 ** 2 + 4 ** 2) / 2, 5);
    const slopes = gradients(
      loss,
      [...small, ...large].map(({ map }) => map),
    );
    expect(slopes.map((slope) => slope !== null)).toEqual([true, true, false, false, false]);
  });
});

describe("KD-SSGD's switches", () => {
  async function run(switches: object) {
    let modules: string[] = [];
    const { pseudoLabeled, history } = await sit(
      data,
      {
        network: { width: 1 / 4 },
        method: { kind: "kd-ssgd", burnIn: 0, minScore: 0.5, ...switches },
      },
      {
        steps: 1,
        device,
        method(context, own) {
          const method = own(context);
          modules = Object.keys(method.modules!);
          const seeing =
            (...boxes: object[]) =>
            (output) =>
              output.classLogits.unbind().map(() => boxes);
          context.teacher.decode = seeing(box(10, 10, 50, 50, 0.9), box(60, 60, 80, 80, 0.9));
          method.distilled!.decode = seeing(box(14, 12, 54, 52, 0.6));
          return method;
        },
      },
    );
    const { boxes, region } = pseudoLabeled[0]!;
    const labels = boxes.map(({ score, y1 }: never) => [score, y1 - region.y1]);
    return { labels, modules, losses: Object.keys(history.stretches[0]!.losses) };
  }

  it("fuses both networks' boxes, so that the teacher's alone scores half", async () => {
    const { labels, modules, losses } = await run({});
    expect(labels).toEqual([[expect.closeTo(0.75, 6), expect.closeTo(10.8, 6)]]);
    expect(modules).toEqual(["distilled", "distillation", "weights"]);
    expect(losses).toEqual(expect.arrayContaining(["distilled", "features", "unlabeled"]));
  });

  it("leaves each part out when it is off", async () => {
    const { labels, modules, losses } = await run({
      fusion: false,
      featureDistillation: false,
      adaptiveWeights: false,
    });
    expect(labels).toEqual([
      [0.9, 10],
      [0.9, expect.closeTo(60, 6)],
    ]);
    expect(modules).toEqual(["distilled"]);
    expect(losses).not.toContain("features");
  });
});

it("gives Dense Teacher's loss at the batch's best locations, as worked by hand", () => {
  scope(() => {
    const logit = (chance: number) => Math.log(chance / (1 - chance));
    const outputs = (chances: number[], width: number) => ({
      logits: tensor(chances.map(logit), [2, 2, 1]),
      boxes: tensor(
        chances.flatMap(() => [0, 0, width, 10]),
        [2, 2, 4],
      ),
    });
    const labels = bestLocations(outputs([0.1, 0.2, 0.6, 0.9], 10), 2);
    expect(labels.map((own) => own.map(({ location }) => location))).toEqual([[], [1, 0]]);
    const losses = denseLosses(outputs([0.5, 0.5, 0.5, 0.5], 5), labels);
    const gaps = [0.5, 0.5, 0.1, 0.4].reduce((sum, gap) => sum + gap ** 2, 0);
    expect(losses.class!.item()).toBeCloseTo((4 * Math.LN2 * gaps) / 1.5, 4);
    expect(losses.box!.item()).toBeCloseTo(0.5, 4);
  });
});

describe("Efficient Teacher", () => {
  it("sorts boxes into sure, doubtful with sound sides, and doubtful", () => {
    const [sure, torn, faint] = [
      box(0, 0, 9, 9, 0.7),
      box(20, 0, 29, 9, 0.55),
      box(40, 0, 49, 9, 0.3),
    ];
    expect(
      assignLabels([sure, torn, { ...torn, score: 0.45, classId: 1 }, faint], [0.6, 0.6]),
    ).toEqual([
      sure,
      { ...torn, chance: 0.55, isLoose: false },
      { ...faint, chance: 0.3, isLoose: true },
    ]);
  });

  it("puts its threshold between mistakes and objects", async () => {
    const counts = fc.integer({ min: 40, max: 300 });
    await fc.assert(
      fc.property(fc.nat(), counts, counts, (seed, mistakes, objects) => {
        const random = new Random(seed);
        const low = Array.from({ length: mistakes }, () => random.normal(0.15, 0.03));
        const high = Array.from({ length: objects }, () => random.normal(0.7, 0.07));
        expect(splitScore(random.shuffled([...low, ...high]))).toBe(Math.min(...high));
      }),
      { seed: 1, numRuns: 30 },
    );
    expect(splitScore([0.25, 0.25, 0.25])).toBeUndefined();
  });
});

it("measures Soft Teacher's spread as the jitter that the teacher fails to undo", () => {
  const own = box(100, 100, 140, 180);
  const spreadWith = (refine: (regions: object[][]) => object[][]) =>
    spreadsOf({ regions: () => ({ refine }) } as never, null, [[own]], {
      leastScore: 0,
      random: new Random(1),
    })[0]![0];
  expect(spreadWith((regions) => regions.map((copies) => copies.map(() => own)))).toBe(0);
  expect(spreadWith((regions) => regions)).toBeCloseTo(0.06, 1);
  expect(spreadWith((regions) => regions)).toBeGreaterThan(0.03);
});

describe.each([
  "yolov8n",
  "yolov5n",
  "fcos-r18",
  "faster-rcnn-r18",
  "rtdetr-r18",
  "deformable-detr",
] as const)("%s", (name) => {
  const build = () =>
    buildDetector({ name, classCount: 2, width: 1 / 8, frozenNorm: false }).place(exact());

  it("has the capabilities that its name promises", () => {
    const detector = build();
    const members = ["features", "dense", "regions"].filter((member) => member in detector);
    detector.dispose();
    expect(capabilitiesOf(name).filter((each) => each !== "doubt")).toEqual(members);
  });

  it.runIf(capabilitiesOf(name).includes("doubt"))("heeds doubts, and a view's weight", () => {
    const detector = build();
    const images = zeros([1, 3, 64, 64]).uniform_().to(device, DType.float32);
    const lossesOf = (doubts: object, weight = 1) =>
      noGrad(() => {
        bridge().setSeed(1);
        const targets = [{ boxes: [{ ...box(8, 12, 40, 44), ...doubts }], ignored: [], weight }];
        const losses = detector.loss(detector.forward(images, targets), targets);
        return Object.fromEntries(Object.entries(losses).map(([key, loss]) => [key, loss.item()]));
      });
    const [sure, loose, faint] = [
      lossesOf({}),
      lossesOf({ isLoose: true }),
      lossesOf({ chance: 0.2 }),
    ];
    expect([sure.box! > 0, loose.box, loose.class]).toEqual([
      true,
      0,
      expect.closeTo(sure.class!, 4),
    ]);
    expect(faint.class).not.toBeCloseTo(sure.class!, 3);
    expect(Object.values(lossesOf({}, 0)).some((loss) => loss !== 0)).toBe(false);
    for (const each of [detector, images]) each.dispose();
  });
});

it.each(["mean-teacher", "soft-teacher", "kd-ssgd"] as const)(
  "%s lowers its threshold to a teacher whose scores are all low, and resumes with it",
  async (kind) => {
    // Every view has one box, of a score far under the default thresholds.
    const timid: Sitting["method"] = (context, own) => {
      context.teacher.decode = ({ classLogits }, minScore) =>
        Array.from({ length: classLogits.size(0) }, () =>
          [box(0, 0, 60, 60, 0.15)].filter(({ score }) => score >= minScore),
        );
      return own(context);
    };
    const recipe = { network: { width: 0.25 }, method: { kind, burnIn: 0 } };
    const checkpointPath = join(scratchFolder(), "checkpoint");
    const whole = await sit(data, recipe, { method: timid, steps: 12 });
    expect(whole.history.stretches.some(({ pseudoLabels }) => pseudoLabels > 0)).toBe(true);
    await sit(data, recipe, { method: timid, steps: 12, checkpointPath, stopAfter: 3 });
    const resumed = await sit(data, recipe, { method: timid, steps: 12, checkpointPath });
    expect(resumed.state.equals(whole.state)).toBe(true);
  },
);
