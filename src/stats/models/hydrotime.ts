import { largest, smallest, sumOf } from "../../lists/numbers.js";
import { heightsAt } from "../curves/turnbull.js";
import { amountOf, type Factor } from "../design.js";
import type { Levels } from "../dish.js";
import { normalCdf, normalDensity } from "../distributions.js";
import { logBounds } from "../fitting/intervals.js";
import { errorsAt, logLikelihood, type Chance, type Quantity } from "../fitting/likelihood.js";
import { maximize } from "../fitting/maximize.js";
import { mergeSpans, type Span } from "../observations.js";
import type { TimeUnit } from "../options.js";
import type { Estimate, ThresholdModel } from "../results.js";
import { evenGrid, variance } from "../summaries.js";
import { pooledLooks, type AnalyzedTreatment } from "../treatment.js";
import { percent, withInterval } from "../wording.js";
import { coldestBase, thresholdResult, type Frame } from "./threshold.js";

interface Conditions {
  /** Salt, or minus the water potential, scaled so that the harshest level is 1. */
  stress: number;
  /** In tens of degrees above the coldest level; 0 without a temperature factor. */
  warmth: number;
}

// All three models are F = Φ(a - b·stress - c/(t·heat)), a probit that is easy to fit. The
// parameters are a, b, c and, with temperature, the coldest level's height above Tb.
function probit(
  parameters: readonly number[],
  { stress, warmth }: Conditions,
  time: number,
): number {
  const heat = warmth + (parameters[3] ?? 1);
  return parameters[0]! - parameters[1]! * stress - parameters[2]! / (time * heat);
}

const spanChance: Chance<Span & Conditions> = (parameters, span, derivatives) => {
  const heat = span.warmth + (parameters[3] ?? 1);
  derivatives.fill(0);
  const edge = (time: number, sign: number): number => {
    if (time === 0) return -Infinity;
    if (time === Infinity) return Infinity;
    const z = probit(parameters, span, time);
    const density = sign * normalDensity(z);
    derivatives[0]! += density;
    derivatives[1]! -= density * span.stress;
    derivatives[2]! -= density / (time * heat);
    if (parameters.length > 3) derivatives[3]! += (density * parameters[2]!) / (time * heat ** 2);
    return z;
  };
  const [from, to] = [edge(span.after, -1), edge(span.by, 1)];
  return from > 0 ? normalCdf(-from) - normalCdf(-to) : normalCdf(to) - normalCdf(from);
};

const formulas = {
  hydrotime: "F = Φ((ψ − θH/t − ψb50) / σ)",
  halotime: "F = 1 − Φ((S + θ/t − Sb50) / σ)",
  "hydrothermal time": "F = Φ((ψ − θHT/((T − Tb)·t) − ψb50) / σ)",
};

/** Below this share of the observed curves' variation explained, the model is withheld. */
const leastRSquared = 0.8;

