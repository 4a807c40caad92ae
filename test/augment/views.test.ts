import * as fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { drawColorMap, SAME_COLORS } from "../../src/augment/color.js";
import { footprint, photoToView, viewToPhoto, wholeOf, within } from "../../src/augment/patch.js";
import { renderViews } from "../../src/augment/render.js";
import { drawPatch, drawView, labelsInView } from "../../src/augment/training-views.js";
import { area, type Box } from "../../src/boxes/box.js";
import { plainPatch } from "../../src/inference/predict.js";
import { Random } from "../../src/random/random.js";
import { startEngine } from "../../src/tensor/engine.js";
import { chooseRuntime } from "../../src/tensor/runtime.js";
import { scope } from "../../src/tensor/scope.js";
import { chooseSpin } from "../../src/training/scale.js";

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

it("keeps a turned crop inside its photo, with the box around an oval's pixels", () => {
  const oval = { x1: 120, y1: 100, x2: 170, y2: 126, classId: 0 };
  const wide = { path: "oval", width: 260, height: 200 };
  const data = Uint8Array.from({ length: 260 * 200 * 3 }, (_, at) => {
    const [x, y] = [(Math.floor(at / 3) % 260) + 0.5, Math.floor(at / 780) + 0.5];
    return at % 3 === 0 && Math.hypot((x - 145) / 25, (y - 113) / 13) < 1 ? 255 : 0;
  });
  const from = { photo: wide, region: wholeOf(wide), boxes: [oval], ignored: [] };
  const spinning = { ...settings, zoom: 1.2, mosaic: 0, mixup: 0, focus: 1, spin: 1 };
  let whole = 0;
  for (let seed = 0; seed < 60; seed++) {
    const view = drawView(from, [from], 96, spinning, new Random(seed));
    const [patch] = view.layers[0].patches;
    expect(patch.tilt).toBeDefined();
    expect(within(footprint(patch), from.region)).toEqual(footprint(patch));
    const [box] = view.boxes;
    if (!box || Math.min(box.x1, box.y1, 96 - box.x2, 96 - box.y2) < 1) continue;
    const photos = new Map([[wide.path, { ...wide, data }]]);
    const runtime = chooseRuntime({ precision: "fp32" });
    const image = scope(() => renderViews([view], photos, runtime).floats());
    const lit = [...Array(96 * 96).keys()].filter((at) => image[at] > 0.5);
    const [xs, ys] = [lit.map((at) => at % 96), lit.map((at) => Math.floor(at / 96))];
    const drawn = [Math.min(...xs), Math.min(...ys), Math.max(...xs) + 1, Math.max(...ys) + 1];
    [box.x1, box.y1, box.x2, box.y2].forEach((side, at) =>
      expect(Math.abs(side - drawn[at])).toBeLessThan(1.5),
    );
    whole++;
  }
  expect(whole).toBeGreaterThan(15);
});

it("turns crops by any angle only for a few objects that are about as wide as long", () => {
  const labeled = (count, length) => [
    { ...photo, boxes: Array(count).fill({ x1: 0, y1: 0, x2: length, y2: 20, classId: 0 }) },
  ];
  expect(chooseSpin(labeled(80, 25))).toBeGreaterThan(0);
  expect(chooseSpin(labeled(80, 50))).toBe(0);
  expect(chooseSpin(labeled(900, 25))).toBe(0);
});
