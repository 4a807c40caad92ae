import { describe, expect, it } from "vitest";
import { countedDish, days } from "../../bench/simulated-counts.js";
import { Random } from "../../src/random/random.js";
import { analyzeGermination } from "../../src/stats/analysis.js";
import { daily, expectNear, expectWithin, replicates } from "./fixtures.js";

describe("dose response", () => {
  const doses = [0, 5, 10, 25, 50, 100, 200];
  function responses(share, levelsOf = (dose) => ({ dose })) {
    const dishes = doses.flatMap((dose) => {
      const count = Math.round(1000 * share(dose));
      return [-9, 0, 9].map((by) => daily([count + by], { levels: levelsOf(dose), seeds: 1000 }));
    });
    return analyzeGermination(dishes).doseResponses;
  }
  const falling = (dose) => 0.8 / (1 + (dose / 40) ** 2);

  it("halves the control, not 100%", () => {
    const [{ shape, ec50, ec10, slope, controlPercent }] = responses(falling);
    expect(shape).toBe("falling");
    [ec50.value / 40, ec10.value / (40 / 3), slope / 2, controlPercent / 80].forEach((ratio) =>
      expectNear(ratio, 1, 0.01),
    );
  });

  it("reads doses with units and a named control", () => {
    const [response] = responses(falling, (dose) => ({ salt: dose ? `${dose} mM` : "CK" }));
    expect(response.doses).toEqual(doses);
    expectWithin(response.ec50.interval, 40);
  });

  it("fits a stimulant", () => {
    const [{ shape, ec50 }] = responses((dose) => 0.2 + 0.6 / (1 + (20 / dose) ** 2));
    expect(shape).toBe("rising");
    expectNear(ec50.value, 20, 0.01);
  });

  it("finds hormesis, and solves for its EC50", () => {
    const hump = (dose) => (0.5 + 0.015 * dose) / (1 + (dose / 35) ** 3);
    const [{ shape, ec50, hormesis }] = responses(hump);
    expect(shape).toBe("hormesis");
    expectNear(hormesis.value, 0.015, 0.02);
    expectNear(hump(ec50.value), 0.25, 0.01);
  });

  it("fits nothing to a flat response, or to numbers that are labels", () => {
    expect(responses(() => 0.7)).toMatchObject([{ shape: "none", ec50: null }]);
    expect(responses(falling, (lot) => ({ lot }))).toEqual([]);
    expect(responses(falling, (dose) => ({ treatment: doses.indexOf(dose) + 1 }))).toEqual([]);
  });
});

describe("threshold models, on simulated seeds", () => {
  /** `clock` is the rate at which a seed gathers its constant, given its standard normal rank. */
  function models(grid, clock, options = {}) {
    const random = new Random("thresholds");
    const dishes = grid.flatMap((levels) =>
      days(4).map((n) =>
        countedDish({ name: `${n}`, levels, seeds: 100, looks: days(30) }, () => {
          return 1 / Math.max(0, clock(levels, random.normal()));
        }),
      ),
    );
    return analyzeGermination(dishes, options).thresholdModels;
  }
  function expectParameters({ parameters }, truths) {
    expect(parameters).toHaveLength(truths.length);
    truths.forEach((truth, at) =>
      expectNear(parameters[at].value, truth, 0.08, parameters[at].key),
    );
  }
  const potentials = [0, -0.3, -0.6, -0.9, -1.2];

  it("recovers hydrotime, with or without the sign", () => {
    const clock = ({ psi }, z) => (-Math.abs(psi) + 1 + 0.25 * z) / 4;
    for (const sign of [1, -1]) {
      const [model] = models(
        potentials.map((psi) => ({ psi: sign * psi })),
        clock,
      );
      expect(model.model).toBe("hydrotime");
      expectParameters(model, [4, -1, 0.25]);
    }
  });

  it("recovers halotime, where the name or the options say salt", () => {
    const grid = (name) => [0, 50, 100, 150, 200].map((level) => ({ [name]: level }));
    const clock = (levels, z) => (180 + 40 * z - Object.values(levels)[0]) / 600;
    expectParameters(models(grid("NaCl"), clock)[0], [600, 180, 40]);
    expect(models(grid("x"), clock)).toEqual([]);
    expectParameters(models(grid("x"), clock, { roles: { x: "salt" } })[0], [600, 180, 40]);
  });

  it("recovers hydrothermal time", () => {
    const grid = [10, 15, 20].flatMap((temp) => potentials.map((water) => ({ temp, water })));
    const found = models(grid, ({ temp, water }, z) => ((temp - 4) * (water + 1 + 0.25 * z)) / 45);
    expectParameters(
      found.find(({ model }) => model === "hydrothermal time"),
      [45, -1, 0.25, 4],
    );
  });

  it("recovers base and ceiling temperatures", () => {
    const grid = [8, 12, 16, 20, 24, 28, 32].map((temp) => ({ temp }));
    const clock = ({ temp }, z) =>
      (Math.min(temp - 5, 19 * ((36 - temp) / 12)) / 60) * Math.exp(z / 4);
    expectParameters(models(grid, clock)[0], [5, 60, 36]);
  });

  it.each(["nacl", "temp"])("withholds a model where %s does nothing", (name) => {
    const random = new Random("flat");
    const dishes = [5, 10, 15, 20, 25].flatMap((level) =>
      replicates({ [name]: level }, {}, random),
    );
    const [model] = analyzeGermination(dishes).thresholdModels;
    expect(model).toMatchObject({ parameters: [], reason: expect.any(String) });
  });
});
