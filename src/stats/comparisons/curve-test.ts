import { largest, smallest, sumOf } from "../../lists/numbers.js";
import { Random } from "../../random/random.js";
import { maximizeLogLogistic } from "../curves/log-logistic.js";
import type { AnalyzedTreatment } from "../treatment.js";
import type { ObservedDish } from "../observations.js";
import type { CurveTest } from "../results.js";
import { evenGrid } from "../summaries.js";
import { figure } from "../wording.js";
import { permutationTest, type PermutationResult } from "./permutation.js";

const mostPaired = 6;

/** Seeds are spread evenly over their spans, so that curves on different schedules compare. */
function sharesAt({ spans, seeds }: ObservedDish, times: readonly number[]): number[] {
  const events = spans.filter((span) => span.by < Infinity);
  const shareBy = (time: number): number =>
    sumOf(events, ({ after, by, count }) =>
      time >= by ? count : count * Math.max(0, (time - after) / (by - after)),
    ) / seeds;
  return times.map(shareBy);
}

function likelihoodRatio(treatments: readonly AnalyzedTreatment[]): CurveTest["likelihoodRatio"] {
  if (treatments.some(({ result }) => result.fit.logLik === null)) return null;
  const common = maximizeLogLogistic(treatments.flatMap((treatment) => treatment.units))!;
  const separate = sumOf(treatments, ({ result }) => result.fit.logLik!);
  return { statistic: Math.max(0, 2 * (separate - common.value)), df: 3 * (treatments.length - 1) };
}

function holm(ps: readonly number[]): number[] {
  const ascending = ps.toSorted((a, b) => a - b);
  const stepped = ascending.map((p, rank) => Math.min(1, p * (ps.length - rank)));
  return ps.map((p) => Math.max(...stepped.slice(0, ascending.lastIndexOf(p) + 1)));
}

/** Null with fewer than two replicated treatments. */
export function testCurves(
  all: readonly AnalyzedTreatment[],
  { alpha, blocked, seed }: { alpha: number; blocked: boolean; seed: number },
): CurveTest | null {
  const treatments = all
    .map((treatment) => ({
      ...treatment,
      units: treatment.units.filter((dish) => dish.lastLook > 0),
    }))
    .filter(({ units }) => units.length > 1);
  if (treatments.length < 2) return null;
  const dishes = treatments.flatMap((treatment) => treatment.units);
  // The curves are compared while every dish is watched and some are still rising.
  const lastRise = largest(
    dishes,
    ({ times, counts }) => times[counts.findLastIndex(Boolean)] ?? 0,
  );
  const end = Math.min(
    lastRise,
    smallest(dishes, (dish) => dish.lastLook),
  );
  const times = evenGrid(end, 16).slice(1);
  const shares = new Map(dishes.map((dish) => [dish, sharesAt(dish, times)]));
  const shuffle = (compared: readonly AnalyzedTreatment[]): PermutationResult =>
    permutationTest(
      compared.flatMap(({ units }, group) =>
        units.map((dish) => ({
          heights: shares.get(dish)!,
          group,
          block: blocked ? dish.block : undefined,
        })),
      ),
      new Random(seed, "curves", compared.map(({ position }) => position).join()),
    );

  const pairs = (treatments.length > mostPaired ? [] : treatments)
    .flatMap((first, at) => treatments.slice(at + 1).map((second) => [first, second] as const))
    .map((pair) => ({ pair, ...shuffle(pair) }));
  const adjusted = holm(pairs.map(({ p }) => p));
  const floor = pairs.length * smallest(pairs, (pair) => pair.smallestP);
  const { p, permutations } = treatments.length === 2 ? pairs[0]! : shuffle(treatments);
  return {
    method:
      "Whole curves were compared by the squared distance between treatments' mean curves, " +
      `permuting dishes${blocked ? " within blocks" : ""}.`,
    likelihoodRatio: likelihoodRatio(treatments),
    p,
    permutations,
    pairs: pairs.map(({ pair, p, permutations }, at) => ({
      first: pair[0].position,
      second: pair[1].position,
      p,
      adjustedP: adjusted[at]!,
      permutations,
      likelihoodRatio: likelihoodRatio(pair)?.statistic ?? null,
    })),
    note:
      floor >= alpha
        ? `With so few dishes no pair of curves can reach p < ${alpha} (the least possible is ` +
          `${figure(Math.min(1, floor))}), so a larger p here does not show that two curves agree.`
        : null,
  };
}
