import * as fc from "fast-check";
import { expect, test } from "vitest";
import { randomSplit } from "../../src/datasets/random-split.js";

const range = (length) => [...Array(length).keys()];
const photo = (path, isLabeled = true) => ({
  path,
  width: 9,
  height: 9,
  ...(isLabeled && { boxes: [] }),
});
const shares = { val: 0.05, test: 0.2, by: "series" } as const;

test("every photo has one part, and no dish has two, even across the data's own splits", async () => {
  const dishes = fc.array(fc.integer({ min: 3, max: 9 }), { minLength: 5, maxLength: 60 });
  await fc.assert(
    fc.property(dishes, fc.nat(), (frames, seed) => {
      const photos = frames.flatMap((count, dish) =>
        range(count).map((frame) =>
          photo(
            `/d/${["train", "valid", "test"][frame % 3]}/images/v${dish}_f${frame}.jpg`,
            frame !== 1,
          ),
        ),
      );
      const parts = Object.values(randomSplit(photos, shares, seed)!);
      expect(new Set(parts.flat())).toEqual(new Set(photos));
      const seen = parts.map((part) => [...new Set(part.map(({ path }) => /v\d+/.exec(path)![0]))]);
      expect(seen.flat()).toHaveLength(frames.length);
      expect(seen.every((own) => own.length > 0)).toBe(true);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("shares are met where the series allow, and a seed gives its own split", () => {
  const photos = range(400).map((at) => photo(`/d/v${at % 100}_f${at}.jpg`));
  const split = randomSplit(photos, shares, 0)!;
  expect(Object.values(split).map((part) => part.length)).toEqual([300, 20, 80]);
  expect(randomSplit(photos, shares, 0)).toEqual(split);
  expect(randomSplit(photos, shares, 1)!.test).not.toEqual(split.test);
});

test("one series splits only by photo, and then copies stay together", () => {
  const photos = range(60).map((at) => photo(`/d/weed_${at % 20}_jpg.rf.${at}.jpg`));
  expect(randomSplit(photos, shares, 0)).toBeUndefined();
  const { test } = randomSplit(photos, { ...shares, by: "photo" }, 0)!;
  expect(test).toHaveLength(12);
  expect(new Set(test.map(({ path }) => path.split(".")[0])).size).toBe(4);
});
