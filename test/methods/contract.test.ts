import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import type { Detector } from "../../src/detectors/detector.js";
import { methodSchema } from "../../src/methods/config.js";
import { methodNames } from "../../src/methods/names.js";
import { liveTensors } from "../../src/tensor/tensor.js";
import type { TrainingData } from "../../src/training/plan.js";
import type { RecipeInput } from "../../src/training/recipe.js";
import { device } from "../device.js";
import { scratchFolder } from "../scratch.js";
import { sit, type Sitting, tinyData } from "../training/sitting.js";

const steps = 8;

let data: TrainingData;
beforeAll(async () => void (data = await tinyData()));

// Thresholds this low let a barely trained teacher give pseudo-labels.
const low = 0.002;
const eager = {
  supervised: {},
  "mean-teacher": { minScore: low },
  "soft-teacher": { minScore: 2 * low, candidateScore: low },
  "dense-teacher": {},
  "efficient-teacher": { lowThreshold: low, highThreshold: 2 * low },
  "small-teacher": { lowestThreshold: low },
  "weed-teacher": { lowestThreshold: low },
  "kd-ssgd": { minScore: low },
  "patient-teacher": { lowestThreshold: low, highestThreshold: low, leastFit: 0, leastShowings: 0 },
};
/** Dense Teacher decodes no boxes, so blinding its teacher would not stop its labels. */
const blind = { "dense-teacher": { locationShare: 0, locationsPerObject: 0 } };

const cases: [keyof typeof eager, RecipeInput["detector"], RecipeInput?][] = [
  ...methodNames.map((kind): [typeof kind, "yolov8n"] => [kind, "yolov8n"]),
  ["soft-teacher", "faster-rcnn-r18"],
  ["dense-teacher", "fcos-r18"],
  ["efficient-teacher", "yolov5n"],
  ["dense-teacher", "yolov5n"],
  ["kd-ssgd", "faster-rcnn-r18", { distill: "fcos-r18" }],
  ["kd-ssgd", "rtdetr-r18", { distill: "yolov8n" }],
];

/** The recipe's own method, after `change` to every detector that may label for it. */
function spying(change: (network: Detector) => void): Sitting["method"] {
  return (context, own) => {
    const method = own(context);
    const modules = [context.teacher, ...Object.values(method.modules ?? {})];
    for (const module of modules) if ("decode" in module) change(module as Detector);
    return method;
  };
}

it("lists the methods that there are settings for", () => {
  expect(methodSchema.options.map(({ shape }) => shape.kind.value)).toEqual(methodNames);
});

describe.each(cases)("%s on %s", (kind, detector, more) => {
  const run = (sitting: Sitting = {}, settings = {}) => {
    const method = { kind, ...(kind !== "supervised" && { burnIn: 0.25 }), ...eager[kind] };
    const network = { width: detector!.startsWith("yolo") ? 1 / 4 : 1 / 16 };
    return sit(
      data,
      { detector, network, size: 96, weights: "none", method: { ...method, ...settings }, ...more },
      { steps, device, ...sitting },
    );
  };
  let whole: Awaited<ReturnType<typeof run>>;
  let leaked: number;
  /** For each pass of a network in inference mode, whether a gradient could flow back into it. */
  const recorded: boolean[] = [];
  const watched = spying((network) => {
    const forward = network.forward.bind(network);
    network.forward = (images, targets) => {
      const output = forward(images, targets);
      const maps = network.training ? [] : network.features!(output);
      recorded.push(...maps.map(({ map }) => map.requiresGrad));
      return output;
    };
  });

  beforeAll(async () => {
    const before = liveTensors();
    whole = await run({ method: watched });
    leaked = liveTensors() - before;
  });

  it("sends no gradient into a teacher", () => {
    expect(new Set(recorded)).toEqual(new Set([false]));
  });

  it("leaks no tensor", () => {
    expect(leaked).toBe(0);
    if (device === "cpu") expect(new Set(whole.tensorCounts).size).toBe(1);
  });

  it.skipIf(kind === "supervised")("learns from unlabelled photos after its burn-in", () => {
    const { stretches, setbacks } = whole.history;
    expect(setbacks).toBe(0);
    const taught = stretches.map(({ losses, pseudoLabels }) => losses.unlabeled ?? pseudoLabels);
    if (device === "cpu") expect(taught[0]).toBeNull();
    expect(Math.max(...taught.map(Number))).toBeGreaterThan(0);
    if (kind !== "dense-teacher")
      expect(stretches.some(({ pseudoLabels }) => pseudoLabels! > 0)).toBe(true);
  });

  it("resumes, on the CPU to exactly the state of an unbroken run", async () => {
    const checkpointPath = join(scratchFolder(), "checkpoint");
    const first = await run({ checkpointPath, stopAfter: 5 });
    const second = await run({ checkpointPath });
    expect([first.status, second.status]).toEqual(["interrupted", "finished"]);
    expect(first.tensorCounts.length + second.tensorCounts.length).toBe(steps);
    if (device === "cpu") expect(second.state.equals(whole.state)).toBe(true);
    expect(first.state.equals(whole.state)).toBe(false);
  });

  it.skipIf(kind === "supervised")("has finite losses with no pseudo-labels", async () => {
    const method = spying((network) => {
      const decode = network.decode.bind(network);
      network.decode = (output) => decode(output, 1);
    });
    const { history } = await run({ method, steps: 3 }, blind[kind]);
    const { losses, pseudoLabels } = history.stretches.at(-1)!;
    expect([pseudoLabels, history.setbacks]).toEqual([0, 0]);
    expect(Object.values(losses).every(Number.isFinite)).toBe(true);
  });
});
