import type { TidyTable, Value } from "../../files/csv.js";
import type { Dish } from "../../stats/dish.js";
import type { GerminationAnalysis, HillFit } from "../../stats/results.js";
import { bounded, reasonsText, type TidyRecord, tidyTable } from "../tidy.js";
import { levelsLabel } from "./series.js";

const HILL_FIELDS = [
  ...["a", "b", "c", "t10", "t90", "uniformity", "t50OfSown"],
  ...["timeOfMaxRate", "area", "meanTime", "skewness"],
] as (keyof HillFit)[];

function hillFields(hill: HillFit | null): Record<string, Value> {
  return Object.fromEntries(
    HILL_FIELDS.map((key) => [`hill${key[0]!.toUpperCase()}${key.slice(1)}`, hill?.[key]]),
  );
}

function dishRecords(analysis: GerminationAnalysis): TidyRecord[] {
  const { dishes, treatments, indexCatalog, timed, timeUnit } = analysis;
  return dishes.map((dish) => {
    const main = {
      dish: dish.name,
      levels: dish.levels,
      treatment: treatments[dish.treatment]!.label,
      ...(dish.block !== null && { block: dish.block }),
      seeds: dish.seeds,
      germinated: dish.germinated,
      lost: dish.lost,
      germinationPercent: dish.germinationPercent,
      ...(timed && { timeUnit, meanTime: dish.meanTime }),
    };
    const indices = indexCatalog
      .filter(({ key }) => !(key in main))
      .map(({ key }): [string, Value] => [key, dish.indices[key]]);
    return {
      ...main,
      ...Object.fromEntries(indices),
      ...(timed && hillFields(dish.hill)),
      reasons: reasonsText(dish.reasons),
    };
  });
}

function treatmentRecords({ treatments, timed, timeUnit }: GerminationAnalysis): TidyRecord[] {
  return treatments.map(({ fit, letters, tolerance, ...treatment }) => ({
    treatment: treatment.label,
    levels: treatment.levels,
    isControl: treatment.isControl,
    dishes: treatment.dishes,
    seeds: treatment.seeds,
    germinated: treatment.germinated,
    lost: treatment.lost,
    ...bounded("germinationPercent", treatment.germinationPercent, treatment.germinationInterval),
    germinationLetters: letters.germinationPercent,
    relativeGermination: treatment.relativeGermination,
    relativeInjury: treatment.relativeInjury,
    ...(timed && {
      timeUnit,
      ...bounded("meanTime", treatment.meanTime, treatment.meanTimeInterval),
      meanTimeLetters: letters.meanTime,
      fitStatus: fit.status,
      fitReliable: fit.reliable,
      ...(["t50", "slope", "fraction"] as const).reduce(
        (fields, name) => ({
          ...fields,
          ...bounded(name, fit[name], fit.intervals[name]),
          [`${name}Se`]: fit.se[name],
          [`${name}ClusterSe`]: fit.clusterSe[name],
        }),
        {},
      ),
      t10: fit.t10,
      t90: fit.t90,
      t50OfSown: fit.t50OfSown,
      logLik: fit.logLik,
      ...hillFields(treatment.hill),
    }),
    replicateRange: tolerance?.range,
    toleratedRange: tolerance?.tolerated,
    withinTolerance: tolerance?.within,
    reasons: reasonsText({ ...treatment.reasons, ...(fit.reason && { fit: fit.reason }) }),
  }));
}

function indexRecords({ treatments, indexCatalog }: GerminationAnalysis): TidyRecord[] {
  return treatments.flatMap(({ label, levels, indices, letters, reasons }) =>
    indexCatalog.map(({ key, unit }) => ({
      treatment: label,
      levels,
      index: key,
      mean: indices[key]?.mean,
      se: indices[key]?.se,
      dishes: indices[key]?.dishes,
      unit,
      letters: (letters as Record<string, string | null>)[key],
      reason: reasons[key],
    })),
  );
}

