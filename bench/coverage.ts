// How often the reported 95% intervals hold the truth, and how often equal treatments are said to
// differ, in simulated trials with dish effects. Run: npx tsx bench/coverage.ts [PART...]
import { parseArgs } from "node:util";
import { sumOf } from "../src/lists/numbers.js";
import { Random } from "../src/random/random.js";
import { analyzeGermination } from "../src/stats/analysis.js";
import { maximizeLogLogistic } from "../src/stats/curves/log-logistic.js";
import type { Dish, Levels } from "../src/stats/dish.js";
import { observe } from "../src/stats/observations.js";
import type { Bounds, GerminationAnalysis, PairTest } from "../src/stats/results.js";
import { analyzeSurvey } from "../src/stats/survey/analysis.js";
import { saveResults } from "./harness.js";
import { days, simulatedDish, simulatedPlot, type SeedLot } from "./simulated-counts.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { trials: { type: "string", default: "1000" } },
});
const trials = Number(values.trials);
const seeds = 50;
const looks = days(14);

/** Measure to the outcomes of one trial. */
type Outcomes = Record<string, boolean[]>;
type Scenario = (
  replicates: number,
  random: Random,
) => Record<"coverage" | "falsePositives", Outcomes>;

/** A missing interval counts as a miss. */
function holds(
  bounds: Partial<Record<keyof Bounds, number | null>> | null | undefined,
  truth: number,
): boolean {
  return (bounds?.low ?? Infinity) <= truth && truth <= (bounds?.high ?? -Infinity);
}

function dishesOf(levels: Levels, count: number, lot: SeedLot, random: Random, at = looks): Dish[] {
  return days(count).map((n) =>
    simulatedDish({ name: `${n}`, levels, seeds, looks: at }, lot, random),
  );
}

function anyPair(pairs: readonly PairTest[], among = Infinity): boolean[] {
  return [pairs.some(({ first, second, p }) => Math.max(first, second) < among && p < 0.05)];
}

function pairErrors({ comparisons }: GerminationAnalysis, among?: number): Outcomes {
  return Object.fromEntries(
    comparisons.map((c) => [`${c.response} letters`, anyPair(c.pairs, among)]),
  );
}

/** Three equal treatments. The truth is what a million seeds in 20,000 such dishes give. */
function equalTreatments(lot: SeedLot): Scenario {
  const population = dishesOf({}, 20_000, lot, new Random("population")).map((d) =>
    observe(d, "day"),
  );
  const germinated = sumOf(population, (dish) => dish.germinated);
  const percent = (100 * germinated) / (population.length * seeds);
  const meanTime =
    sumOf(population, (d) => sumOf(d.counts, (n, at) => n * d.times[at]!)) / germinated;
  const [logT50, logSlope, fraction] = maximizeLogLogistic(population)!.point as [
    number,
    number,
    number,
  ];
  const [t50, slope] = [Math.exp(logT50), Math.exp(logSlope)];
  return (replicates, random) => {
    const dishes = ["A", "B", "C"].flatMap((name) => dishesOf({ name }, replicates, lot, random));
    const analysis = analyzeGermination(dishes);
    const { treatments, comparisons, curveTest } = analysis;
    const fits = treatments.map(({ fit }) => fit);
    const bands = fits.map(({ curve }) => curve.find(({ x }) => x >= lot.t50));
    return {
      coverage: {
        germinationPercent: treatments.map((t) => holds(t.germinationInterval, percent)),
        meanTime: treatments.map((t) => holds(t.meanTimeInterval, meanTime)),
        t50: fits.map(({ intervals }) => holds(intervals.t50, t50)),
        slope: fits.map(({ intervals }) => holds(intervals.slope, slope)),
        fraction: fits.map(({ intervals }) => holds(intervals.fraction, fraction)),
        "band at t50": bands.map((at) =>
          holds(at, (100 * fraction) / (1 + (t50 / (at?.x ?? 0)) ** slope)),
        ),
      },
      falsePositives: {
        ...Object.fromEntries(
          comparisons.map((c) => [`${c.response} ANOVA`, [c.anova[0]!.p < 0.05]]),
        ),
        ...pairErrors(analysis),
        "curves, permutation": [curveTest!.p < 0.05],
      },
    };
  };
}

const usual: SeedLot = { fraction: 0.8, t50: 4, slope: 6, fractionSd: 0.4, timingSd: 0.1 };

