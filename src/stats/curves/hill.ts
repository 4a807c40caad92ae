import { maximize, type Objective } from "../fitting/maximize.js";
import type { HillFit } from "../results.js";
import { logisticQuantile, logisticShare } from "./log-logistic.js";

const steepest = Math.log(500);

function simpson(height: (x: number) => number, from: number, to: number): number {
  const steps = 400;
  const step = (to - from) / steps;
  let total = height(from) + height(to);
  for (let at = 1; at < steps; at++) total += (at % 2 ? 4 : 2) * height(from + at * step);
  return (total * step) / 3;
}

/**
 * El-Kassaby et al. (2008), with y₀ = 0 and a fixed at the final percentage. `percents` are
 * cumulative, at ascending `times` above 0. Returns the reason where there is no fit.
 */
export function fitHill(times: readonly number[], percents: readonly number[]): HillFit | string {
  const a = percents.at(-1) ?? 0;
  if (a === 0) return "No seed germinated.";
  const tooAbrupt = "Germination fell within too few looks for a curve.";
  if (percents.filter((percent) => percent > 0 && percent < a).length < 2) return tooAbrupt;

  const logTimes = times.map(Math.log);
  const minusSquares: Objective = (point, gradient) => {
    const slope = Math.exp(point[1]!);
    let total = 0;
    for (let look = 0; look < logTimes.length; look++) {
      const z = slope * (logTimes[look]! - point[0]!);
      const share = 1 / (1 + Math.exp(-z));
      const residual = percents[look]! / a - share;
      total -= (residual * residual) / 2;
      gradient[0]! -= residual * share * (1 - share) * slope;
      gradient[1]! += residual * share * (1 - share) * z;
    }
    return total;
  };
  const logHalf = logTimes[percents.findIndex((percent) => percent >= a / 2)]!;
  const { point, free } = maximize(minusSquares, {
    start: [logHalf, Math.log(4)],
    lower: [logHalf - 8, -2],
    upper: [logHalf + 8, steepest],
  });
  if (free.length < 2) return tooAbrupt;

  const [c, b] = [Math.exp(point[0]!), Math.exp(point[1]!)];
  const shareAt = (time: number): number => logisticShare(time, c, b);
  const lastLook = times.at(-1)!;
  // The published mean time steps by one unit, which is too coarse where looks come sooner.
  const step = Math.min(1, times[0]!);
  const meanTime = simpson((t) => (t * (shareAt(t) - shareAt(t - step))) / step, step, lastLook);
  const [t10, t90] = [logisticQuantile(0.1, c, b)!, logisticQuantile(0.9, c, b)!];
  return {
    a,
    b,
    c,
    t10,
    t90,
    uniformity: t90 - t10,
    t50OfSown: logisticQuantile(50 / a, c, b),
    timeOfMaxRate: b > 1 ? c * ((b - 1) / (b + 1)) ** (1 / b) : null,
    area: a * simpson(shareAt, 0, lastLook),
    meanTime,
    skewness: meanTime / c,
  };
}