/** Hydrotime or halotime by the role of `factor`; with a `temperature`, hydrothermal time. */
export function stressTime(
  factor: Factor,
  temperature: Factor | null,
  within: Levels,
  series: readonly AnalyzedTreatment[],
  timeUnit: TimeUnit,
): ThresholdModel {
  const water = factor.role === "water";
  const model = temperature ? "hydrothermal time" : water ? "hydrotime" : "halotime";
  const factors = temperature ? [factor.name, temperature.name] : [factor.name];
  const frame: Frame = { model, factors, within, formula: formulas[model] };
  const levelOf = (treatment: AnalyzedTreatment): number => Math.abs(amountOf(factor, treatment));
  const degreesOf = (treatment: AnalyzedTreatment): number =>
    temperature ? amountOf(temperature, treatment) : 0;
  const rising = series.filter(({ result }) => result.meanTime !== null);
  if (new Set(rising.map(levelOf)).size < 3) {
    return thresholdResult(frame, series, "It takes germination at three or more levels.");
  }

  const harshest = largest(series, levelOf);
  const coldest = smallest(rising, degreesOf);
  const typicalTime = sumOf(rising, ({ result }) => result.meanTime!) / rising.length;
  const fitted = series.filter((treatment) => degreesOf(treatment) >= coldest);
  const conditionsOf = (treatment: AnalyzedTreatment): Conditions => ({
    stress: levelOf(treatment) / harshest,
    warmth: (degreesOf(treatment) - coldest) / 10,
  });
  const scaled = (treatment: AnalyzedTreatment, spans: Span[]): (Span & Conditions)[] => {
    const { stress, warmth } = conditionsOf(treatment);
    return spans.map(({ after, by, count }) => {
      return { after: after / typicalTime, by: by / typicalTime, count, stress, warmth };
    });
  };
  const spans = fitted.flatMap((t) => scaled(t, mergeSpans(t.units.flatMap((d) => d.spans))));
  const size = temperature ? 4 : 3;
  const earliest = smallest(spans, (span) => span.by);
  const maximum = maximize(logLikelihood(spanChance, spans), {
    start: [1, 1, Math.min(1, 5 * earliest), 1].slice(0, size),
    lower: [-50, -50, 1e-9, 1e-3].slice(0, size),
    upper: [200, 200, 200, 10].slice(0, size),
  });
  const { point } = maximum;
  const byDish = fitted.flatMap((t) =>
    t.units.map((d) => logLikelihood(spanChance, scaled(t, d.spans))),
  );
  const errorOf = errorsAt(maximum, byDish, "regression");
  if (maximum.free.length < size || !(point[1]! > (errorOf((p) => p[1]!)?.halfWidth ?? Infinity))) {
    const reason = `Germination does not slow and fall with ${factors.join(" and ")} as it assumes.`;
    return thresholdResult(frame, fitted, reason);
  }

  const percentAt = (treatment: AnalyzedTreatment, time: number): number =>
    100 * normalCdf(probit(point, conditionsOf(treatment), time / typicalTime));
  const compared = fitted.flatMap((treatment) => {
    const looks = pooledLooks(treatment.units, 40);
    const seen = heightsAt(treatment.result.observed, looks);
    return looks.map((time, at) => ({ seen: seen[at]!, model: percentAt(treatment, time) }));
  });
  const total = variance(compared.map(({ seen }) => seen)) * (compared.length - 1);
  const rSquared = 1 - sumOf(compared, ({ seen, model }) => (seen - model) ** 2) / total;
  if (!(rSquared >= leastRSquared)) {
    const explained = percent(100 * Math.max(0, rSquared || 0));
    return thresholdResult(frame, fitted, `It explains only ${explained} of the observed curves.`);
  }

  const plain = (quantity: Quantity): Estimate => {
    const [value, width] = [quantity(point), errorOf(quantity)?.halfWidth];
    return { value, interval: width ? { low: value - width, high: value + width } : null };
  };
  const positive = (quantity: Quantity): Estimate => {
    const value = quantity(point);
    return { value, interval: logBounds(value, errorOf((p) => Math.log(quantity(p)))?.halfWidth) };
  };
  const inMegapascals = water && harshest <= 10 && !/bar|kpa/i.test(factor.name);
  const unit = inMegapascals ? "MPa" : `${factor.name} units`;
  const thetaUnit = `${unit}·${temperature ? "°C·" : ""}${timeUnit}`;
  const theta = positive((p) => (p[2]! / p[1]!) * harshest * typicalTime * (temperature ? 10 : 1));
  const base = plain((p) => (p[0]! / p[1]!) * harshest * (water ? -1 : 1));
  const baseName = water ? "base water potential" : "threshold salinity";
  const parameters = [
    { key: "theta", label: `Constant θ of ${model}`, unit: thetaUnit, ...theta },
    { key: "base50", label: `Median ${baseName}`, unit, ...base },
    {
      key: "sigma",
      label: `Deviation σ of ${baseName}`,
      unit,
      ...positive((p) => harshest / p[1]!),
    },
  ];
  if (temperature) {
    const baseTemp = plain((p) => coldest - 10 * p[3]!);
    if (baseTemp.value < coldestBase) {
      return thresholdResult(
        frame,
        fitted,
        `Its base temperature would be below ${coldestBase} °C.`,
      );
    }
    parameters.push({ key: "baseTemp", label: "Base temperature Tb", unit: "°C", ...baseTemp });
  }
  const relativeBase = point[0]! / point[1]!;
  const beyond = relativeBase > 1 || relativeBase < smallest(fitted, levelOf) / harshest;
  return thresholdResult(frame, fitted, {
    parameters,
    logLik: maximum.value,
    rSquared,
    curves: fitted.map((treatment) => ({
      treatment: treatment.position,
      points: evenGrid(treatment.result.observed.at(-1)!.time, 60).map((time) => ({
        time,
        percent: percentAt(treatment, time),
      })),
    })),
    summary:
      `The median ${baseName} is ${withInterval(base, unit)}` +
      `${beyond ? ", an extrapolation beyond the levels tested," : ""} and the ${model} constant ` +
      `is ${withInterval(theta, thetaUnit)}.`,
  });
}
