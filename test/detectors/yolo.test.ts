import { beforeAll, describe, expect, it } from "vitest";
import { lossesAndGradients, seededCase } from "../../bench/parity/network.js";
import reference from "../../bench/results/parity-torch.json";
import { buildDetector } from "../../src/detectors/build.js";
import type { Target } from "../../src/detectors/detector.js";
import { CellGrid } from "../../src/detectors/cells.js";
import { startEngine } from "../../src/tensor/engine.js";
import { zeros } from "../../src/tensor/operators.generated.js";
import { scope } from "../../src/tensor/scope.js";

beforeAll(() => startEngine());

it("gives the losses and gradients that PyTorch gave for the same weights", () => {
  scope(() => {
    const { detector, images, targets } = seededCase();
    const { losses, slopes } = lossesAndGradients(detector, images, targets);
    losses.forEach((loss, at) => expect(loss / reference.pytorch.losses[at]!).toBeCloseTo(1, 4));
    for (const [name, norm] of Object.entries(reference.pytorch.gradientNorms)) {
      expect(Math.abs(slopes.get(name)!.norm().item() - norm), name).toBeLessThanOrEqual(
        1e-3 * norm,
      );
    }
  });
});

describe("the loss", () => {
  const lossesFor = (change: (target: Target) => Target) =>
    scope(() => {
      const { detector, images, targets } = seededCase();
      return Object.values(detector.loss(detector.forward(images), targets.map(change))).map(
        (loss) => loss.item(),
      );
    });

  it("scales with the images' weights", () => {
    const doubled = lossesFor((target) => target).map((loss) => expect.closeTo(2 * loss, 4));
    expect(lossesFor((target) => ({ ...target, weight: 2 }))).toEqual(doubled);
  });

  it("makes an untrained head learn the box of a very small object", () => {
    const box = scope(() => {
      const detector = buildDetector({ name: "yolov8n", classCount: 1 });
      const boxes = [{ x1: 25, y1: 25, x2: 33, y2: 33, classId: 0 }];
      const output = detector.forward(zeros([1, 3, 64, 64]).uniform_());
      return detector.loss(output, [{ boxes, ignored: [] }]).box.item();
    });
    expect(box).toBeGreaterThan(0.01);
  });

  it("teaches no background inside ignored regions", () => {
    const everything = [{ x1: 0, y1: 0, x2: 128, y2: 128 }];
    expect(lossesFor(() => ({ boxes: [], ignored: [] }))[1]).toBeGreaterThan(0);
    expect(lossesFor(() => ({ boxes: [], ignored: everything }))).toEqual([0, 0, 0]);
  });
});

it("finds the cells whose centres lie strictly inside a box", () => {
  const grid = new CellGrid([
    { stride: 8, rows: 4, columns: 4 },
    { stride: 16, rows: 2, columns: 2 },
  ]);
  expect(grid.inside(1, { x1: 4, y1: -5, x2: 28, y2: 12 })).toEqual([21, 22, 36, 37]);
});
