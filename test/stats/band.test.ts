import * as fc from "fast-check";
import { expect, test } from "vitest";
import { days, simulatedDish } from "../../bench/simulated-counts.js";
import { Random } from "../../src/random/random.js";
import { analyzeGermination } from "../../src/stats/analysis.js";

test("a curve's band starts at 0, never falls, and ends near final germination's interval", async () => {
  const lots = fc.record({ fraction: fc.constantFrom(0.4, 0.8, 0.99), seed: fc.nat(1000) });
  await fc.assert(
    fc.property(lots, ({ fraction, seed }) => {
      const random = new Random(seed);
      const lot = { fraction, t50: 4, slope: 6, fractionSd: 0.4, timingSd: 0.1 };
      const dishes = days(4).map((at) =>
        simulatedDish({ name: `${at}`, levels: {}, seeds: 50, looks: days(14) }, lot, random),
      );
      const [{ fit, germinationInterval }] = analyzeGermination(dishes).treatments;
      expect(fit.curve[0].high).toBeLessThan(3);
      for (const edge of ["low", "high"]) {
        const heights = fit.curve.map((point) => point[edge]);
        expect(heights).toEqual(heights.toSorted((a, b) => a - b));
        expect(Math.abs(heights.at(-1) - germinationInterval[edge])).toBeLessThan(6);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});
