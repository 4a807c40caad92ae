import { largest, sumOf } from "../lists/numbers.js";
import { fitHill } from "./curves/hill.js";
import { fitLogLogistic, noFit } from "./curves/log-logistic.js";
import { heightsAt, turnbull } from "./curves/turnbull.js";
import type { Treatment } from "./design.js";
import { logBounds, pooledShareBounds, ratioHalfWidth, scaleBounds } from "./fitting/intervals.js";
import { oneLook } from "./indices/dishes.js";
import { mergeSpans, type ObservedDish } from "./observations.js";
import { settle } from "./reasons.js";
import type { Bounds, DishResult, Reasons, TreatmentResult } from "./results.js";
import { ascendingDistinct, meanOfDishes } from "./summaries.js";
import { replicateTolerance } from "./tolerance.js";

export interface AnalyzedTreatment extends Treatment<ObservedDish> {
  result: TreatmentResult;
}

function pooledPercent(dishes: readonly ObservedDish[]): number {
  return (100 * sumOf(dishes, (dish) => dish.germinated)) / sumOf(dishes, (dish) => dish.seeds);
}

/** `dishes` each have a mean time of their own. */
function pooledTime(dishes: readonly ObservedDish[]): { time: number; bounds: Bounds | string } {
  const total = (dish: ObservedDish, of: (time: number) => number): number =>
    sumOf(dish.counts, (count, look) => count * of(dish.times[look]!));
  const parts = dishes.map((dish) => ({
    top: total(dish, (t) => t),
    bottom: total(dish, () => 1),
  }));
  const seeds = sumOf(parts, (part) => part.bottom);
  const time = sumOf(parts, (part) => part.top) / seeds;
  const squares = sumOf(dishes, (dish) => total(dish, (t) => (t - time) ** 2));
  const se = Math.sqrt(squares / (seeds - 1) / seeds);
  const bounds = se > 1e-9 * time && logBounds(time, ratioHalfWidth(parts, se) / time);
  return { time, bounds: bounds || "Germination was seen at too few looks for an interval." };
}

/** The union of the dishes' looks, thinned so that schedules of their own do not multiply them. */
export function pooledLooks(dishes: readonly ObservedDish[], most: number): number[] {
  const times = ascendingDistinct(dishes.flatMap((dish) => dish.times));
  const stride = Math.ceil(times.length / most);
  return times.filter((_, at) => (times.length - 1 - at) % stride === 0);
}

function relativeTo(
  control: readonly ObservedDish[] | undefined,
  percent: number,
): number | string {
  if (!control) return "There is no control for this treatment.";
  const base = pooledPercent(control);
  return base > 0 ? (100 * percent) / base : "No seed germinated in the control.";
}

/** Everything but the letters. `values` are the results of the treatment's dishes, in order. */
export function describeTreatment(
  { label, levels, isControl, units: dishes }: Treatment<ObservedDish>,
  values: readonly DishResult[],
  control: readonly ObservedDish[] | undefined,
): TreatmentResult {
  const reasons: Reasons = {};
  const germinationPercent = pooledPercent(dishes);
  const shares = dishes.map((dish) => ({ top: dish.germinated, bottom: dish.seeds }));

  const watched = dishes.filter((dish) => dish.lastLook > 0);
  const timed = dishes.some((dish) => dish.times.length > 1);
  const lastLook = largest(dishes, (dish) => dish.lastLook);
  const observed = timed
    ? turnbull(mergeSpans(watched.flatMap((dish) => dish.spans)), lastLook)
    : [
        { time: 0, percent: 0 },
        { time: lastLook, percent: germinationPercent },
      ];
  const looks = pooledLooks(dishes, 400);
  const withTimes = dishes.filter((_, at) => values[at]!.meanTime !== null);
  const pooled = withTimes.length > 0 ? pooledTime(withTimes) : null;
  const noTime = values[0]!.reasons["meanTime"]!;

  const relative = relativeTo(control, germinationPercent);
  const relativeGermination = settle<number>(reasons, "relativeGermination", relative);
  const indices = Object.keys(values[0]!.indices).map((key) => {
    const summary = meanOfDishes(values.map((dish) => dish.indices[key]!));
    if (summary.mean === null) reasons[key] = values[0]!.reasons[key]!;
    return [key, summary] as const;
  });
  return {
    label,
    levels,
    isControl,
    dishes: dishes.length,
    seeds: sumOf(dishes, (dish) => dish.seeds),
    germinated: sumOf(dishes, (dish) => dish.germinated),
    lost: sumOf(dishes, (dish) => dish.lost),
    germinationPercent,
    germinationInterval: scaleBounds(pooledShareBounds(shares), 100),
    meanTime: settle<number>(reasons, "meanTime", pooled?.time ?? noTime),
    meanTimeInterval: settle(reasons, "meanTimeInterval", pooled?.bounds ?? noTime),
    dishMeans: {
      germinationPercent: meanOfDishes(values.map((dish) => dish.germinationPercent)),
      meanTime: meanOfDishes(values.map((dish) => dish.meanTime)),
    },
    relativeGermination,
    relativeInjury: relativeGermination === null ? null : 100 - relativeGermination,
    fit: timed ? fitLogLogistic(watched, observed) : noFit("one_look", oneLook),
    observed,
    hill: settle(reasons, "hill", timed ? fitHill(looks, heightsAt(observed, looks)) : oneLook),
    indices: Object.fromEntries(indices),
    letters: { germinationPercent: null, meanTime: null, germinationIndex: null, vigorIndex: null },
    tolerance: settle(reasons, "tolerance", replicateTolerance(dishes)),
    reasons,
  };
}
