import { sumOf } from "../../lists/numbers.js";
import type { Treatment } from "../design.js";
import type { ComparisonOptions } from "../options.js";
import type { DishResult, Response } from "../results.js";
import { compareTreatments, type Measure, type Outcome } from "./compare.js";

interface ResponseOutcome extends Outcome {
  response: Response;
  label: string;
}

/** Compares final germination and, where the dishes have them, speed and vigour. */
export function compareResponses(
  treatments: readonly Treatment<DishResult>[],
  options: ComparisonOptions,
): ResponseOutcome[] {
  const dishes = treatments.flatMap((treatment) => treatment.units);
  const compare = (
    response: Response,
    label: string,
    measure: Measure<DishResult>,
  ): ResponseOutcome => {
    const outcome = compareTreatments(treatments, measure, options);
    const scale = measure.stabilized ? ", as arcsine square roots," : "";
    const method = outcome.reason
      ? `${label} was not tested.`
      : `${label} was compared on one value per dish${scale} by ${outcome.method}.`;
    return { ...outcome, response, label, method };
  };
  const ofIndex = (key: Response, label: string): ResponseOutcome[] =>
    key in dishes[0]!.indices ? [compare(key, label, { value: (dish) => dish.indices[key]! })] : [];
  const timed = "meanTimeDays" in dishes[0]!.indices;
  return [
    compare("germinationPercent", "Final germination", {
      value: (dish) => dish.indices["arcsine"]!,
      stabilized: {
        limits: [0, Math.PI / 2],
        samplingVariance: sumOf(dishes, (dish) => 1 / (4 * dish.seeds)) / dishes.length,
      },
    }),
    ...(timed ? [compare("meanTime", "Mean germination time", { value: (d) => d.meanTime })] : []),
    ...ofIndex("germinationIndex", "Germination index (new counts)"),
    ...ofIndex("vigorIndex", "Vigour index"),
  ];
}
