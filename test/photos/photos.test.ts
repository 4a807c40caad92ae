import { symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import * as fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { decodePhoto, photoSize } from "../../src/photos/decode.js";
import { drawBoxes } from "../../src/photos/draw.js";
import { findPhotos, markOutputFolder } from "../../src/photos/find.js";
import { frameNumber, groupSeries } from "../../src/photos/series.js";
import { folderWith, noise } from "../datasets/files.js";

const plain = (background, channels = 3) =>
  sharp({ create: { width: 64, height: 32, channels, background } });
const pixelAt = ({ data, width }, x, y) => [...data.subarray((y * width + x) * 3).subarray(0, 3)];
const expectColor = (actual, expected, slack = 6) =>
  actual.forEach((value, at) => expect(Math.abs(value - expected[at])).toBeLessThanOrEqual(slack));

describe("decoding", () => {
  const [brown, grey] = [
    [150, 100, 50],
    [100, 100, 100],
  ];
  test.each([
    ["a.webp", plain("#966432").webp(), brown],
    ["cmyk.jpg", plain("#966432").toColourspace("cmyk").jpeg(), brown],
    ["palette.png", plain("#966432").png({ palette: true }), brown],
    ["deep.png", plain("#966432").toColourspace("rgb16").png(), brown],
    ["deep.tif", plain("#646464").toColourspace("grey16").tiff({ compression: "lzw" }), grey],
    ["grey.jpg", plain("#646464").toColourspace("b-w").jpeg(), grey],
    ["clear.png", plain("#00000000", 4).png(), [255, 255, 255]],
    ["deep-clear-grey.png", plain("#00000000", 4).toColourspace("grey16").png(), [255, 255, 255]],
  ])("%s becomes 8-bit RGB", async (name, image, color) => {
    const path = join(await folderWith({ [name]: await image.toBuffer() }), name);
    for (const size of [undefined, { width: 7, height: 9 }]) {
      const pixels = await decodePhoto(path, size);
      expect(pixels).toMatchObject(size ?? { width: 64, height: 32 });
      expect(pixels.data.length).toBe(pixels.width * pixels.height * 3);
      expectColor(pixelAt(pixels, 3, 3), color, name === "cmyk.jpg" ? 16 : 4);
    }
  });

  test("a mark stays in its place at any size", async () => {
    const mark = { input: await plain("white").resize(16, 12).png().toBuffer(), left: 12, top: 10 };
    const file = await plain("black").composite([mark]).png().toBuffer();
    const path = join(await folderWith({ "a.png": file }), "a.png");
    const sides = [fc.integer({ min: 40, max: 200 }), fc.integer({ min: 24, max: 100 })];
    await fc.assert(
      fc.asyncProperty(...sides, async (width, height) => {
        const pixels = await decodePhoto(path, { width, height });
        expect(pixels).toMatchObject({ width, height });
        let [mass, across, down] = [0, 0, 0];
        for (let y = 3; y < height - 3; y++) {
          for (let x = 3; x < width - 3; x++) {
            const [value] = pixelAt(pixels, x, y);
            mass += value;
            across += value * (x + 0.5);
            down += value * (y + 0.5);
          }
        }
        expect(Math.abs(across / mass - (20 / 64) * width)).toBeLessThan(0.2);
        expect(Math.abs(down / mass - height / 2)).toBeLessThan(0.2);
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  // Where the stored top left corner belongs, as shares of the upright photo, by EXIF's table.
  test.each([
    [1, 0, 0],
    [2, 1, 0],
    [3, 1, 1],
    [4, 0, 1],
    [5, 0, 0],
    [6, 1, 0],
    [7, 1, 1],
    [8, 0, 1],
  ])("orientation %i is turned upright", async (orientation, right, down) => {
    const mark = { input: await plain("white").resize(32, 16).png().toBuffer(), left: 0, top: 0 };
    const stored = await plain("black").composite([mark]).jpeg().toBuffer();
    const file = await sharp(stored).withMetadata({ orientation }).toBuffer();
    const path = join(await folderWith({ "a.jpg": file }), "a.jpg");
    const size = orientation > 4 ? { width: 32, height: 64 } : { width: 64, height: 32 };
    expect(await photoSize(path)).toEqual(size);
    expect(await decodePhoto(path)).toMatchObject(size);
    const small = await decodePhoto(path, { width: 8, height: 12 });
    expectColor(pixelAt(small, right * 7, down * 11), [255, 255, 255]);
  });

  test("damage is named, while a webcam's padding is none", async () => {
    const whole = await noise().jpeg().toBuffer();
    const tables = whole.indexOf("ffc4", 0, "hex");
    const root = await folderWith({
      "cut.jpg": whole.subarray(0, 1500),
      "text.jpg": "hello",
      "padded.jpg": Buffer.concat([whole.subarray(0, -2), Buffer.alloc(20, 1), whole.subarray(-2)]),
      "gap.jpg": Buffer.concat([
        whole.subarray(0, tables),
        Buffer.alloc(2),
        whole.subarray(tables),
      ]),
    });
    for (const name of ["cut.jpg", "text.jpg", "missing.jpg"]) {
      await expect(decodePhoto(join(root, name))).rejects.toMatchObject({
        name: "InputError",
        message: expect.stringContaining(name),
      });
    }
    for (const name of ["padded.jpg", "gap.jpg"])
      expect((await decodePhoto(join(root, name))).width).toBe(100);
  });

  test("a photo past the limit is refused from its header", async () => {
    const file = await noise().jpeg().toBuffer();
    const frame = file.indexOf("ffc0", 0, "hex");
    for (const at of [5, 7]) file.writeUInt16BE(30000, frame + at);
    const path = join(await folderWith({ "a.jpg": file }), "a.jpg");
    await expect(photoSize(path)).rejects.toThrow(/600 megapixels/);
    await expect(decodePhoto(path)).rejects.toThrow(/600 megapixels/);
  });
});

test("finding photos", async () => {
  const names = [
    "d/t10.JPG",
    "d/t2.png",
    "d/._t2.png",
    ".cache/a.jpg",
    "__MACOSX/a.jpg",
    "run/notes.txt",
  ];
  const root = await folderWith(Object.fromEntries(names.map((name) => [name, ""])));
  symlinkSync(root, join(root, "d/loop"));
  symlinkSync(join(root, "d"), join(root, "alias"));
  await markOutputFolder(join(root, "d"));
  await markOutputFolder(join(root, "run"));
  await noise().toFile(join(root, "run/drawn.jpg"));
  const found = await findPhotos([root, join(root, "alias/t2.png")]);
  expect(found.map((path) => relative(root, path))).toEqual(["d/t2.png", "d/t10.JPG"]);
  expect(await findPhotos([join(root, "run")])).toHaveLength(1);
  await expect(findPhotos([join(root, "gone")])).rejects.toThrow(/gone: there is no such/);
  await expect(findPhotos([join(root, "run/notes.txt")])).rejects.toThrow(/no photos/);
});

describe("series", () => {
  test.each([
    [[["d/a1_t1.jpg", "d/a1_t2.jpg"], ["d/a2_t1.jpg"]]],
    [[["d/t1_dish1.jpg", "d/t2_dish1.jpg"], ["d/t1_dish2.jpg"]]],
    [
      [
        ["day1/dish1.jpg", "day2/dish1.jpg"],
        ["day1/dish2.jpg", "day2/dish2.jpg"],
      ],
    ],
    [[["d1/IMG_1.jpg", "d1/IMG_2.jpg"], ["d2/IMG_1.jpg"]]],
    [[["d/a_2024-05-01_10-00.jpg", "d/a_2024-05-02_11-30.jpg"], ["d/b_2024-05-01_10-00.jpg"]]],
    [[["d/P1_JPG.rf.a1.jpg", "d/P1_JPG.rf.b2.jpg"], ["d/P2_JPG.rf.c3.jpg"]]],
  ])("%j", (series) => {
    expect(groupSeries(series.flat())).toEqual(series);
  });

  test("a camera's run is cut into stretches of neighbours", () => {
    const run = Array.from({ length: 120 }, (_, at) => `d/IMG_${at}.jpg`);
    const series = groupSeries(run.toReversed());
    expect(series.map(({ length }) => length)).toEqual(Array(12).fill(10));
    expect(series.flat()).toEqual(run);
  });

  test("frame numbers", () => {
    const names = ["d9/pg1_img041.jpg", "t7_jpg.rf.12ab3.jpg", "d9/dish.jpg"];
    expect(names.map(frameNumber)).toEqual([41, 7, undefined]);
  });
});

test("drawing outlines a box in a copy, whatever its class is called", async () => {
  const pixels = { width: 800, height: 400, data: new Uint8Array(800 * 400 * 3).fill(128) };
  const boxes = [{ x1: 300, y1: 200, x2: 900, y2: 300, classId: 1, score: 0.9 }];
  const root = await folderWith({ "a.jpg": await drawBoxes(pixels, boxes, ["a", "</text><&\0"]) });
  const drawn = await decodePhoto(join(root, "a.jpg"));
  expectColor(pixelAt(drawn, 500, 300), [0x56, 0xb4, 0xe9], 30);
  expectColor(pixelAt(drawn, 500, 250), [128, 128, 128]);
  expect(pixels.data.every((value) => value === 128)).toBe(true);
});
