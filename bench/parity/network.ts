import { buildDetector } from "../../src/detectors/build.js";
import type { Detector, Target } from "../../src/detectors/detector.js";
import { type State } from "../../src/nn/module.js";
import { Random } from "../../src/random/random.js";
import { gradients, noGrad } from "../../src/tensor/autograd.js";
import { bridge } from "../../src/tensor/bridge.js";
import { stack, zeros } from "../../src/tensor/operators.generated.js";
import { chooseRuntime } from "../../src/tensor/runtime.js";
import type { Tensor } from "../../src/tensor/tensor.js";

export const CLASSES = 3;

/** Overlapping boxes of all sizes, one of them under a stride wide, and an image with none. */
export function seededTargets(images: number, side: number, count: number): Target[] {
  const random = new Random("targets");
  return Array.from({ length: images }, (_, image) => ({
    ignored: [],
    boxes: Array.from({ length: image === 1 ? 0 : count }, (_, at) => {
      const [width, height] = [at === 0 ? 5 : random.uniform(12, 90), random.uniform(12, 90)];
      const [x1, y1] = [random.uniform(0, side - width), random.uniform(0, side - height)];
      return { x1, y1, x2: x1 + width, y2: y1 + height, classId: random.integer(CLASSES) };
    }),
  }));
}

/** A YOLOv8n in fp32 and a batch for it, the same on every machine. Call it inside a scope. */
export function seededCase(): { detector: Detector; images: Tensor; targets: Target[] } {
  bridge().setSeed(1);
  const detector = buildDetector({ name: "yolov8n", classCount: CLASSES });
  // Boxes start near the size of the true ones, so that cells are contested as in real training.
  noGrad(() => {
    for (const [name, bias] of detector.parameters()) {
      if (/boxes\.\d\.output\.bias/.test(name)) bias.reshape([4, 16]).narrow(1, 4, 12).fill_(-3);
    }
  });
  detector.place(chooseRuntime({ precision: "fp32" }));
  return {
    detector,
    images: zeros([3, 3, 128, 128]).uniform_(),
    targets: seededTargets(3, 128, 8),
  };
}

export function lossesAndGradients(
  detector: Detector,
  images: Tensor,
  targets: Target[],
): { losses: number[]; slopes: State } {
  const losses = Object.values(detector.loss(detector.forward(images), targets));
  const parameters = detector.parameters();
  const slopes = gradients(stack(losses).sum(), [...parameters.values()]);
  return {
    losses: losses.map((loss) => loss.item()),
    slopes: new Map([...parameters.keys()].map((name, at) => [name, slopes[at]!])),
  };
}
