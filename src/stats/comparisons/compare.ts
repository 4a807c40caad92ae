import { InputError } from "../../files/errors.js";
import { largest, mean, smallest, sumOf } from "../../lists/numbers.js";
import type { Treatment } from "../design.js";
import { fTail, studentizedRangeTail } from "../distributions.js";
import type { ComparisonOptions } from "../options.js";
import type { AnovaTerm, PairTest } from "../results.js";
import { variance } from "../summaries.js";
import { anovaTable, fitTreatments, type Row } from "./anova.js";
import { compactLetters } from "./letters.js";

/** With more treatments there are no letters, and only pairs with a control are tested. */
export const mostLettered = 100;

export interface Measure<Unit> {
  /** On the scale of the test; null where undefined. */
  value: (unit: Unit) => number | null;
  /** Set for a scale that evens out variances, such as the arcsine. */
  stabilized?: {
    /** Values at which the scale ends, and replicates cannot vary. */
    limits: number[];
    /** What sampling alone gives. It stands in where all replicates happen to agree. */
    samplingVariance: number;
  };
}

export interface Outcome {
  reason: string | null;
  anova: AnovaTerm[];
  pairs: PairTest[];
  /** By treatment. */
  letters: (string | null)[];
  blocked: boolean;
  /** Names the tests. */
  method: string;
}

export function alphaOf({ alpha = 0.05 }: Pick<ComparisonOptions, "alpha">): number {
  if (alpha > 0 && alpha < 1) return alpha;
  throw new InputError(`The level of the tests is ${alpha}. Give one between 0 and 1, like 0.05.`);
}

/**
 * Times and speeds scatter in proportion to their size, which a few replicates rarely show. So
 * means over 1.5 times apart are enough; otherwise Bartlett's test decides, at the 1% level.
 */
function variancesDiffer(groups: readonly number[][]): boolean {
  if (largest(groups, mean) > 1.5 * smallest(groups, mean)) return true;
  const parts = groups
    .map((values) => ({ df: values.length - 1, spread: variance(values) }))
    .filter(({ spread }) => spread > 1e-20);
  if (parts.length < 2) return false;
  const df = sumOf(parts, (part) => part.df);
  const pooled = sumOf(parts, (part) => part.df * part.spread) / df;
  const between = parts.length - 1;
  const correction = 1 + (sumOf(parts, (part) => 1 / part.df) - 1 / df) / (3 * between);
  const chiSquare = sumOf(parts, (part) => part.df * Math.log(pooled / part.spread)) / correction;
  return fTail(chiSquare / between, between, 1e6) < 0.01;
}

type Contrast = (a: number, b: number) => { difference: number; variance: number; df: number };

/** A group whose replicates all agree borrows the smallest variance that any other shows. */
function welchContrast(groups: readonly number[][], fallback: number): Contrast {
  const spreads = groups.map(variance);
  const least = spreads.reduce((low, s) => (s > 1e-20 ? Math.min(low, s) : low), fallback);
  const parts = groups.map((values, at) => ({
    center: mean(values),
    error: Math.max(spreads[at]!, least) / values.length,
    df: values.length - 1,
  }));
  return (first, second) => {
    const [a, b] = [parts[first]!, parts[second]!];
    const total = a.error + b.error;
    const df = total ** 2 / (a.error ** 2 / a.df + b.error ** 2 / b.df);
    return { difference: a.center - b.center, variance: total, df };
  };
}

/** ANOVA, pairwise tests and letters on one value per dish or plot. */
export function compareTreatments<Unit extends { block?: string | null }>(
  treatments: readonly Treatment<Unit>[],
  { value, stabilized }: Measure<Unit>,
  options: ComparisonOptions,
): Outcome {
  const alpha = alphaOf(options);
  const letters: Outcome["letters"] = treatments.map(() => null);
  const untested = (reason: string): Outcome => {
    return { reason, anova: [], pairs: [], letters, blocked: false, method: "not tested" };
  };
  const tested = treatments
    .map(({ position, levels, units }) =>
      units
        .map((unit) => ({ value: value(unit), treatment: position, levels, block: unit.block }))
        .filter((row): row is Row => row.value !== null),
    )
    .filter((replicates) => replicates.length > 1);
  if (treatments.length < 2) return untested("There is only one treatment.");
  if (tested.length < 2) return untested("Fewer than two treatments have replicated values.");

  const rows = tested.flat();
  const groups = tested.map((replicates) => replicates.map((row) => row.value));
  const model = fitTreatments(rows);
  const { fit, blocked } = model;
  const df = rows.length - fit.rank;
  const scatterless = fit.residualSquares <= 1e-14 * sumOf(rows, (row) => row.value ** 2);
  if (scatterless && !stabilized) return untested("Replicates do not vary, so there is no error.");
  const residual = {
    variance: scatterless ? stabilized!.samplingVariance : fit.residualSquares / df,
    df,
  };
  // Treatments stuck at 0% or 100% would shrink the error that the others are judged by.
  const stuck = (values: number[]): boolean =>
    stabilized?.limits.some((limit) => values.every((v) => v === limit)) ?? false;
  const pairDf = scatterless
    ? df
    : Math.max(1, df - sumOf(groups, (values) => (stuck(values) ? values.length - 1 : 0)));
  const pairVariance = (residual.variance * df) / pairDf;

  const unequal = options.pairwise
    ? options.pairwise === "games-howell"
    : !stabilized && variancesDiffer(groups);
  const contrast: Contrast = unequal
    ? welchContrast(groups, pairVariance)
    : (a, b) => ({
        difference: fit.means[a]! - fit.means[b]!,
        variance: pairVariance * fit.contrastVariance(a, b),
        df: pairDf,
      });
  const positions = tested.map((replicates) => replicates[0]!.treatment);
  const testPair = (a: number, b: number): PairTest => {
    const { difference, variance, df } = contrast(a, b);
    const q = Math.abs(difference) / Math.sqrt(variance / 2);
    const p = studentizedRangeTail(q, tested.length, df);
    return { first: positions[a]!, second: positions[b]!, difference, p };
  };

  let pairs: PairTest[];
  if (tested.length > mostLettered) {
    const groupOf = new Map(positions.map((position, group) => [position, group]));
    pairs = positions.flatMap((position, group) => {
      const control = groupOf.get(treatments[position]!.control ?? position) ?? group;
      return control === group ? [] : [testPair(group, control)];
    });
  } else {
    const below = positions.map((_, a) => positions.slice(0, a).map((_, b) => testPair(a, b)));
    pairs = below.flat();
    compactLetters(
      unequal ? groups.map(mean) : fit.means,
      (a, b) => below[Math.max(a, b)]![Math.min(a, b)]!.p < alpha,
    ).forEach((held, group) => (letters[positions[group]!] = held));
  }
  const pairwise = unequal ? "the Games-Howell test" : "Tukey's test";
  const method = `ANOVA${blocked ? " with blocks" : ""} and ${pairwise} at α = ${alpha}`;
  return {
    reason: null,
    anova: anovaTable(rows, model, residual),
    pairs,
    letters,
    blocked,
    method,
  };
}
