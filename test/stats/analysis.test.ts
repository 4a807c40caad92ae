import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Random } from "../../src/random/random.js";
import { analyzeGermination } from "../../src/stats/analysis.js";
import { dishFromCounts } from "../../src/stats/dish.js";
import { daily, expectNear, expectWithin, finalCounts, replicates } from "./fixtures.js";

describe("input", () => {
  it("names the dish and time of an impossible count", () => {
    expect(() => daily([3, 9, 8], { cumulative: true })).toThrow(/Dish D, time 3: .* from 9 to 8/);
    expect(() => daily([30, 21])).toThrow(/Dish D, time 2: 51 seeds .* 50 were sown/);
    expect(() => daily([1, 2.5])).toThrow(/time 2: 2.5 is not a number of seeds/);
    expect(() => analyzeGermination([{ ...daily([9, 9]), seeds: 10 }])).toThrow(/18 seeds were/);
    expect(() => analyzeGermination([daily([1, 2], { step: 2e7 })])).toThrow(/100 years/);
  });

  it("reads cumulative counts and single seeds as it reads new counts", () => {
    const dish = daily([0, 4, 17, 10, 3]);
    const bySeed = dish.intervals.flatMap((i) => new Array(i.count).fill({ ...i, count: 1 }));
    const expected = analyzeGermination([dish]);
    expect(analyzeGermination([daily([0, 4, 21, 31, 34], { cumulative: true })])).toEqual(expected);
    expect(analyzeGermination([{ ...dish, intervals: bySeed }])).toEqual(expected);
  });

  it("censors lost seeds as Kaplan and Meier do", () => {
    const counts = [
      { time: 1, count: 10 },
      { time: 2, count: 10, lost: 20 },
      { time: 3, count: 5 },
    ];
    const dish = dishFromCounts({ name: "D", levels: {}, seeds: 50, counts });
    const [{ observed, germinationPercent, lost }] = analyzeGermination([dish]).treatments;
    expect([germinationPercent, lost]).toEqual([50, 20]);
    [0, 20, 60, 80].forEach((percent, at) => expectNear(observed[at].percent, percent, 1e-8));
  });

  it("counts germination at time 0 in the percentage, not in times", () => {
    const counts = [5, 0, 10, 10].map((count, time) => ({ time, count }));
    const analysis = analyzeGermination([
      dishFromCounts({ name: "D", levels: {}, seeds: 50, counts }),
    ]);
    expect(analysis.treatments[0]).toMatchObject({ germinationPercent: 50, meanTime: 2.5 });
    expect(analysis.warnings.join()).toMatch(/5 seeds had germinated at time 0/);
  });

  it("gives percentages and no times for one look", () => {
    const analysis = analyzeGermination([
      ...finalCounts({ medium: "A" }, [40, 42, 38]),
      ...finalCounts({ medium: "B" }, [20, 25, 15]),
    ]);
    expect(analysis).toMatchObject({ timed: false, curveTest: null });
    expect(analysis.treatments[0]).toMatchObject({ meanTime: null, fit: { status: "one_look" } });
    expectWithin(analysis.treatments[0].germinationInterval, 80);
    expect(analysis.finding).toMatch(/from 40% \(B\) to 80% \(A\); the treatments differed/);
  });

  it("recovers a curve from dishes with schedules of their own", () => {
    const random = new Random("schedules");
    const dishes = Array.from({ length: 30 }, () => {
      const looks = [...Array.from({ length: 6 }, () => random.uniform(1, 10)), 14];
      return replicates({}, {}, random, { count: 1, looks: looks.sort((a, b) => a - b) })[0];
    });
    const { fit, observed } = analyzeGermination(dishes).treatments[0];
    expectNear(fit.t50, 4, 0.04);
    expectNear(fit.slope, 6, 0.12);
    expectNear(observed.findLast(({ time }) => time <= 5).percent, 80 / (1 + 0.8 ** 6), 0.1);
  });

  it("takes any name for a column or level", () => {
    const levels = (level) =>
      Object.fromEntries([
        ["__proto__", level],
        ["constructor", "x"],
      ]);
    const dishes = ["toString", "ck"].flatMap((level) => finalCounts(levels(level), [10, 12]));
    const { treatments } = analyzeGermination(dishes);
    expect(treatments.map(({ isControl }) => isControl)).toEqual([false, true]);
  });
});

it("gives finite, ordered results, with a reason for each gap, on any counts", async () => {
  const count = fc.oneof(fc.constant(0), fc.nat(2), fc.nat(12));
  const look = fc.record({ time: fc.nat(12), count, lost: fc.constantFrom(0, 0, 0, 1) });
  const dish = fc.record({
    levels: fc.record({ nacl: fc.nat(5), temp: fc.constantFrom(20, 20, 20, 25) }),
    block: fc.constantFrom("1", "2"),
    spare: count,
    counts: fc.uniqueArray(look, { selector: ({ time }) => time, minLength: 1 }),
  });
  const trials = fc.array(dish, { minLength: 1, maxLength: 24, size: "max" });
  const property = fc.property(trials, fc.boolean(), (drawn, dailyGrid) => {
    const dishes = drawn.map(({ spare, ...rest }) => {
      const seeds = rest.counts.reduce((n, { count, lost }) => n + count + lost, spare) || 1;
      return dishFromCounts({ name: "D", seeds, ...rest });
    });
    const analysis = analyzeGermination(dishes, { dailyGrid });
    const faults = [];
    JSON.stringify(analysis, (key, value) => {
      const broken =
        value === undefined ||
        (typeof value === "number" && !Number.isFinite(value)) ||
        (typeof value === "string" && /NaN|Infinity|undefined|null/.test(value)) ||
        value?.low > value?.high;
      if (broken) faults.push([key, value]);
      return value;
    });
    for (const { indices, reasons, meanTime, hill } of analysis.dishes) {
      const values = Object.entries({ ...indices, meanTime, hill });
      faults.push(...values.filter(([key, value]) => (value === null) !== key in reasons));
    }
    expect(faults).toEqual([]);
    for (const { germinationInterval, germinationPercent, observed } of analysis.treatments) {
      expect(germinationInterval.low).toBeLessThanOrEqual(germinationPercent + 1e-9);
      expect(germinationInterval.high).toBeGreaterThanOrEqual(germinationPercent - 1e-9);
      expect(observed.every((s, at) => s.percent >= (observed[at - 1]?.percent ?? 0))).toBe(true);
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 200 });
});
