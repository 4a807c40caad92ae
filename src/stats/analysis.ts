import { InputError } from "../files/errors.js";
import { designWarnings } from "./comparisons/cautions.js";
import { alphaOf } from "./comparisons/compare.js";
import { testCurves } from "./comparisons/curve-test.js";
import { compareResponses } from "./comparisons/responses.js";
import { designOf } from "./design.js";
import type { Dish } from "./dish.js";
import { describeDishes, peakDay } from "./indices/dishes.js";
import { indexNotation } from "./indices/germination.js";
import { thresholdModels } from "./models/choice.js";
import { doseResponses } from "./models/dose-response.js";
import { dataWarnings, findingOf, methodsOf } from "./narrative.js";
import { observe } from "./observations.js";
import type { GerminationOptions } from "./options.js";
import type { GerminationAnalysis } from "./results.js";
import { describeTreatment } from "./treatment.js";

/** Everything that a germination trial's report says, from its dishes. */
export function analyzeGermination(
  dishes: readonly Dish[],
  options: GerminationOptions = {},
): GerminationAnalysis {
  if (dishes.length === 0) throw new InputError("There are no dishes to analyse.");
  const { timeUnit = "day", dailyGrid = false, seed = 0 } = options;
  const alpha = alphaOf(options);
  const observed = dishes.map((dish) => observe(dish, timeUnit));
  const design = designOf(observed, options);
  const timed = observed.some((dish) => dish.times.length > 1);
  const energyDay = timed ? (options.energyDay ?? peakDay(observed, timeUnit)) : null;

  const { results, catalog } = describeDishes(observed, { timeUnit, energyDay, dailyGrid });
  const resultOf = new Map(observed.map((dish, at) => [dish, { ...results[at]!, treatment: 0 }]));
  const valued = design.treatments.map((treatment) => ({
    ...treatment,
    units: treatment.units.map((dish) =>
      Object.assign(resultOf.get(dish)!, { treatment: treatment.position }),
    ),
  }));
  const treatments = design.treatments.map((treatment, at) => {
    const control = design.treatments[treatment.control ?? -1]?.units;
    return { ...treatment, result: describeTreatment(treatment, valued[at]!.units, control) };
  });

  const outcomes = compareResponses(valued, options);
  for (const { response, letters } of outcomes) {
    treatments.forEach(({ result }, at) => (result.letters[response] = letters[at]!));
  }
  const { blocked } = outcomes[0]!;
  const numbers = {
    timeUnit,
    timed,
    factors: design.factors.map(({ name, levels }) => ({
      name,
      numeric: levels.every((level) => typeof level === "number"),
      levels,
    })),
    settings: { alpha, energyDay, dailyGrid, control: design.control },
    treatments: treatments.map(({ result }) => result),
    dishes: [...resultOf.values()],
    indexCatalog: catalog,
    indexNotation,
    comparisons: outcomes.map(({ response, label, method, reason, anova, pairs }) => {
      return { response, label, method, reason, anova, pairs };
    }),
    curveTest: timed ? testCurves(treatments, { alpha, blocked, seed }) : null,
    doseResponses: doseResponses(design.factors, treatments, alpha),
    thresholdModels: timed ? thresholdModels(design.factors, treatments, timeUnit) : [],
  };
  return {
    finding: findingOf(numbers),
    warnings: [...designWarnings(treatments, outcomes[0]!, "dish"), ...dataWarnings(treatments)],
    ...numbers,
    methods: methodsOf(numbers),
  };
}
