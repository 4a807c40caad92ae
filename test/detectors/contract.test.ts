import { beforeAll, describe, expect, it } from "vitest";
import { iou } from "../../src/boxes/box.js";
import { buildDetector } from "../../src/detectors/build.js";
import type { Detector } from "../../src/detectors/detector.js";
import { copyState } from "../../src/nn/module.js";
import { Optimizer } from "../../src/nn/optimizer.js";
import { gradients, noGrad } from "../../src/tensor/autograd.js";
import { bridge } from "../../src/tensor/bridge.js";
import { startEngine } from "../../src/tensor/engine.js";
import { stack, zeros } from "../../src/tensor/operators.generated.js";
import { chooseRuntime, type Runtime } from "../../src/tensor/runtime.js";
import { scope } from "../../src/tensor/scope.js";
import { liveTensors, type Tensor } from "../../src/tensor/tensor.js";

const boxes = [
  { x1: 8, y1: 12, x2: 36, y2: 44, classId: 0 },
  { x1: 56, y1: 20, x2: 88, y2: 50, classId: 1 },
];

function scene(): Tensor {
  const images = zeros([2, 3, 64, 96]).uniform_({ to: 0.2 });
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

describe.each(["yolov8n"] as const)("%s", (name) => {
  const config = { name, classCount: 2 };
  let [runtime, detector, images] = [] as unknown as [Runtime, Detector, Tensor];
  const found = (model: Detector, input = images, minScore = 0.4) =>
    noGrad(() => model.decode(model.forward(input), minScore));

  beforeAll(async () => {
    await startEngine();
    bridge().setSeed(0);
    runtime = chooseRuntime({ precision: "fp32" });
    [detector, images] = [buildDetector(config).place(runtime), scope(scene)];
    const parameters = detector.parameters();
    const settings = { kind: "adamw", weightDecay: 0, maxGradientNorm: 10 } as const;
    const optimizer = new Optimizer(parameters, settings, runtime.layout);
    const targets = [boxes, []].map((own) => ({ boxes: own, ignored: [] }));
    for (let step = 1; step <= 200; step++) {
      scope(() => {
        const loss = stack(
          Object.values(detector.loss(detector.forward(images, targets), targets)),
        ).sum();
        optimizer.step(gradients(loss, [...parameters.values()]), 3e-3 * (1 - step / 200), step);
      });
    }
    optimizer.dispose();
    detector.setTraining(false);
  });

  it("overfits a tiny scene, and finds nothing on an empty one", () => {
    const [objects, nothing] = found(detector);
    expect(nothing).toEqual([]);
    expect(objects!.map(({ classId }) => classId).sort()).toEqual([0, 1]);
    for (const box of objects!) expect(iou(box, boxes[box.classId]!)).toBeGreaterThan(0.8);
  });

  it("keeps boxes in bounds at any aspect", () => {
    const [all] = scope(() => found(detector, zeros([1, 3, 160, 32]).uniform_(), 0));
    expect(all!.length).toBeGreaterThan(0);
    expect(all!.filter(({ x1, y1, x2, y2 }) => x1 < 0 || y1 < 0 || x2 > 32 || y2 > 160)).toEqual(
      [],
    );
  });

  it("gives the same boxes from a copy of its weights, fused or not, and leaks no tensor", () => {
    const before = liveTensors();
    const copy = buildDetector(config).place(runtime).setTraining(false);
    copyState(copy.state(), detector.state());
    expect(found(copy)).toEqual(found(detector));
    const near = (box: object) =>
      Object.fromEntries(
        Object.entries(box).map(([key, value]) => [key, expect.closeTo(value, 3)]),
      );
    expect(found(copy.fuse())[0]).toEqual(found(detector)[0]!.map(near));
    copy.dispose();
    expect(liveTensors()).toBe(before);
  });
});
