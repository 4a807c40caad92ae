import { InferenceSession, Tensor as OnnxTensor } from "onnxruntime-node";
import { beforeAll, describe, expect, it } from "vitest";
import { iou, withSizeBand } from "../../src/boxes/box.js";
import { buildDetector } from "../../src/detectors/build.js";
import type { Detector } from "../../src/detectors/detector.js";
import { countedDetections } from "../../src/evaluation/counted.js";
import { toOnnx } from "../../src/inference/onnx/export.js";
import { paceStatistics } from "../../src/nn/batch-norm.js";
import { copyState } from "../../src/nn/module.js";
import { Optimizer } from "../../src/nn/optimizer.js";
import { measureRanges, useRanges } from "../../src/nn/ranges.js";
import { gradients, noGrad } from "../../src/tensor/autograd.js";
import { bridge } from "../../src/tensor/bridge.js";
import { DType } from "../../src/tensor/dtype.js";
import { startEngine } from "../../src/tensor/engine.js";
import { cat, stack, zeros } from "../../src/tensor/operators.generated.js";
import { chooseRuntime, type Runtime } from "../../src/tensor/runtime.js";
import { scope } from "../../src/tensor/scope.js";
import { liveTensors, type Tensor } from "../../src/tensor/tensor.js";
import { loadStartingWeights } from "../../src/training/starting-weights.js";
import { writeSafetensors } from "../../src/nn/safetensors.js";
import { device } from "../device.js";
import { scratchFolder } from "../scratch.js";

const boxes = [
  { x1: 8, y1: 12, x2: 36, y2: 44, classId: 0 },
  { x1: 56, y1: 20, x2: 88, y2: 50, classId: 1 },
];
const targets = [boxes, []].map((own) => ({ boxes: own, ignored: [] }));

function scene(): Tensor {
  const images = zeros([2, 3, 64, 96]).uniform_({ to: 0.2 }).to(device, DType.float32);
  for (const { x1, y1, x2, y2, classId } of boxes) {
    images
      .select(0, 0)
      .select(0, classId)
      .narrow(0, y1, y2 - y1)
      .narrow(1, x1, x2 - x1)
      .fill_(1);
  }
  return images;
}

const near = (box: object, digits = 3) =>
  Object.fromEntries(
    Object.entries(box).map(([key, value]) => [key, expect.closeTo(value, digits)]),
  );

const narrow = { width: 1 / 8, frozenNorm: false };
const windowed = { ...narrow, window: 96, queries: 12 };

