import { largest, sumOf } from "../../lists/numbers.js";
import { amountOf, type Factor } from "../design.js";
import type { Levels } from "../dish.js";
import { t95 } from "../distributions.js";
import { logBounds } from "../fitting/intervals.js";
import type { TimeUnit } from "../options.js";
import type { Estimate, ThresholdModel } from "../results.js";
import type { AnalyzedTreatment } from "../treatment.js";
import { withInterval } from "../wording.js";
import { coldestBase, thresholdResult, type Frame } from "./threshold.js";

interface Rate {
  temperature: number;
  /** 1/t50. */
  rate: number;
}

interface RateLine {
  /** The temperature at which the rate is 0. */
  threshold: Estimate;
  /** 1/slope. */
  theta: Estimate;
  rSquared: number;
  rateAt: (temperature: number) => number;
}

/** Unweighted least squares through three or more rates. */
export function rateLine(rates: readonly Rate[]): RateLine {
  const count = rates.length;
  const center = sumOf(rates, ({ temperature }) => temperature) / count;
  const level = sumOf(rates, ({ rate }) => rate) / count;
  const spread = sumOf(rates, ({ temperature }) => (temperature - center) ** 2);
  const slope = sumOf(rates, ({ temperature, rate }) => (temperature - center) * rate) / spread;
  const rateAt = (temperature: number): number => level + slope * (temperature - center);
  const residual = sumOf(rates, ({ temperature, rate }) => (rate - rateAt(temperature)) ** 2);
  const noise = (t95(count - 2) * Math.sqrt(residual / (count - 2))) / Math.abs(slope);
  const zero = center - level / slope;
  const reach = noise * Math.sqrt(1 / count + (zero - center) ** 2 / spread);
  return {
    threshold: { value: zero, interval: { low: zero - reach, high: zero + reach } },
    theta: { value: 1 / slope, interval: logBounds(1 / slope, noise / Math.sqrt(spread)) },
    rSquared: 1 - residual / sumOf(rates, ({ rate }) => (rate - level) ** 2),
    rateAt,
  };
}

/** The line gives every rate within 30%, so it is also above 0 wherever seeds germinated. */
function isStraight(rates: readonly Rate[], line: RateLine): boolean {
  const close = ({ temperature, rate }: Rate): boolean =>
    Math.abs(line.rateAt(temperature) - rate) < 0.3 * rate;
  return line.rSquared >= 0.9 && rates.every(close);
}

/** Rates of the treatments with a t50 on 10 or more seeds, and where the fastest is among them. */
export function ratesOf(
  factor: Factor,
  series: readonly AnalyzedTreatment[],
): { rates: (Rate & { treatment: AnalyzedTreatment })[]; optimum: number } {
  const rates = series.flatMap((treatment) => {
    const { fit, germinated } = treatment.result;
    if (fit.t50 === null || germinated < 10) return [];
    return [{ treatment, temperature: amountOf(factor, treatment), rate: 1 / fit.t50 }];
  });
  const fastest = largest(rates, ({ rate }) => rate);
  return { rates, optimum: rates.findIndex(({ rate }) => rate === fastest) };
}

/** `series` ascends in temperature. The line takes the longest straight run from the coldest. */
export function thermalTime(
  factor: Factor,
  within: Levels,
  series: readonly AnalyzedTreatment[],
  timeUnit: TimeUnit,
): ThresholdModel {
  const frame: Frame = {
    model: "thermal time",
    factors: [factor.name],
    within,
    formula: "1/t50 = (T − Tb) / θT",
  };
  const { rates, optimum } = ratesOf(factor, series);
  if (optimum < 3) {
    return thresholdResult(frame, series, "It takes a t50 at four temperatures up to the optimum.");
  }
  let used = rates.slice(0, optimum + 1);
  while (used.length >= 4 && !isStraight(used, rateLine(used))) used = used.slice(0, -1);
  const line = used.length >= 4 ? rateLine(used) : null;
  if (!line || !(line.theta.value > 0 && line.threshold.value > coldestBase)) {
    const reason = "The rate of germination does not rise in a straight line from a likely base.";
    return thresholdResult(frame, series, reason);
  }

  const unit = `°C·${timeUnit}`;
  const parameters = [
    { key: "baseTemp", label: "Base temperature Tb", unit: "°C", ...line.threshold },
    { key: "theta50", label: "Thermal time to t50, θT", unit, ...line.theta },
  ];
  const hot = rates.slice(optimum);
  const fall = hot.length >= 3 ? rateLine(hot) : null;
  if (fall && fall.theta.value < 0 && isStraight(hot, fall)) {
    parameters.push({
      key: "ceilingTemp",
      label: "Ceiling temperature",
      unit: "°C",
      ...fall.threshold,
    });
  }
  const range = `${used[0]!.temperature} to ${used.at(-1)!.temperature} °C`;
  return thresholdResult(
    frame,
    used.map(({ treatment }) => treatment),
    {
      parameters,
      rSquared: line.rSquared,
      rates: rates.map(({ temperature, rate }, at) => ({
        temperature,
        rate,
        fitted: at < used.length ? line.rateAt(temperature) : null,
      })),
      summary:
        `From ${range}, half of the germination took ${withInterval(line.theta, unit)} above a ` +
        `base temperature, found by extrapolation, of ${withInterval(line.threshold, "°C")}.` +
        (used.length <= optimum ? " Warmer temperatures depart from this line." : ""),
    },
  );
}
