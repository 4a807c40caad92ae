import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { germinatedClasses } from "../../src/datasets/class-meaning.js";
import { keepLabels } from "../../src/datasets/keep-labels.js";
import { mergeDatasets, withClasses } from "../../src/datasets/merge.js";
import { holdOut } from "../../src/datasets/split.js";
import { folderWith, outline, PHOTO } from "./files.js";

const photo = (path, ...classIds) => ({
  path,
  width: 9,
  height: 9,
  ...(classIds.length > 0 && {
    boxes: classIds.map((classId) => ({ x1: 0, y1: 0, x2: 1, y2: 1, classId })),
  }),
});
const range = (length) => [...Array(length).keys()];
const labeledPaths = (photos) => photos.filter(({ boxes }) => boxes).map(({ path }) => path);

test("a fraction keeps copies together, and a smaller one lies within a larger", async () => {
  const photos = range(120).map((at) => photo(`/d/P${at % 40}_jpg.rf.${at}.jpg`, 0));
  const tenth = labeledPaths(await keepLabels(photos, 0.1, 3));
  expect(tenth).toHaveLength(12);
  expect(new Set(tenth.map((path) => path.split(".")[0])).size).toBe(4);
  expect(labeledPaths(await keepLabels(photos, "0.5", 3))).toEqual(expect.arrayContaining(tenth));
  expect(labeledPaths(await keepLabels(photos, 0.1, 4))).not.toEqual(tenth);
  await expect(keepLabels(photos, 10, 0)).rejects.toThrow(/fraction/);
});

test("a list keeps the labels of its photos alone", async () => {
  const root = await folderWith({
    ...Object.fromEntries([..."abcd"].map((name) => [`train/${name}.jpg`, PHOTO])),
    "valid/a.jpg": PHOTO,
    "good.txt": "\uFEFF./train/a.jpg\r\n\r\ntrain\\b.jpg\n/old/train/c.jpg\n",
    "bad.txt": "train/b.jpg\nvalid/a.jpg",
  });
  const [a, b, c, d] = [..."abcd"].map((name) => join(root, "train", `${name}.jpg`));
  const photos = [photo(a, 0), photo(b), photo(c, 0), photo(d, 0)];
  expect(labeledPaths(await keepLabels(photos, join(root, "good.txt"), 0))).toEqual([a, c]);
  await expect(keepLabels(photos, join(root, "bad.txt"), 0)).rejects.toThrow(
    /line 2: valid\/a.jpg/,
  );
});

test("whole dishes are held out, and the only dish of a class stays", async () => {
  const dishOf = ({ path }) => path.split("_")[0];
  const photos = range(12).flatMap((dish) =>
    range(6).map((time) =>
      photo(`/d/dish${dish}_t${time}.jpg`, ...(time < 3 ? [dish === 0 ? 1 : 0] : [])),
    ),
  );
  await fc.assert(
    fc.property(fc.nat(), (seed) => {
      const { train, val } = holdOut(photos, seed);
      const held = new Set(val.map(dishOf));
      expect(val).toHaveLength(6);
      expect(train).toHaveLength(60);
      expect(train.some((own) => held.has(dishOf(own)))).toBe(false);
      expect(held.has("/d/dish0")).toBe(false);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test.each([
  ["few labels", range(12).map((dish) => photo(`/d/dish${dish}_t0.jpg`, 0))],
  ["one time-lapse", range(90).map((time) => photo(`/d/dish1_t${time}.jpg`, 0))],
  ["no labels", [photo("/d/a.jpg")]],
])("nothing is held out of %s", (_, photos) => {
  expect(holdOut(photos, 0)).toEqual({ train: photos, val: [] });
});

test("merging matches classes by name and keeps held-out photos out of training", () => {
  const rest = { test: [], problems: [] };
  const merged = mergeDatasets([
    {
      ...rest,
      classes: ["Crop plant", "weed"],
      train: [photo("/a.jpg"), photo("/v.jpg", 1)],
      val: [],
    },
    {
      ...rest,
      classes: ["stone", "crop_plant"],
      train: [photo("/a.jpg", 1)],
      val: [photo("/v.jpg", 0)],
    },
  ]);
  expect(merged.classes).toEqual(["Crop plant", "weed", "stone"]);
  expect(outline(merged, "/")).toEqual([
    "train a.jpg [Crop plant 0 0 1 1]",
    "val v.jpg [stone 0 0 1 1]",
  ]);
  expect(() => withClasses(merged.val, merged.classes, ["weed"])).toThrow(
    /"stone" is not among weed/,
  );
});

test.each([
  [["Germinated", "Not germinated"], [0]],
  [["ungerminated", "non-germinated", "notGerminated", "nongerminated", "germinated_seed"], [4]],
  [
    ["seed", "primary root", "secondary_root", "no root"],
    [1, 2],
  ],
  [["Unsprouted", "Sprouted"], [1]],
  [["não germinada", "germinada"], [1]],
  [["crop seedling", "weed"], []],
  [["root", "leaf"], []],
  [["a", "b"], []],
])("of %j, %j mean germinated", (classes, expected) => {
  expect(germinatedClasses(classes)).toEqual(expected);
});
