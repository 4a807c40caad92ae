import * as fc from "fast-check";
import { expect, it } from "vitest";
import { within } from "../../src/augment/patch.js";
import { area, shiftBox } from "../../src/boxes/box.js";
import { joinTiles, planTiles, TILE_SIDE } from "../../src/inference/tiles.js";
import { Random } from "../../src/random/random.js";

const side = fc.integer({ min: 200, max: 3000 });

it("parts a photo into cores, in windows of bounded size", async () => {
  await fc.assert(
    fc.property(side, side, fc.integer({ min: 5, max: 300 }), (width, height, objectSide) => {
      const tiles = planTiles({ width, height }, objectSide);
      expect(tiles.reduce((sum, { core }) => sum + area(core), 0)).toBe(width * height);
      expect(Math.max(...tiles.map(({ window }) => area(window)))).toBeLessThanOrEqual(
        TILE_SIDE ** 2,
      );
    }),
    { seed: 1 },
  );
});

it("counts every object once, though tiles see it cut off or a little displaced", async () => {
  await fc.assert(
    fc.property(side, side, fc.nat(), (width, height, seed) => {
      const random = new Random(seed);
      const objects = [];
      for (let y1 = 0; y1 + 70 < height; y1 += 77) {
        for (let x1 = 0; x1 + 70 < width; x1 += 77) {
          objects.push({
            x1,
            y1,
            x2: x1 + random.uniform(25, 70),
            y2: y1 + random.uniform(25, 70),
            classId: 0,
            score: 0.8,
          });
        }
      }
      const tiles = planTiles({ width, height }, 70, 640);
      const all = objects;
      const found = tiles.map(({ window }) =>
        all
          .map((box) => within(shiftBox(box, random.uniform(-2, 2), random.uniform(-2, 2)), window))
          .filter((box) => area(box) > 0),
      );
      expect(joinTiles(tiles, found)).toHaveLength(objects.length);
    }),
    { seed: 1, numRuns: 30 },
  );
});
