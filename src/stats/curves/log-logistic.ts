import { largest, smallest, sumOf } from "../../lists/numbers.js";
import { t95, varianceReach, z95 } from "../distributions.js";
import { logBounds, pooledShareBounds, proportionBounds } from "../fitting/intervals.js";
import { errorsAt, logLikelihood, type Chance, type QuantityError } from "../fitting/likelihood.js";
import { maximize, type Maximum } from "../fitting/maximize.js";
import { mergeSpans, type ObservedDish, type Span } from "../observations.js";
import type { Bounds, FitParameters, GerminationFit } from "../results.js";
import { evenGrid } from "../summaries.js";
import { figure } from "../wording.js";
import { bandAround } from "./band.js";
import type { Steps } from "./turnbull.js";

/** 1 / (1 + (half / x)^slope): the log-logistic, or Hill, curve from 0 to 1. */
export function logisticShare(x: number, half: number, slope: number): number {
  return 1 / (1 + (half / x) ** slope);
}

/** The x at which `logisticShare` reaches `share`; null if it never does. */
export function logisticQuantile(share: number, half: number, slope: number): number | null {
  const x = half * (share / (1 - share)) ** (1 / slope);
  return share < 1 && Number.isFinite(x) ? x : null;
}

// The parameters are ln t50, ln slope and the fraction.
const spanChance: Chance<Span> = (parameters, { after, by }, derivatives) => {
  const slope = Math.exp(parameters[1]!);
  const fraction = parameters[2]!;
  // The limits stand in for times 0 and Infinity.
  const from = Math.min(300, Math.max(-300, slope * (Math.log(after) - parameters[0]!)));
  const to = Math.min(300, Math.max(-300, slope * (Math.log(by) - parameters[0]!)));
  const oddsFrom = Math.exp(from);
  const oddsTo = Math.exp(to);
  const densityFrom = oddsFrom / (1 + oddsFrom) ** 2;
  const densityTo = oddsTo / (1 + oddsTo) ** 2;
  // Through the odds, so that spans far out in either tail keep their digits.
  const share = Math.min(1, (oddsTo - oddsFrom) / ((1 + oddsFrom) * (1 + oddsTo)));
  const censored = by === Infinity ? 1 : 0;
  derivatives[0] = fraction * slope * (densityFrom - densityTo);
  derivatives[1] = fraction * (to * densityTo - from * densityFrom);
  derivatives[2] = share - censored;
  return Math.min(1, fraction * share + censored * (1 - fraction));
};

/** Null where one instant fits every germination, so that the slope has no finite estimate. */
export function maximizeLogLogistic(dishes: readonly ObservedDish[]): Maximum | null {
  const spans = mergeSpans(dishes.flatMap((dish) => dish.spans));
  const events = spans.filter((span) => span.by < Infinity);
  if (largest(events, (span) => span.after) <= smallest(events, (span) => span.by)) return null;

  const germinated = sumOf(events, (span) => span.count);
  const logMiddle = (span: Span): number => Math.log((span.after + span.by) / 2);
  const center = sumOf(events, (span) => span.count * logMiddle(span)) / germinated;
  const scatter =
    sumOf(events, (span) => span.count * (logMiddle(span) - center) ** 2) / germinated;
  const logSlope = Math.log(Math.PI / Math.sqrt(3 * scatter + 1e-3));
  const share = germinated / sumOf(spans, (span) => span.count);
  const from = (start: number[]): Maximum =>
    maximize(logLikelihood(spanChance, spans), {
      start,
      lower: [center - 12, -3, 1e-9],
      upper: [center + 12, 7, 1],
    });

  const finished = from([center, logSlope, share]);
  if (
    risenShare(
      finished.point,
      largest(dishes, (dish) => dish.lastLook),
    ) > 0.99
  )
    return finished;
  // A curve cut short may equally be the foot of a later, taller one.
  const unfinished = from([center + 0.5, logSlope - 0.3, (1 + share) / 2]);
  return unfinished.value > finished.value + 1e-9 ? unfinished : finished;
}

function risenShare(point: readonly number[], time: number): number {
  return logisticShare(time, Math.exp(point[0]!), Math.exp(point[1]!));
}

const nothing: FitParameters<null> = { t50: null, slope: null, fraction: null };

export function noFit(status: GerminationFit["status"], reason: string): GerminationFit {
  return {
    ...nothing,
    status,
    reason,
    reliable: false,
    logLik: null,
    se: { ...nothing },
    clusterSe: { ...nothing },
    intervals: { ...nothing },
    t10: null,
    t90: null,
    t50OfSown: null,
    t50Within: null,
    curve: [],
  };
}