describe.each([
  { name: "sprout", ...narrow, width: 1 / 4 },
  { name: "yolov8n", width: 0.5, nwd: 0.5 },
  { name: "yolov5n", width: 0.5, rate: 1e-2 },
  { name: "yolov9c", width: 1 / 16 },
  { name: "yolo11n", width: 0.5 },
  { name: "yolo12n", width: 0.5 },
  { name: "rtdetr-r18", ...windowed },
  { name: "rtdetr-soilcuc", ...windowed },
  { name: "deformable-detr", ...windowed, width: 1 / 16 },
  { name: "faster-rcnn-r18", ...narrow, nwd: 0.5 },
  { name: "fcos-r18", ...narrow, nwd: 0.5 },
] as const)("$name", ({ rate = 5e-3, ...settings }) => {
  const steps = 150;
  const config = { ...settings, classCount: 2 };
  let [runtime, detector, images] = [] as unknown as [Runtime, Detector, Tensor];
  const found = (model: Detector, input = images, minScore = 0.4) =>
    noGrad(() => model.decode(model.forward(input), minScore));
  const lossOf = (model: Detector, input: Tensor, own: object[]) =>
    stack(Object.values(model.loss(model.forward(input, own as never), own as never))).sum();
  const copyOf = (placed = runtime) => {
    const copy = buildDetector(config).place(placed).setTraining(false);
    copyState(copy.state(), detector.state());
    return copy;
  };

  beforeAll(async () => {
    await startEngine();
    bridge().setSeed(0);
    runtime = chooseRuntime({ device, precision: "fp32" });
    [detector, images] = [buildDetector(config).place(runtime), scope(scene)];
    const parameters = detector.parameters();
    const settings = { kind: "adamw", weightDecay: 0, maxGradientNorm: 10 } as const;
    const optimizer = new Optimizer(parameters, settings);
    for (let step = 1; step <= steps; step++) {
      scope(() => {
        const slopes = gradients(lossOf(detector, images, targets), [...parameters.values()]);
        optimizer.step(slopes, rate * Math.min(step / 10, 1 - step / steps), step);
      });
    }
    optimizer.dispose();
    // The statistics of the last weights, from copies, since a sample's variance is scaled by n / (n - 1).
    paceStatistics(detector, 0);
    noGrad(() => void detector.forward(cat(new Array(16).fill(images))));
    detector.setTraining(false);
  });

  it("overfits a tiny scene, and finds nothing on an empty one", () => {
    const [objects, nothing] = found(detector);
    expect(nothing).toEqual([]);
    expect(objects!.map(({ classId }) => classId).sort()).toEqual([0, 1]);
    for (const box of objects!) expect(iou(box, boxes[box.classId]!)).toBeGreaterThan(0.75);
  });

  it("trains in bf16 on a batch without boxes, and leaks no tensor", () => {
    const before = liveTensors();
    const fast = chooseRuntime({ device, precision: "bf16" });
    const copy = copyOf(fast).setTraining(true);
    const empty = [targets[1]!, { boxes: [], ignored: boxes, weight: 0.5 }];
    scope(() => {
      const loss = lossOf(copy, images.cast(fast.dtype), empty);
      const slopes = gradients(loss, [...copy.parameters().values()]).filter(Boolean);
      expect(loss.item()).toBeGreaterThan(0);
      expect(
        stack(slopes.map((slope) => slope!.norm()))
          .sum()
          .item(),
      ).toBeLessThan(Infinity);
    });
    copy.dispose();
    expect(liveTensors()).toBe(before);
  });

  it.runIf(device === "cpu")("finds the same objects in int8, and leaks no tensor", () => {
    const [before, copy] = [liveTensors(), copyOf().fuse()];
    useRanges(
      copy,
      measureRanges(copy, () => void found(copy)),
    );
    const [[objects, nothing], [exact]] = [found(copy.fuse()), found(detector)];
    copy.dispose();
    expect([objects!.length, nothing]).toEqual([2, []]);
    for (const box of objects!) {
      const own = exact!.find(({ classId }) => classId === box.classId)!;
      expect(iou(box, own)).toBeGreaterThan(0.8);
      expect(box.score).not.toBe(own.score);
    }
    expect(liveTensors()).toBe(before);
  });

  it("keeps boxes in bounds at any aspect", () => {
    const [all] = scope(() => found(detector, zeros([1, 3, 160, 32], { device }).uniform_(), 0));
    expect(all!.length).toBeGreaterThan(0);
    expect(all!.filter(({ x1, y1, x2, y2 }) => x1 < 0 || y1 < 0 || x2 > 32 || y2 > 160)).toEqual(
      [],
    );
  });

  it("gives the same boxes from a copy of its weights, fused or not, and leaks no tensor", () => {
    const before = liveTensors();
    const copy = copyOf();
    expect(found(copy)).toEqual(found(detector));
    expect(found(copy.fuse())[0]).toEqual(found(detector)[0]!.map((box) => near(box)));
    copy.dispose();
    expect(liveTensors()).toBe(before);
  });

  it("carries its classes by name into a model that lists others", async () => {
    const path = `${scratchFolder()}/model.safetensors`;
    await writeSafetensors(path, detector.state(), {});
    const tuned = buildDetector({ ...config, classCount: 3 })
      .place(runtime)
      .setTraining(false);
    const card = { classes: ["red", "green"] } as never;
    const omissions = await loadStartingWeights(tuned, ["blue", "Green", "red"], {
      name: "model",
      path,
      card,
    });
    expect(omissions).toEqual(["New classes: blue."]);
    const known = found(tuned, images, 0.05)[0]!.filter(({ classId }) => classId > 0);
    for (const box of found(detector)[0]!) {
      expect(
        iou(
          box,
          known.find(({ classId }) => classId === 2 - box.classId)!,
        ),
      ).toBeGreaterThan(0.7);
    }
    tuned.dispose();
  });

  it("gives the same objects under ONNX Runtime, on an image other than the recorded one", async () => {
    const copy = copyOf(chooseRuntime({ device: "cpu", precision: "fp32" })).fuse();
    const thresholds = {
      thresholds: [0.2, 0.3],
      sizeThresholds: [
        [0.9, 0.2, 0.5, 0.9],
        [0.9, 0.3, 0.9, 0.9],
      ],
    };
    const session = await InferenceSession.create(
      toOnnx(copy, { width: 128, height: 64 }, thresholds, {}),
    );
    const image = scope(() => images.narrow(0, 0, 1).pad([0, 32], { value: 0.1 }));
    const { objects } = await session.run({ image: new OnnxTensor(image.floats(), image.shape) });
    const expected = countedDetections(
      found(detector, image, 0.1)[0]!.map((box) => withSizeBand(box)),
      thresholds,
    ).flatMap(({ x1, y1, x2, y2, score, classId }) => [x1, y1, x2, y2, score, classId]);
    expect(expected.length).toBeGreaterThan(0);
    expect([...objects!.data]).toEqual(expected.map((value) => expect.closeTo(value, 2)));
    copy.dispose();
  });
});
