import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { decodePhoto } from "../../src/photos/decode.js";
import { learntDepth } from "../../src/photos/depth.js";
import { folderWith } from "../datasets/files.js";
import { tiff } from "./tiff.js";

/** A photo of 8x8 pixels of one colour. */
const plain = (Samples, color, tags) =>
  tiff(Samples.from(Array(64).fill(color).flat()), 8, 8, tags);

async function colorsOf(files, rule) {
  const root = await folderWith(files);
  const colors = [];
  for (const name of Object.keys(files)) {
    const { data } = await decodePhoto(join(root, name), { width: 3, height: 3 }, rule);
    colors.push([...data.subarray(0, 3)]);
  }
  return colors;
}

const near = (...levels) => levels.map((level) => expect.closeTo(level, -0.6));
const grey = (level) => near(level, level, level);

test.each([
  ["10 bits", plain(Uint16Array, [802, 401, 201])],
  ["12 bits", plain(Uint16Array, [3212, 1606, 803])],
  ["14 bits", plain(Uint16Array, [12849, 6425, 3212])],
  ["16 bits", plain(Uint16Array, [51400, 25700, 12850])],
  ["12 bits with a sign", plain(Int16Array, [3212, 1606, 803])],
  ["floats up to 1", plain(Float32Array, [200 / 255, 100 / 255, 50 / 255])],
  ["floats up to 255", plain(Float32Array, [200, 100, 50])],
  ["near infrared as a fourth band", plain(Uint8Array, [200, 100, 50, 3], { 338: 0 })],
  ["the same at 12 bits", plain(Uint16Array, [3212, 1606, 803, 900], { 338: 0 })],
])("a TIFF of %s", async (_, file) => {
  expect(await colorsOf({ "a.tif": file })).toEqual([near(200, 100, 50)]);
});

test("a TIFF's transparent parts become white", async () => {
  const file = plain(Uint8Array, [200, 100, 50, 0], { 338: 2 });
  expect(await colorsOf({ "a.tif": file })).toEqual([grey(255)]);
});

test("a TIFF in CIELAB", async () => {
  // sRGB's middle grey, 119, has a lightness of 50.
  const file = plain(Uint8Array, [128, 0, 0], { 262: 8 });
  expect(await colorsOf({ "a.tif": file })).toEqual([grey(119)]);
});

test("a sound photo in an encoding that is not read is not called damaged", async () => {
  for (const tags of [{ 258: 12 }, { 259: 34712 }]) {
    const file = plain(Uint16Array, [1], tags);
    await expect(colorsOf({ "a.tif": file })).rejects.toThrow(/is not read.*Save it as/);
  }
});

const NIGHT = plain(Uint16Array, [803]);
const DAY = plain(Uint16Array, [3212]);

test("a series has one scaling, so that its dark frames stay dark", async () => {
  const png = await sharp(NIGHT).toColourspace("grey16").png().toBuffer();
  const files = { "1.tif": NIGHT, "2.tif": DAY, "3.png": png, "other/1.tif": NIGHT };
  expect(await colorsOf(files)).toEqual([grey(50), grey(200), grey(50), grey(200)]);
});

test("a model keeps the scaling that it learnt, unless the camera is plainly another", async () => {
  const root = await folderWith({ "a/1.tif": NIGHT, "b/1.tif": DAY });
  const rule = await learntDepth(["a/1.tif", "b/1.tif"].map((own) => ({ path: join(root, own) })));
  expect(rule).toEqual({ bitDepth: 12 });
  const files = { "dim/1.tif": NIGHT, "deep/1.tif": plain(Uint16Array, [51400]) };
  expect(await colorsOf(files, rule)).toEqual([grey(50), grey(200)]);
  expect(await colorsOf({ "1.tif": DAY }, {})).toEqual([grey(12)]);
});
