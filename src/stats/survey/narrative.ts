import type { Outcome } from "../comparisons/compare.js";
import { figure, intervalNote, percent, verdict } from "../wording.js";
import type { SurveyComparison, SurveyTreatment } from "./plots.js";

/** On all weeds together. */
export function surveyFinding(
  treatments: readonly SurveyTreatment[],
  { test }: SurveyComparison,
  alpha: number,
): string {
  const ranked = treatments
    .map(({ label, plants }) => ({ label, ...plants[0]! }))
    .sort((a, b) => a.density - b.density);
  const [low, high] = [ranked[0]!, ranked.at(-1)!];
  if (high.count === 0) return "No weeds were counted.";
  if (ranked.length === 1) {
    return `There were ${figure(low.density)} weeds per square metre${intervalNote(low.interval)}.`;
  }
  const range =
    `Weeds ranged from ${figure(low.density)} per square metre (${low.label}) to ` +
    `${figure(high.density)} (${high.label})${verdict(test?.p, alpha)}.`;
  const [best] = ranked
    .filter(({ percentControl }) => (percentControl ?? 0) > 0)
    .sort((a, b) => b.percentControl! - a.percentControl!);
  if (!best) return range;
  const interval = intervalNote(best.percentControlInterval, percent);
  return `${range} The highest control was ${percent(best.percentControl!)}${interval}, by ${best.label}.`;
}

export function surveyMethods({ reason, method }: Outcome, controlled: boolean): string[] {
  return [
    "The plot was the experimental unit: its density is the plants in all its photos over their " +
      "ground area, and a treatment's density is the mean of its plots.",
    "Intervals (95%) are on the log scale, from the variation between plots with Student's t, and " +
      "are never narrower than a negative binomial model of the whole survey gives.",
    ...(controlled
      ? ["Percent control is 100 × (1 − density / density of the untreated plots)."]
      : []),
    ...(reason
      ? []
      : [
          `To allow for overdispersion, treatments were compared on ln(density + one plant per smallest plot area) by ${method}.`,
        ]),
  ];
}
