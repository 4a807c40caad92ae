import { beforeAll, expect, it } from "vitest";
import { predictPhotos } from "../../src/inference/predict.js";
import { startEngine } from "../../src/tensor/engine.js";
import { chooseRuntime } from "../../src/tensor/runtime.js";

beforeAll(() => startEngine());

/** Finds white pixels, but no more than it has slots. */
function detectorWith(slots: number) {
  return {
    forward: (images) =>
      images.unbind().map((image) =>
        [...image.select(0, 0).floats().entries()]
          .filter(([, value]) => value > 0.9)
          .slice(0, slots)
          .map(([at]) => [at % image.size(2), Math.floor(at / image.size(2))])
          .map(([x, y]) => ({ x1: x, y1: y, x2: x + 1, y2: y + 1, score: 0.9, classId: 0 })),
      ),
    decode: (out) => out,
    crowded: (out) => out.map(({ length }) => length === slots),
  };
}

it("counts each of more objects than a detector has queries once", () => {
  const photo = { path: "dots", width: 300, height: 220 };
  const data = new Uint8Array(300 * 220 * 3);
  for (let y = 5; y < 220; y += 10) for (let x = 5; x < 300; x += 10) data[(y * 300 + x) * 3] = 255;
  const predictor = { detector: detectorWith(100), runtime: chooseRuntime({ precision: "fp32" }) };
  const pixels = new Map([["dots", { ...photo, data }]]);
  const [found] = predictPhotos(predictor as never, [photo], pixels, {
    minScore: 0.5,
    objectSide: 2,
  });
  expect(found).toHaveLength(30 * 22);
});