function unidentified(dishes: readonly ObservedDish[], observed: Steps): GerminationFit {
  const half = observed.at(-1)!.percent / 2;
  const by = observed.find((step) => step.percent >= half - 1e-9)!.time;
  const spans = dishes.flatMap((dish) => dish.spans).filter((span) => span.by === by);
  const after = Math.max(
    0,
    largest(spans, (span) => span.after),
  );
  const where = after > 0 ? `between ${figure(after)} and` : "at or before";
  const reason = `Germination fell within one or two looks, too few for a curve: t50 lies ${where} ${figure(by)}.`;
  return { ...noFit("not_identified", reason), t50Within: { after, by } };
}

/**
 * Dishes that differ in timing flatten the pooled curve, and a few dishes often show too little of
 * that. So the lower end also allows for the variance between dishes being at the top of its own
 * interval, joined with the seeds' error by the method of variance estimates recovery.
 */
function slopeBounds(
  slope: number,
  error: QuantityError,
  logT50: QuantityError,
  dishes: number,
): Bounds | null {
  const { se, clusterSe, halfWidth } = error;
  if (clusterSe === null) return logBounds(slope, halfWidth);
  const bounds = logBounds(slope, Math.max(se, t95(dishes - 1) * clusterSe));
  if (!bounds) return null;
  // Variances of ln time, as shares of the whole.
  const excess = Math.max(0, logT50.clusterSe! ** 2 - logT50.se ** 2);
  const between = (dishes * excess) / (Math.PI ** 2 / 3 / slope ** 2);
  const growth = Math.hypot(Math.expm1(2 * z95 * se), between * (varianceReach(dishes - 1) - 1));
  return { ...bounds, low: Math.min(bounds.low, slope / Math.sqrt(1 + between / dishes + growth)) };
}

/** One curve for the dishes of a treatment. */
export function fitLogLogistic(dishes: readonly ObservedDish[], observed: Steps): GerminationFit {
  const germinated = sumOf(dishes, (dish) => dish.germinated);
  if (germinated === 0) return noFit("no_germination", "No seed germinated.");
  const maximum = maximizeLogLogistic(dishes);
  if (!maximum) return unidentified(dishes, observed);

  const { point } = maximum;
  const [t50, slope, fraction] = [Math.exp(point[0]!), Math.exp(point[1]!), point[2]!];
  const byDish = dishes.map((dish) => logLikelihood(spanChance, dish.spans));
  const errorOf = errorsAt(maximum, byDish, "replicates");
  const [t50Error, slopeError, fractionError] = point.map((_, at) => errorOf((p) => p[at]!));
  const natural = (kind: "se" | "clusterSe"): FitParameters<number | null> => {
    const [logT50, logSlope] = [t50Error?.[kind] ?? null, slopeError?.[kind] ?? null];
    return {
      t50: logT50 && logT50 * t50,
      slope: logSlope && logSlope * slope,
      fraction: fractionError?.[kind] ?? null,
    };
  };
  // The fraction is at least the share that germinated. At its bound, nothing else is known of it.
  const seen = pooledShareBounds(dishes.map((d) => ({ top: d.germinated, bottom: d.seeds })));
  const { low, high } =
    fractionError && fraction < 1
      ? proportionBounds(fraction, fractionError.halfWidth)
      : { low: 0, high: 1 };

  const firstLook = smallest(dishes, (dish) => dish.times[0] ?? Infinity);
  const lastLook = observed.at(-1)!.time;
  const times = evenGrid(lastLook, 80);
  const curve = bandAround(
    times,
    times.map((time) => fraction * risenShare(point, time)),
    dishes,
  );

  const doubts: [boolean, string][] = [
    [germinated < 10, "Fewer than 10 seeds germinated."],
    [t50 < firstLook, "Over half had germinated by the first look, so t50 is an extrapolation."],
    [t50 > lastLook, "Germination was still rising at the last look, so t50 is an extrapolation."],
    [!(t50Error && t50Error.se < 0.15), "The error of t50 is over 15%."],
    [!(slopeError && slopeError.se < 0.35), "The error of the slope is over 35%."],
  ];
  const reason = doubts.find(([applies]) => applies)?.[1] ?? null;
  return {
    t50,
    slope,
    fraction,
    status: fraction === 1 ? "fraction_at_1" : "ok",
    reason,
    reliable: reason === null,
    logLik: maximum.value,
    se: natural("se"),
    clusterSe: natural("clusterSe"),
    intervals: {
      t50: logBounds(t50, t50Error?.halfWidth),
      slope:
        slopeError && t50Error ? slopeBounds(slope, slopeError, t50Error, dishes.length) : null,
      fraction: { low: Math.min(fraction, Math.max(low, seen.low)), high },
    },
    t10: logisticQuantile(0.1, t50, slope),
    t90: logisticQuantile(0.9, t50, slope),
    t50OfSown: logisticQuantile(0.5 / fraction, t50, slope),
    t50Within: null,
    curve,
  };
}
