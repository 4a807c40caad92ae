import * as fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { drawColorMap, SAME_COLORS } from "../../src/augment/color.js";
import { photoToView, viewToPhoto, wholeOf } from "../../src/augment/patch.js";
import { renderViews } from "../../src/augment/render.js";
import { drawPatch, drawView, labelsInView } from "../../src/augment/training-views.js";
import { area, type Box } from "../../src/boxes/box.js";
import { plainPatch } from "../../src/inference/predict.js";
import { Random } from "../../src/random/random.js";
import { startEngine } from "../../src/tensor/engine.js";
import { chooseRuntime } from "../../src/tensor/runtime.js";
import { scope } from "../../src/tensor/scope.js";

beforeAll(() => startEngine());

/** A black photo with one pure red rectangle. */
const photo = { path: "red", width: 150, height: 90 };
const red = { x1: 30, y1: 20, x2: 70, y2: 44, classId: 0 };
const data = Uint8Array.from({ length: 150 * 90 * 3 }, (_, at) => {
  const [x, y] = [Math.floor(at / 3) % 150, Math.floor(at / 450)];
  return at % 3 === 0 && x >= red.x1 && x < red.x2 && y >= red.y1 && y < red.y2 ? 255 : 0;
});
const pixels = new Map([[photo.path, { ...photo, data }]]);
const source = { photo, region: wholeOf(photo), boxes: [red], ignored: [] };
const settings = {
  zoom: 1.6,
  stretch: 1.3,
  color: 0,
  turns: true,
  mosaic: 0.5,
  mixup: 0.5,
  focus: 0.7,
};
const render = (view: Parameters<typeof renderViews>[0][0]) =>
  scope(() => renderViews([view], pixels, chooseRuntime({ precision: "fp32" })).floats());

it("puts boxes where their objects' pixels land, through zoom, turns, mosaic and mixup", async () => {
  await fc.assert(
    fc.property(fc.nat(), fc.constantFrom(64, 128), (seed, side) => {
      const view = drawView(source, [source], side, settings, new Random(seed));
      const image = render(view);
      const regions = [...view.boxes, ...view.ignored];
      const covers = (x: number, y: number, margin: number) => (box: Box) =>
        x > box.x1 - margin && x < box.x2 + margin && y > box.y1 - margin && y < box.y2 + margin;
      let misplaced = 0;
      for (let at = 0; at < side * side; at++) {
        const [x, y] = [(at % side) + 0.5, Math.floor(at / side) + 0.5];
        const isRed = image[at]! - image[at + side * side]! > 0.3;
        if (isRed ? !regions.some(covers(x, y, 1)) : regions.some(covers(x, y, -1))) misplaced++;
      }
      expect(misplaced).toBe(0);
    }),
    { seed: 1, numRuns: 150 },
  );
});

it("maps a box back from any view to where it was", async () => {
  await fc.assert(
    fc.property(fc.nat(), (seed) => {
      const patch = drawPatch(
        source,
        { x1: 10, y1: 0, x2: 64, y2: 90 },
        settings,
        new Random(seed),
      );
      const back = viewToPhoto(photoToView(red, patch), patch);
      for (const side of ["x1", "y1", "x2", "y2"] as const)
        expect(back[side]).toBeCloseTo(red[side], 8);
    }),
    { seed: 1 },
  );
});

it("ignores an object that is mostly cut off, but teaches one larger than the crop", () => {
  const sliver = labelsInView(source, plainPatch(photo, { x1: 65, y1: 0, x2: 150, y2: 90 }));
  expect([sliver.boxes, sliver.ignored.map(area)]).toEqual([[], [expect.closeTo(5 * 24)]]);
  expect(
    labelsInView(source, plainPatch(photo, { x1: 35, y1: 25, x2: 45, y2: 35 })).boxes,
  ).toHaveLength(1);
});

it("applies a colour map, which at strength 0 changes nothing", () => {
  const unchanged = drawColorMap(new Random(1), 0);
  expect(unchanged.matrix).toEqual(SAME_COLORS.matrix.map((value) => expect.closeTo(value)));
  const color = { matrix: [0, 0.5, 0, 0, 0, 0, 0, 0, 0], offset: [0, 0, 0.25] };
  const patches = [plainPatch(photo, { x1: 30, y1: 20, x2: 31, y2: 21 })];
  expect([...render({ width: 1, height: 1, layers: [{ patches, color }] })]).toEqual([
    0,
    expect.closeTo(0.5),
    0.25,
  ]);
});
