import { describe, expect, it } from "vitest";
import { analyzeGermination } from "../../src/stats/analysis.js";
import { dishFromCounts } from "../../src/stats/dish.js";
import { rateLine } from "../../src/stats/models/thermal-time.js";
import { expectNear } from "./fixtures.js";
import { hasReferenceData, referenceSet } from "./reference-data.js";

const names = ["gcdata", "prosopis", "verbascum", "chickweed", "alfalfa", "eryngium", "hordeum"];

// Each package's name for an index, then ours, with the factor from ours to theirs.
// prettier-ignore
const indexNames = {
  germinationmetrics: {
    GermPercent: "finalPercent", PeakGermPercent: "peakPercent", FirstGermTime: "firstTime",
    LastGermTime: "lastTime", PeakGermTime: "peakTime", TimeSpreadGerm: "timeSpread",
    t50_Coolbear: "t50Coolbear", t50_Farooq: "t50Farooq", MeanGermTime: "meanTimeDays",
    VarGermTime: "timeVariance", SEGermTime: "timeSe", CVGermTime: "timeCv",
    MeanGermRate: "meanRate", VarGermRate: "rateVariance", SEGermRate: "rateSe", CVG: "velocity",
    GermRateRecip_Coolbear: "rateCoolbear", GermRateRecip_Farooq: "rateFarooq",
    GermSpeed_Count: "germinationIndex", GermSpeed_Percent: "speedPercent",
    GermSpeedAccumulated_Count: "germinationIndexCumulative",
    GermSpeedAccumulated_Percent: "accumulatedSpeedPercent",
    GermSpeedCorrected_Normal: "speedCorrected",
    GermSpeedCorrected_Accumulated: "accumulatedSpeedCorrected",
    WeightGermPercent: "weightedPercent", MeanGermPercent: "meanDailyPercent",
    MeanGermNumber: "meanDailyCount", TimsonsIndex: "timson",
    TimsonsIndex_Labouriau: "timsonLabouriau", TimsonsIndex_KhanUngar: "timsonKhanUngar",
    GermRateGeorge: "george", GermIndex: "melville", GermIndex_mod: "melvilleModified",
    ERI_ShmueliGoldberg: "emergenceRate", ERI_SG_mod: "emergenceRateModified",
    ERI_BilbroWanjura: "emergenceRateBilbro", ERI_Fakorede: "emergenceRateFakorede",
    PeakValue: "peakValue", GermValue_Czabator: "germinationValue",
    GermValue_DP: "germinationValueFromOnset", GermValue_DP_fromStart: "germinationValueFromStart",
    CUGerm: "uniformityCoefficient", GermSynchrony: "synchrony", GermUncertainty: "uncertainty",
  },
  SeedCalc: {
    FGP: "finalPercent", GSI: "germinationIndex", T10: "t10", T50: "t50Farooq", T90: "t90",
    UnifG: "t10ToT90", MGT: "meanTimeDays", MGR: "meanRate", VarGer: "timeVariance",
    CVt: ["timeCv", 100], Sinc: "synchrony", Unc: "uncertainty", CVG: "velocity",
  },
  GerminaR: {
    grs: "germinated", grp: "finalPercent", asg: "arcsine", mgt: "meanTimeDays", mgr: "meanRate",
    gsp: "velocity", unc: "uncertainty", syn: "synchrony", vgt: "timeVariance", sdg: "timeSd",
    cvg: ["timeCv", 100],
  },
};

/** The look at which the cumulative count is exactly the target of a quantile index. */
function exactHit({ intervals }, key, germinated) {
  const quantile = key.replace("rate", "t50");
  const target = { t50Coolbear: (germinated + 1) / 2, t50Farooq: germinated / 2 }[quantile];
  let total = 0;
  return intervals.find(({ count }) => (total += count) === target)?.by;
}

function analyzed(name, options = {}, keep = undefined) {
  const { expected, dishes } = referenceSet(name, keep);
  const analysis = analyzeGermination(dishes, { timeUnit: expected.timeUnit, ...options });
  return { expected, dishes, analysis };
}