/** Two equal slow treatments beside two quick ones, whose times vary far less. */
const unequalVariances: Scenario = (replicates, random) => {
  const slow = { ...usual, t50: 7, fraction: 0.5 };
  const quick = { ...usual, t50: 2, fraction: 0.97 };
  const dishes = [slow, slow, quick, quick].flatMap((lot, at) =>
    dishesOf({ name: `T${at}` }, replicates, lot, random),
  );
  return { coverage: {}, falsePositives: pairErrors(analyzeGermination(dishes), 2) };
};

/** Final counts only. Dish effects are symmetric in the logit, so the mean curve is fitted for truth. */
function doseSeries(): Scenario {
  const series = (replicates: number, random: Random): GerminationAnalysis =>
    analyzeGermination(
      [0, 25, 50, 100, 150, 200].flatMap((dose) => {
        const lot = { ...usual, fraction: 0.85 / (1 + (dose / 90) ** 3) };
        return dishesOf({ dose }, replicates, lot, random, [100]);
      }),
    );
  const ec50 = series(2000, new Random("population")).doseResponses[0]!.ec50!.value;
  return (replicates, random) => {
    const response = series(replicates, random).doseResponses[0]!;
    return {
      coverage: { ec50: [holds(response.ec50?.interval, ec50)] },
      falsePositives: { hormesis: [response.shape === "hormesis"] },
    };
  };
}

/** Two equal herbicides that leave a quarter of the weeds, and untreated plots. */
function survey(density: number, cv: number): Scenario {
  const means = [density / 4, density / 4, density];
  return (replicates, random) => {
    const plots = ["A", "B", "untreated"].flatMap((name, at) =>
      days(replicates).map((n) =>
        simulatedPlot({ name: `${n}`, levels: { name } }, { density: means[at]!, cv }, random),
      ),
    );
    const { treatments, comparisons } = analyzeSurvey(plots);
    const weeds = treatments.map(({ plants }) => plants[0]!);
    return {
      coverage: {
        density: weeds.map(({ interval }, at) => holds(interval, means[at]!)),
        percentControl: weeds.slice(0, 2).map((weed) => holds(weed.percentControlInterval, 75)),
      },
      falsePositives: { letters: anyPair(comparisons[0]!.pairs, 2) },
    };
  };
}

const parts: Record<string, Record<string, () => Scenario>> = {
  germination: Object.fromEntries(
    [
      { ...usual, fractionSd: 0.2, timingSd: 0.05 },
      usual,
      { ...usual, fraction: 0.6, fractionSd: 0.8, timingSd: 0.2 },
      { ...usual, fraction: 0.95 },
      { ...usual, fraction: 0.25 },
    ].map((lot) => [
      `${100 * lot.fraction}% germination, dish SD ${lot.fractionSd} (logit) and ${lot.timingSd} (ln t50)`,
      () => equalTreatments(lot),
    ]),
  ),
  designs: { "unequal variances": () => unequalVariances, "six doses": doseSeries },
  survey: {
    "40 weeds/m², CV 0.4": () => survey(40, 0.4),
    "40 weeds/m², CV 0.8": () => survey(40, 0.8),
    "8 weeds/m², CV 0.5": () => survey(8, 0.5),
  },
};

function percentsOf(runs: readonly Outcomes[]): Record<string, number> {
  return Object.fromEntries(
    Object.keys(runs[0]!).map((measure) => {
      const outcomes = runs.flatMap((run) => run[measure]!);
      return [measure, Number(((100 * sumOf(outcomes, Number)) / outcomes.length).toFixed(1))];
    }),
  );
}

for (const part of positionals.length > 0 ? positionals : Object.keys(parts)) {
  const results = Object.entries(parts[part]!).flatMap(([scenario, prepare]) => {
    const run = prepare();
    return [4, 10].map((replicates) => {
      const runs = days(trials).map((trial) =>
        run(replicates, new Random(scenario, replicates, trial)),
      );
      const coverage = percentsOf(runs.map((outcomes) => outcomes.coverage));
      const falsePositives = percentsOf(runs.map((outcomes) => outcomes.falsePositives));
      const result = { scenario, replicates, coverage, falsePositives };
      console.log(JSON.stringify(result));
      return result;
    });
  });
  await saveResults(`coverage-${part}`, { simulated: true, trials, results });
}
