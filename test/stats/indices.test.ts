import { describe, expect, it } from "vitest";
import { analyzeGermination } from "../../src/stats/analysis.js";
import { replicateTolerance } from "../../src/stats/tolerance.js";
import { daily, expectNear } from "./fixtures.js";

const counts = [0, 0, 0, 0, 4, 17, 10, 7, 1, 0, 1, 0, 0, 0];
// prettier-ignore
const workedExample = {
  germinated: 40, finalPercent: 80, arcsine: 1.1071, energy: 62, peakPercent: 34, firstTime: 5,
  lastTime: 11, peakTime: 6, timeSpread: 6, t50Coolbear: 5.9706, t50Farooq: 5.9412, t10: 5,
  t90: 7.7143, t10ToT90: 2.7143, rateCoolbear: 0.16749, rateFarooq: 0.16832, meanTimeDays: 6.7,
  timeVariance: 1.4462, timeSd: 1.2026, timeSe: 0.19014, timeCv: 0.17949, meanRate: 0.14925,
  rateVariance: 0.00071765, rateSe: 0.0042357, velocity: 14.925, germinationIndex: 6.1389,
  germinationIndexCumulative: 34.616, speedPercent: 12.278, accumulatedSpeedPercent: 69.231,
  speedCorrected: 0.15347, accumulatedSpeedCorrected: 0.86539, weightedPercent: 47.429,
  meanDailyPercent: 5.7143, meanDailyCount: 2.8571, timson: 664, timsonLabouriau: 8.3,
  timsonKhanUngar: 47.429, george: 332, melville: 5.84, melvilleModified: 7.3, emergenceRate: 292,
  emergenceRateModified: 7.3, emergenceRateBilbro: 5.9701, emergenceRateFakorede: 8.375,
  peakValue: 9.5, germinationValue: 54.286, germinationValueFromOnset: 57.939,
  germinationValueFromStart: 39.561, uniformityCoefficient: 0.70922, synchrony: 0.26667,
  uncertainty: 2.063,
};

function expectValues(actual, expected) {
  for (const [key, value] of Object.entries(expected)) expectNear(actual[key], value, 5e-5, key);
}

describe("one dish", () => {
  it.each([
    ["day", 1],
    ["hour", 24],
    ["week", 1 / 7],
  ])("gives every index in days, and times in the unit %s", (timeUnit, step) => {
    const analysis = analyzeGermination([daily(counts, { step })], { timeUnit, energyDay: 7 });
    const keys = analysis.indexCatalog.map(({ key }) => key);
    expect(keys.toSorted()).toEqual(Object.keys(workedExample).sort());
    expectValues(analysis.dishes[0].indices, workedExample);
    const { fit, meanTime } = analysis.treatments[0];
    expectNear(meanTime, 6.7 * step, 1e-9);
    expectValues(fit, { t50: 6.0513 * step, slope: 10.237, fraction: 0.80015, logLik: -85.5604 });
    expectNear(fit.se.t50, 0.17 * step, 1e-2);
  });

  it("fits the Hill curve", () => {
    const { dishes, treatments } = analyzeGermination([daily(counts)]);
    for (const { hill } of [dishes[0], treatments[0]]) {
      expectValues(hill, { a: 80, b: 9.8819, c: 6.035, t10: 4.8318, t90: 7.5377 });
      expectValues(hill, { t50OfSown: 6.3551, timeOfMaxRate: 5.9122, meanTime: 6.6323 });
    }
  });

  it("takes the peak day for energy unless told", () => {
    const { settings, dishes } = analyzeGermination([daily(counts)]);
    expect([settings.energyDay, dishes[0].indices.energy]).toEqual([6, 42]);
    const missed = analyzeGermination([daily([5, 9, 3], { step: 2 })], { energyDay: 3 });
    expect(missed.dishes[0].reasons.energy).toBe("There was no look on day 3.");
  });

  it("bins photos to days for the indices that depend on the schedule", () => {
    const hourly = counts.flatMap((n) =>
      new Array(24)
        .fill(0)
        .with(3, n >> 1)
        .with(20, n - (n >> 1)),
    );
    const options = { timeUnit: "hour", dailyGrid: true };
    const { indices } = analyzeGermination([daily(hourly)], options).dishes[0];
    for (const key of ["timson", "george", "synchrony", "germinationIndex", "weightedPercent"]) {
      expectNear(indices[key], workedExample[key], 5e-5, key);
    }
    expect(indices.meanTimeDays).toBeLessThan(6.3);
  });

  it("has speeds of 0 and no times when nothing germinated", () => {
    const { dishes, treatments } = analyzeGermination([daily([0, 0, 0])]);
    expect(dishes[0].indices).toMatchObject({ germinationIndex: 0, synchrony: null, t10: null });
    expect(treatments[0]).toMatchObject({ meanTime: null, fit: { status: "no_germination" } });
    expect(treatments[0].germinationInterval.high).toBeCloseTo(7.135, 2);
  });

  it("gives only a bound when all germinated by the first look", () => {
    const { dishes, treatments } = analyzeGermination([daily([50, 0, 0])]);
    expect(dishes[0].reasons.t50Farooq).toMatch(/at most 1 d/);
    expect(treatments[0].fit).toMatchObject({ t50: null, t50Within: { after: 0, by: 1 } });
  });

  it("scores seedlings only where they were measured", () => {
    const seedlings = [
      { root: 4, shoot: 2 },
      { root: 6, shoot: 2 },
      { root: 8, shoot: 2 },
      { root: 0, shoot: 0 },
    ];
    const { dishes } = analyzeGermination([daily(counts, { seedlings }), daily(counts)]);
    const uniformity = 1000 * (1 - 6 / 24) - 12.5;
    expectValues(dishes[0].indices, {
      seedlingLength: 6,
      vigorIndex: 6 * 6.1389,
      vigorIndexPercent: 480,
      growth: 420,
      seedlingUniformity: uniformity,
      seedlingUniformitySd: 1000 - (0.5 * 2 + 2.5 * 2 + 50),
      seedlingVigorCorrected: 0.8 * (0.7 * 420 + 0.3 * uniformity),
    });
    expect(dishes[1].indices.vigorIndex).toBeNull();
  });
});

it("tolerates the ranges of the seed-testing table for 4 × 100 seeds", () => {
  // The lowest mean at which each range from 5 to 20 is tolerated.
  const lowest = [99, 98, 97, 96, 95, 93, 91, 89, 87, 84, 81, 78, 73, 67, 56, 51];
  for (let mean = 51; mean <= 100; mean++) {
    for (const germinated of [mean, 101 - mean]) {
      const { tolerated } = replicateTolerance(new Array(4).fill({ seeds: 100, germinated }));
      expect(tolerated, `${germinated}%`).toBe(5 + lowest.findIndex((low) => mean >= low));
    }
  }
  const spread = [70, 80, 85, 89].map((germinated) => ({ seeds: 100, germinated }));
  expect(replicateTolerance(spread)).toMatchObject({ range: 19, tolerated: 15, within: false });
});
