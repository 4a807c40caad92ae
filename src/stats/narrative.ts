import { largest, smallest, sumOf } from "../lists/numbers.js";
import { logisticShare } from "./curves/log-logistic.js";
import type { GerminationAnalysis, Response, TreatmentResult } from "./results.js";
import type { AnalyzedTreatment } from "./treatment.js";
import { counted, figure, intervalNote, percent, pValue, someOf, verdict } from "./wording.js";

type Numbers = Omit<GerminationAnalysis, "finding" | "warnings" | "methods">;

function rangeSentence(
  { treatments, comparisons, settings }: Numbers,
  response: Response & keyof TreatmentResult,
  format: (value: number) => string,
): string[] {
  const comparison = comparisons.find((entry) => entry.response === response);
  const ranked = treatments
    .flatMap(({ label, [response]: value }) => (value === null ? [] : [{ label, value }]))
    .sort((a, b) => a.value - b.value);
  const [low, high] = [ranked[0], ranked.at(-1)];
  if (!comparison || !low || !high || ranked.length < 2) return [];
  if (low.value === high.value) {
    return [`${comparison.label} was ${format(low.value)} throughout.`];
  }
  return [
    `${comparison.label} ranged from ${format(low.value)} (${low.label}) to ${format(high.value)} ` +
      `(${high.label})${verdict(comparison.anova[0]?.p, settings.alpha)}.`,
  ];
}

function factorSentences({ comparisons, factors, settings }: Numbers): string[] {
  const terms = comparisons[0]!.anova.filter(({ term }) => term.includes(" × "));
  const [interaction] = terms;
  if (!interaction || terms.length > 1 || interaction.p >= settings.alpha) return [];
  const [first, second] = factors.filter(({ levels }) => levels.length > 1);
  return [
    `The effect of ${first!.name} on final germination depended on ${second!.name} (${pValue(interaction.p)}).`,
  ];
}

function doseSentences({ doseResponses }: Numbers): string[] {
  const shaped = doseResponses.filter(({ shape }) => shape !== "none");
  if (shaped.length <= 2) return shaped.map(({ summary }) => summary);
  const values = shaped.flatMap(({ factor, ec50, extrapolated }) =>
    factor === shaped[0]!.factor && ec50 && !extrapolated ? [ec50.value] : [],
  );
  if (values.length < 2) return [];
  const [low, high] = [smallest(values, Number), largest(values, Number)].map(figure);
  return [
    `Where it could be measured, the EC50 of ${shaped[0]!.factor} ranged from ${low} to ${high}.`,
  ];
}

export function findingOf(numbers: Numbers): string {
  const { treatments, timeUnit } = numbers;
  const time = (value: number): string => `${figure(value)} ${timeUnit}${value === 1 ? "" : "s"}`;
  if (treatments.every(({ germinated }) => germinated === 0)) return "No seed germinated.";
  if (treatments.length === 1) {
    const { germinated, seeds, germinationPercent, germinationInterval, fit } = treatments[0]!;
    const amount = `${germinated} of ${seeds} seeds germinated: ${percent(germinationPercent)}${intervalNote(germinationInterval, percent)}.`;
    if (!fit.reliable) return amount;
    return `${amount} Half of them had done so by ${time(fit.t50!)}${intervalNote(fit.intervals.t50)}.`;
  }
  return [
    ...rangeSentence(numbers, "germinationPercent", percent),
    ...factorSentences(numbers),
    ...rangeSentence(numbers, "meanTime", time),
    ...doseSentences(numbers),
  ].join(" ");
}

export function dataWarnings(treatments: readonly AnalyzedTreatment[]): string[] {
  const dishes = treatments.flatMap(({ units }) => units);
  const warnings: string[] = [];
  const warnOf = (test: (result: TreatmentResult) => boolean, problem: string): void => {
    const labels = treatments.filter(({ result }) => test(result)).map(({ label }) => label);
    if (labels.length > 0) {
      warnings.push(`${problem}${treatments.length > 1 ? `: ${someOf(labels)}` : ""}.`);
    }
  };
  const lost = sumOf(dishes, (dish) => dish.lost);
  if (lost > 0) {
    warnings.push(
      `Lost seeds (${lost}) count as sown in percentages. Curves follow each to its last look ` +
        "and assume that the loss had nothing to do with germination.",
    );
  }
  const early = sumOf(dishes, (dish) => (dish.times.length > 1 ? dish.beforeTest : 0));
  if (early > 0) {
    warnings.push(
      `${counted(early, "seed")} had germinated at time 0. These count in percentages but not in ` +
        "mean times or speeds. Check the sowing time.",
    );
  }
  const ends = [smallest, largest].map((pick) => pick(dishes, (dish) => dish.lastLook));
  if (ends[0]! < 0.9 * ends[1]!) {
    warnings.push(
      `The dishes' last looks range from ${figure(ends[0]!)} to ${figure(ends[1]!)}. Final ` +
        "germination and indices compare fairly only if germination had ended by then.",
    );
  }
  warnOf(({ fit, observed }) => {
    return fit.t50 !== null && logisticShare(observed.at(-1)!.time, fit.t50, fit.slope!) < 0.9;
  }, "Germination was still rising at the last look, so t50 and the fraction are uncertain");
  warnOf(
    ({ fit, germinated }) => fit.status === "not_identified" && germinated > 0,
    "Germination fell within one or two looks, so times are only bounds and reflect the schedule",
  );
  warnOf(
    ({ dishMeans, dishes }) => dishMeans.meanTime.dishes > 0 && dishMeans.meanTime.dishes < dishes,
    "Mean times leave out dishes that have no germination time",
  );
  warnOf(
    ({ tolerance }) => tolerance?.within === false,
    "Replicates differ by more than the seed-testing tolerance",
  );
  return warnings;
}

export function methodsOf(numbers: Numbers): string[] {
  const { timed, settings, comparisons, curveTest, doseResponses, thresholdModels } = numbers;
  const fitted = numbers.treatments.some(({ fit }) => fit.t50 !== null);
  const distinct = (texts: string[]): string => [...new Set(texts)].join("; ");
  const doseFormulas = distinct(doseResponses.flatMap(({ formula }) => formula ?? []));
  const models = distinct(
    thresholdModels.flatMap(({ model, formula, reason }) => (reason ? [] : `${model}, ${formula}`)),
  );
  return [
    "The dish was the experimental unit, and percentages are of the seeds sown, pooled over a treatment's dishes.",
    fitted &&
      "A log-logistic curve with a germinating fraction was fitted to each treatment by maximum " +
        "likelihood, with germination times interval-censored; observed curves are Turnbull's estimates.",
    "Intervals (95%) use errors clustered by dish with Student's t, and are never narrower than " +
      "those that take seeds as independent; percentages have Wilson's interval at that precision.",
    timed && "Mean times take each seed at the look that first saw it germinated.",
    timed &&
      settings.dailyGrid &&
      "Indices that depend on the schedule use counts binned to whole days.",
    ...comparisons.map(({ reason, method }) => !reason && method),
    curveTest?.method,
    doseFormulas &&
      `Dose response of final germination was fitted by binomial likelihood: ${doseFormulas}.`,
    models && `Threshold models: ${models}.`,
  ].filter((sentence): sentence is string => Boolean(sentence));
}
