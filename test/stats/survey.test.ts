import * as fc from "fast-check";
import { expect, it } from "vitest";
import { analyzeSurvey } from "../../src/stats/survey/analysis.js";
import { expectNear, expectWithin } from "./fixtures.js";

/** A plot for each count, spread over `photos` photos of half a square metre in all. */
function plots(treatment, counts, photos = 2) {
  return counts.map((count, at) => ({
    name: `${treatment}${at}`,
    levels: { treatment },
    photos: new Array(photos).fill({
      area: 0.5 / photos,
      counts: { grass: count / photos, constructor: count / photos, Soy: 10 / photos },
    }),
  }));
}
const weedsOf = ({ treatments }) => treatments.map(({ plants }) => plants[0]);

it("gives densities by species, the crop apart, and percent control", () => {
  const analysis = analyzeSurvey(
    [
      ...plots("Untreated", [40, 60, 50, 50]),
      ...plots("A", [8, 12, 14, 6]),
      ...plots("B", [0, 0, 0, 0]),
    ],
    { crop: ["soy"] },
  );
  expect(analysis.groups.map(({ kind }) => kind)).toEqual(["all weeds", "weed", "weed", "crop"]);
  expect(analysis.treatments[1].plants).toMatchObject([
    { density: 40, percentControl: 80 },
    { density: 20 },
    { density: 20 },
    { density: 20, percentControl: null },
  ]);
  const weeds = weedsOf(analysis);
  expect(weeds.map(({ letters }) => letters)).toEqual(["a", "b", "c"]);
  expectWithin(weeds[1].percentControlInterval, 80);
  expect(weeds[2].percentControlInterval.high).toBe(100);
  expectWithin({ low: 90, high: 100 }, weeds[2].percentControlInterval.low);
  expect(analysis.finding).toMatch(/highest control was 100%/);
});

it("takes the plot as the unit, however many photos it has", () => {
  const survey = (photos) =>
    analyzeSurvey([...plots("A", [40, 200, 80], photos), ...plots("B", [20, 120, 60], photos)]);
  const [few, many] = [survey(1), survey(20)].map(({ comparisons }) => comparisons[0]);
  expect(few.dispersion).toBeGreaterThan(20);
  expect(few.test.p).toBeGreaterThan(0.3);
  expectNear(many.test.p, few.test.p, 1e-9);
});

it("narrows percent control by pairing plots in blocks", () => {
  const loose = [...plots("untreated", [40, 200, 80, 400]), ...plots("A", [20, 104, 38, 200])];
  const blocked = loose.map((plot, at) => ({ ...plot, block: `${at % 4}` }));
  expect(weedsOf(analyzeSurvey(loose))[1].percentControlInterval.low).toBeLessThan(0);
  expect(weedsOf(analyzeSurvey(blocked))[1].percentControlInterval.low).toBeGreaterThan(35);
});

it("refuses a photo without an area", () => {
  const [plot] = plots("A", [4]);
  expect(() => analyzeSurvey([{ ...plot, photos: [{ area: 0, counts: {} }] }])).toThrow(/Plot A0/);
});

it("gives finite results on any counts", async () => {
  const count = fc.oneof(fc.constant(0), fc.nat(2), fc.nat(300));
  const photo = fc.record({
    area: fc.constantFrom(0.1, 1),
    counts: fc.record({ grass: count, soy: count }, { requiredKeys: [] }),
  });
  const plot = fc.record({
    name: fc.constant("P"),
    levels: fc.record({ treatment: fc.constantFrom("control", "A", "B") }),
    block: fc.constantFrom("1", "2", "3"),
    photos: fc.array(photo, { minLength: 1, maxLength: 2 }),
  });
  const property = fc.property(fc.array(plot, { minLength: 1 }), (drawn) => {
    const analysis = analyzeSurvey(drawn, { crop: ["soy"] });
    expect(JSON.parse(JSON.stringify(analysis))).toEqual(analysis);
    expect(analysis.finding).not.toMatch(/NaN|Infinity|undefined/);
    for (const { density, interval } of weedsOf(analysis)) {
      expect(interval.low <= density && density < interval.high).toBe(true);
    }
  });
  await fc.assert(property, { seed: 2, numRuns: 300 });
});