describe.skipIf(!hasReferenceData)("against R (skipped without ../shared/data/counts)", () => {
  it.each(names)("%s: percentages, mean times and log-logistic fits", (name) => {
    const { expected, analysis } = analyzed(name);
    expect(analysis.treatments).toHaveLength(expected.treatments.length);
    for (const { treatment, loglogistic, ...reference } of expected.treatments) {
      const label = JSON.stringify(treatment);
      const ours = analysis.treatments.find(({ levels }) => JSON.stringify(levels) === label);
      expect(ours).toMatchObject({ seeds: reference.seeds, germinated: reference.germinated });
      expectNear(ours.germinationPercent, reference.finalPercent, 1e-6, label);
      expectNear(ours.dishMeans.germinationPercent.mean, reference.finalPercentDishMean, 1e-6);
      expectNear(ours.meanTime, reference.mgt, 1e-6, label);
      expectNear(ours.dishMeans.meanTime.mean, reference.mgtDishMean, 1e-6, label);
      const { status, reliable, logLik = null } = loglogistic;
      expect(ours.fit, label).toMatchObject({ status, reliable });
      expectNear(ours.fit.logLik, logLik, 1e-6, label);
      for (const key of reliable ? ["t50", "slope", "fraction"] : []) {
        expectNear(ours.fit[key], loglogistic[key], 1e-3, `${label} ${key}`);
        expectNear(ours.fit.se[key], loglogistic.se[key], 1e-2, `${label} se ${key}`);
        // With identical dishes the error by dish is 0, and R reports its optimiser's noise.
        if (loglogistic.clusterSe[key] !== null && loglogistic.clusterSe[key] < 1e-5) {
          expect(ours.fit.clusterSe[key]).toBeLessThan(1e-5);
        } else {
          expectNear(ours.fit.clusterSe[key], loglogistic.clusterSe[key], 1e-2, `${label} ${key}`);
        }
      }
    }
  });

  it.each(["gcdata", "prosopis", "verbascum", "chickweed", "eryngium"])("%s: indices", (name) => {
    // The packages take any unit as it comes, so chickweed's hours are read as days.
    const { expected, dishes, analysis } = analyzed(name, { timeUnit: "day" });
    for (const reference of expected.dishes) {
      const at = dishes.findIndex((dish) => dish.name === reference.dish);
      const { indices, germinated } = analysis.dishes[at];
      for (const [source, keys] of Object.entries(indexNames)) {
        for (const [theirs, value] of Object.entries(reference[source] ?? {})) {
          const [key, factor = 1] = [keys[theirs]].flat();
          const label = `${reference.dish} ${theirs}`;
          const hit = exactHit(dishes[at], key, germinated);
          if (hit) {
            // The packages interpolate across an exact hit, or give up.
            expectNear(indices[key], key.startsWith("rate") ? 1 / hit : hit, 1e-9, label);
          } else if (source === "SeedCalc" && value === null) {
            expect(indices[key], label).toBeGreaterThan(0);
          } else if (germinated === 0 && ["unc", "vgt", "sdg"].includes(theirs)) {
            expect(indices[key], label).toBeNull();
          } else {
            expectNear(indices[key] && indices[key] * factor, value, 1e-6, label);
          }
        }
      }
    }
  });

  it("gcdata: Hill curves", () => {
    const { expected, analysis } = analyzed("gcdata");
    const renamed = { t50Total: "t50OfSown", TMGR: "timeOfMaxRate", MGT: "meanTime" };
    for (const { dish, hill } of expected.dishes) {
      const ours = analysis.dishes.find(({ name }) => name === dish).hill;
      const { AUC20, ...rest } = hill;
      for (const [key, value] of Object.entries(rest)) {
        expectNear(ours[renamed[key] ?? key], value, 1e-3, `${dish} ${key}`);
      }
      // Ours ends at the last look, day 14; the curve is flat from there to day 20.
      expectNear(ours.area + 6 * ours.a, AUC20, 1e-3, dish);
    }
  });

  it.each([
    ["gcdata", "anova"],
    ["verbascum", "anova"],
    ["eryngium", "anova"],
    ["prosopis", "anovaAt25C"],
  ])("%s: ANOVA, Tukey's test and letters", (name, field) => {
    const keep = (row) => name !== "prosopis" || row.temp === 25;
    const { expected, analysis } = analyzed(name, { pairwise: "tukey" }, keep);
    const { factor, F, df, p, letters, tukeyP } = expected[field];
    const response = expected[field].response === "mgt" ? "meanTime" : "germinationPercent";
    const { anova, pairs } = analysis.comparisons.find((entry) => entry.response === response);
    expect([anova[0].df, anova[0].residualDf]).toEqual(df);
    expectNear(anova[0].f, F, 1e-6);
    expectNear(anova[0].p, p, 1e-5);
    const levelOf = (at) => analysis.treatments[at].levels[factor];
    expect(pairs).toHaveLength(Object.keys(tukeyP).length);
    for (const { first, second, p } of pairs) {
      expect(p).toBeCloseTo(tukeyP[`${levelOf(first)}-${levelOf(second)}`], 6);
    }
    for (const { treatments } of [analysis, analyzed(name, {}, keep).analysis]) {
      const ours = treatments.map((t) => [t.levels[factor], t.letters[response]]);
      expect(Object.fromEntries(ours)).toEqual(letters);
    }
  });

  it("verbascum: likelihood ratios and the permutation test", () => {
    const { expected, analysis } = analyzed("verbascum");
    const { likelihoodRatio, pairs, note } = analysis.curveTest;
    expectNear(likelihoodRatio.statistic, expected.likelihoodRatio.lr, 1e-6);
    expect(likelihoodRatio.df).toBe(expected.likelihoodRatio.df);
    expected.dishPermutation.forEach(({ lr, p }, at) => {
      expectNear(pairs[at].likelihoodRatio, lr, 1e-5);
      expectNear(pairs[at].p, p, 1e-6);
    });
    expect(note).toMatch(/no pair of curves can reach/);
  });

  it("verbascum: Turnbull's estimate on two thinned schedules", () => {
    const { expected, dishes } = referenceSet("verbascum", (row) => row.species === "arcturus");
    const thinned = dishes.map((dish, at) => {
      const times = dish.looks.filter((time) => time === 15 || time % 2 === (at < 2 ? 0 : 1));
      const upTo = (time) => dish.intervals.reduce((n, i) => n + (i.by <= time ? i.count : 0), 0);
      const counts = times.map((time) => ({ time, count: upTo(time) }));
      return dishFromCounts({ ...dish, counts, cumulative: true });
    });
    const { observed } = analyzeGermination(thinned).treatments[0];
    expected.turnbullThinned.time.forEach((time, at) => {
      const { percent } = observed.findLast((step) => step.time <= time);
      expect(percent / 100).toBeCloseTo(expected.turnbullThinned.cumulative[at], 5);
    });
  });

  it("chickweed: t10 and t90", () => {
    const { expected, analysis } = analyzed("chickweed");
    const { t10, t50, t90 } = analysis.treatments[0].fit;
    [t10, t50, t90].forEach((time, at) => expectNear(time, expected.drc.t10t50t90[at], 1e-3));
  });

  it("alfalfa: thermal time on the straight part, and tolerances", () => {
    const { expected, analysis } = analyzed("alfalfa");
    const [straight, whole] = expected.thermalTime;
    const [{ parameters, treatments, rates }] = analysis.thresholdModels;
    expect(treatments.map((at) => analysis.treatments[at].levels.temp)).toEqual(straight.temps);
    expectNear(parameters[0].value, straight.baseTemp, 1e-3);
    expectNear(parameters[1].value, straight.theta50, 1e-3);
    expectNear(rateLine(rates).threshold.value, whole.baseTemp, 1e-3);
    expectNear(rateLine(rates).theta.value, whole.theta50, 1e-3);
    expected.replicateTolerance.forEach(({ mean, range, tolerated }, at) => {
      expect(analysis.treatments[at].tolerance).toMatchObject({ range, tolerated, within: true });
      expectNear(analysis.treatments[at].tolerance.mean, mean, 1e-6);
    });
    expect(analysis.doseResponses).toEqual([]);
  });

  it("hordeum: hydrotime and dose response", () => {
    const { expected, analysis } = analyzed("hordeum");
    for (const { temp, thetaH, psiB50, sigma, logLik } of expected.hydrotime) {
      const model = analysis.thresholdModels.find(({ within }) => within.temp === temp);
      [thetaH, psiB50, sigma].forEach((v, at) => expectNear(model.parameters[at].value, v, 1e-3));
      expectNear(model.logLik, logLik, 1e-6);
    }
    for (const { temp, slope, upper, ec50 } of expected.doseResponse) {
      const response = analysis.doseResponses.find(({ within }) => within.temp === temp);
      expectNear(response.slope, slope, 1e-3);
      expectNear(response.controlPercent, 100 * upper, 1e-3);
      expectNear(response.ec50.value, -ec50, 1e-3);
    }
  });

  it("gives only bounds for prosopis at 35 °C, and a rising curve for eryngium", () => {
    const at35 = analyzed("prosopis").analysis.doseResponses.find((d) => d.within.temp === 35);
    expect(at35).toMatchObject({ ec50: null, slope: null, ec50Between: [1.5, 2] });
    expect(analyzed("eryngium").analysis.doseResponses[0].shape).toBe("rising");
  });
});
