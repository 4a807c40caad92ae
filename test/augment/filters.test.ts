import sharp from "sharp";
import { beforeAll, expect, it } from "vitest";
import { applyFilter } from "../../src/augment/filters.js";
import { Random } from "../../src/random/random.js";
import { DType } from "../../src/tensor/dtype.js";
import { startEngine } from "../../src/tensor/engine.js";
import { scope } from "../../src/tensor/scope.js";
import { fromBytes } from "../../src/tensor/tensor.js";

beforeAll(() => startEngine());

const random = new Random("filters");
const noise = Uint8Array.from({ length: 64 * 96 * 3 }, () => 100 + random.integer(40));
const filtered = (filter) =>
  scope(() => applyFilter(fromBytes(noise, [64, 96, 3], DType.uint8), filter).bytes());
const bySharp = () => sharp(noise, { raw: { width: 96, height: 64, channels: 3 } });
const largestGap = (a, b) =>
  a.reduce((most, value, at) => Math.max(most, Math.abs(value - b[at])), 0);

it("blurs and takes medians as sharp does", async () => {
  const box = { width: 5, height: 5, kernel: new Array(25).fill(1) };
  expect(
    largestGap(filtered({ kind: "blur", side: 5 }), await bySharp().convolve(box).raw().toBuffer()),
  ).toBeLessThanOrEqual(1);
  expect(
    largestGap(filtered({ kind: "median", side: 3 }), await bySharp().median(3).raw().toBuffer()),
  ).toBe(0);
});

it("turns grey, and raises the contrast of a dull image by as much as the limit allows", () => {
  const [red, green, blue] = filtered({ kind: "gray" });
  expect([green, blue]).toEqual([red, red]);
  const range = (values) => Math.max(...values) - Math.min(...values);
  const [mild, strong] = [1, 8].map((clip) => range(filtered({ kind: "clahe", clip })));
  expect(mild).toBeGreaterThan(range(noise));
  expect(strong).toBeGreaterThan(1.5 * mild);
});
