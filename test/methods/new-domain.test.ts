import * as fc from "fast-check";
import { expect, it } from "vitest";
import { SAME_COLORS } from "../../src/augment/color.js";
import { colorMomentsOf, colorTransfer } from "../../src/augment/color-transfer.js";
import { NewDomain } from "../../src/methods/new-domain.js";
import { Random } from "../../src/random/random.js";

/** Two hues that vary together, and noise. */
function photoAround(middle: number[], key = 0) {
  const random = new Random(key, ...middle);
  const slant = middle.map(() => random.uniform(-25, 25));
  const data = Array.from({ length: 60 * 60 }, () => {
    const along = random.uniform(-1, 1);
    return middle.map((value, at) => value + along * slant[at] + random.uniform(-40, 40));
  });
  return { width: 60, height: 60, data: Uint8Array.from(data.flat()) };
}

it("gives a photo the mean and covariance of another", async () => {
  const color = fc.array(fc.integer({ min: 90, max: 160 }), { minLength: 3, maxLength: 3 });
  await fc.assert(
    fc.property(color, color, (a, b) => {
      const [photo, goal] = [photoAround(a), colorMomentsOf(photoAround(b))];
      const { matrix, offset } = colorTransfer(colorMomentsOf(photo), goal, SAME_COLORS);
      const data = photo.data.map((_, at) => {
        const [pixel, to] = [at - (at % 3), at % 3];
        const terms = [0, 1, 2].map((from) => photo.data[pixel + from] * matrix[3 * from + to]);
        return Math.round(terms.reduce((sum, term) => sum + term, 255 * offset[to]));
      });
      const { mean, covariance } = colorMomentsOf({ ...photo, data });
      expect(mean.sub(goal.mean).norm()).toBeLessThan(0.002);
      expect(covariance.sub(goal.covariance).norm()).toBeLessThan(0.03 * goal.covariance.norm());
    }),
    { seed: 1, numRuns: 15 },
  );
});

it("swaps dark and light about the mean, and keeps each colour's hue", () => {
  const colors = colorMomentsOf(photoAround([120, 130, 110]));
  const { matrix, offset } = colorTransfer(colors, colors, SAME_COLORS, -1);
  const mapped = (color) =>
    offset.map((own, to) =>
      color.reduce((sum, each, from) => sum + each * matrix[3 * from + to], own),
    );
  const fromMean = (steps) => colors.mean.getRow(0).map((mean, at) => mean + steps[at]);
  // Light green is 0.2 lighter than the mean, and dark green as much darker.
  expect(mapped(fromMean([0.1, 0.4, 0.1]))).toEqual(
    fromMean([-0.3, 0, -0.3]).map((each) => expect.closeTo(each, 6)),
  );
});

it.each([
  ["photos of another light", [90, 150, 90], 1],
  ["photos like them", [165, 95, 120], 0],
])("recolours labelled views only for a new domain: %s", async (_, middle, share) => {
  const pixels = new Map([
    ["own", photoAround([160, 90, 120])],
    ["other", photoAround(middle)],
  ]);
  const source = { photo: { path: "own" } };
  const store = { load: async (photos) => photos.map(({ path }) => [path, pixels.get(path)]) };
  const domain = new NewDomain({
    labeled: [source],
    unlabeled: [{ path: "other" }],
    store,
    seed: 0,
  });
  expect(await domain.isThere()).toBe(share > 0);
  const views = Array.from({ length: 5 }, () => ({ source, layers: [{ patches: [] }] }));
  const recolored = await domain.recolored(views, 1, new Random(0));
  expect(recolored.filter(({ layers }) => layers[0].color)).toHaveLength(5 * share);
});
