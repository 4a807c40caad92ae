import sharp from "sharp";
import { expect, test } from "vitest";
import { planTrial } from "../../src/simulate/plan.js";
import { renderFrame } from "../../src/simulate/render.js";
import { trueBoxes } from "../../src/simulate/truth.js";
import { findRegions, splitByRegion } from "../../src/tracking/regions.js";
import { findRims } from "../../src/tracking/rims.js";
import { IN_ROWS, SCATTERED } from "./scenes.js";

const points = (places, dx = 0, dy = 0) => places.map(([x, y]) => ({ x: x + dx, y: y + dy }));

test.each([1, 2, 6])("rims part a photo of %i dishes in reading order", async (dishesPerPhoto) => {
  const plan = planTrial({ dishesPerPhoto, size: 256 });
  const [series] = plan.series;
  const { data, info } = await sharp(await renderFrame(plan, series, 10))
    .raw()
    .toBuffer({ resolveWithObject: true });
  const boxes = trueBoxes(plan, series, 10);
  const regions = findRegions(boxes, findRims({ data, ...info }, 1));
  const found = splitByRegion(boxes, regions).map((part) => [
    part.length,
    ...new Set(part.map(({ dish }) => dish)),
  ]);
  expect(found).toEqual(dishesPerPhoto === 1 ? [] : series.dishes.map(({ name }) => [25, name]));
});

test("without rims, only groups far apart are dishes", () => {
  const twoRows = IN_ROWS.filter((_, at) => at < 5 || at >= 20).flatMap(([x, y]) => [
    [x, y],
    [x + 30, y],
  ]);
  expect(findRegions(points(twoRows), [])).toEqual([]);
  expect(findRegions([...points(SCATTERED), ...points(SCATTERED, 900)], [])).toHaveLength(2);
});

test("two clumps inside one rim are one dish", () => {
  const seeds = [...points(SCATTERED), ...points(SCATTERED, 900)];
  expect(findRegions(seeds, [{ x: 700, y: 250, radius: 800 }])).toEqual([]);
});

test("a stated number of dishes parts groups that lie close", () => {
  const seeds = [0, 420].flatMap((dy) => [0, 420].flatMap((dx) => points(IN_ROWS, dx, dy)));
  const boxes = seeds.map(({ x, y }) => ({ x1: x, y1: y, x2: x, y2: y }));
  expect(splitByRegion(boxes, findRegions(seeds, [], 4)).flat()).toEqual(boxes);
});