function curveRecords({ treatments, timed }: GerminationAnalysis): TidyRecord[] {
  return (timed ? treatments : []).flatMap(({ label, levels, observed, fit }) =>
    [
      ...observed.map((point) => ({ curve: "observed", ...point, low: null, high: null })),
      ...fit.curve.map(({ x, ...point }) => ({ curve: "fitted", time: x, ...point })),
    ].map((point) => ({ treatment: label, levels, ...point })),
  );
}

function pairRecords({ comparisons, curveTest, treatments }: GerminationAnalysis): TidyRecord[] {
  const tests = [
    ...comparisons.flatMap(({ response, pairs }) => pairs.map((pair) => ({ response, ...pair }))),
    ...(curveTest?.pairs ?? []).map((pair) => ({
      ...pair,
      response: "curve",
      difference: null,
      p: pair.adjustedP,
    })),
  ];
  return tests.map(({ response, first, second, difference, p }) => ({
    response,
    first: treatments[first]!.label,
    second: treatments[second]!.label,
    differenceOnTestScale: difference,
    adjustedP: p,
  }));
}

function doseRecords({ doseResponses }: GerminationAnalysis): TidyRecord[] {
  return doseResponses.map((response) => ({
    factor: response.factor,
    within: levelsLabel(response.within),
    shape: response.shape,
    controlPercent: response.controlPercent,
    slope: response.slope,
    ...(["ec10", "ec50", "ec90", "hormesis"] as const).reduce(
      (fields, name) => ({
        ...fields,
        ...bounded(name, response[name]?.value, response[name]?.interval),
      }),
      {},
    ),
    extrapolated: response.extrapolated,
    summary: response.summary,
  }));
}

function thresholdRecords({ thresholdModels }: GerminationAnalysis): TidyRecord[] {
  return thresholdModels.flatMap(({ model, within, parameters, rSquared }) =>
    parameters.map(({ key, value, interval, unit }) => ({
      model,
      within: levelsLabel(within),
      parameter: key,
      ...bounded("value", value, interval),
      unit,
      rSquared,
    })),
  );
}

/** Tables that the design does not allow have no rows. */
export function germinationTables(analysis: GerminationAnalysis): TidyTable[] {
  const anova = analysis.comparisons.flatMap(({ response, anova }) =>
    anova.map((term) => ({ response, ...term })),
  );
  const definitions = analysis.indexCatalog.map(({ key, label, formula, unit }) => ({
    index: key,
    label,
    formula,
    unit,
  }));
  return [
    tidyTable("treatments", treatmentRecords(analysis)),
    tidyTable("dishes", dishRecords(analysis)),
    tidyTable("indices", indexRecords(analysis)),
    tidyTable("index-definitions", definitions),
    tidyTable("anova", anova),
    tidyTable("pairs", pairRecords(analysis)),
    tidyTable("curves", curveRecords(analysis)),
    tidyTable("dose-response", doseRecords(analysis)),
    tidyTable("threshold-models", thresholdRecords(analysis)),
  ];
}

/** The long table that `stats` reads. A lost seed stands at the first look that missed it. */
export function countsTable(
  dishes: readonly Dish[],
  { timeUnit, timed }: GerminationAnalysis,
): TidyTable {
  const anyLost = dishes.some(({ intervals }) => intervals.some(({ status }) => status === "lost"));
  const records = dishes.flatMap(({ name, levels, block, seeds, looks, intervals }) => {
    const tallies = looks.map(() => ({ germinated: 0, lost: 0 }));
    for (const seed of intervals) {
      if (seed.status === "ungerminated") continue;
      const look = looks.findIndex((time) => ("by" in seed ? time >= seed.by : time > seed.after));
      tallies.at(look)![seed.status] += seed.count;
    }
    return looks.map((time, look) => ({
      dish: name,
      levels,
      ...(block !== undefined && { block }),
      seeds,
      ...(timed && { time, timeUnit }),
      new: tallies[look]!.germinated,
      ...(anyLost && { lost: tallies[look]!.lost }),
    }));
  });
  return tidyTable("counts", records);
}
