import { sumOf } from "../../lists/numbers.js";
import type { Levels } from "../dish.js";
import { fTail } from "../distributions.js";
import type { AnovaTerm } from "../results.js";
import { fitLinear, type LinearFit, type Term } from "./linear-model.js";

/** One dish's or plot's value. */
export interface Row {
  value: number;
  treatment: number;
  levels: Levels;
  block: string | null | undefined;
}

interface Residual {
  variance: number;
  df: number;
}

const treatmentOf: Term<Row> = (row) => row.treatment;
const blockOf: Term<Row> = (row) => row.block;

/** Effects to solve for, beyond which interactions are tested together instead of pair by pair. */
const mostEffects = 150;

function levelCount(rows: readonly Row[], term: Term<Row>): number {
  return new Set(rows.map(term)).size;
}

function fitTerms(rows: readonly Row[], terms: readonly Term<Row>[]): LinearFit {
  const [widest = () => 0, ...others] = terms.toSorted(
    (a, b) => levelCount(rows, b) - levelCount(rows, a),
  );
  return fitLinear(rows, widest, others);
}

/** Blocks are left out where they would take up a treatment difference or all the replication. */
export function fitTreatments(rows: readonly Row[]): { fit: LinearFit; blocked: boolean } {
  const blocks = levelCount(rows, blockOf);
  const effects = levelCount(rows, treatmentOf) + blocks - 1;
  if (blocks > 1 && effects < rows.length) {
    const fit = fitLinear(rows, treatmentOf, [blockOf]);
    if (fit.rank === effects) return { fit, blocked: true };
  }
  return { fit: fitLinear(rows, treatmentOf, []), blocked: false };
}

/** Type II tests: each term is adjusted for all others that do not contain it. */
export function anovaTable(
  rows: readonly Row[],
  { fit: full, blocked }: ReturnType<typeof fitTreatments>,
  residual: Residual,
): AnovaTerm[] {
  const table: AnovaTerm[] = [];
  const test = (term: string, without: LinearFit, including: LinearFit): void => {
    const df = including.rank - without.rank;
    if (df <= 0) return;
    const explained = Math.max(0, without.residualSquares - including.residualSquares);
    const f = explained / df / residual.variance;
    table.push({ term, df, residualDf: residual.df, f, p: fTail(f, df, residual.df) });
  };
  const fitWith = (sets: string[][]): LinearFit =>
    fitTerms(rows, [...sets.map(crossing), ...(blocked ? [blockOf] : [])]);
  test("treatment", fitWith([]), full);
  if (blocked) test("block", fitTerms(rows, [treatmentOf]), full);

  const factors = Object.keys(rows[0]!.levels).filter((f) => levelCount(rows, crossing([f])) > 1);
  const mains = factors.map((factor) => [factor]);
  const pairs = factors.flatMap((a, at) => factors.slice(at + 1).map((b) => [a, b]));
  const solvable = (sets: string[][]): boolean => {
    const widths = sets.map((set) => levelCount(rows, crossing(set)));
    return sumOf(widths, (width) => width) - Math.max(...widths) <= mostEffects;
  };
  if (factors.length < 2 || !solvable(mains)) return table;

  const additive = fitWith(mains);
  for (const main of mains) test(main[0]!, fitWith(mains.filter((m) => m !== main)), additive);
  if (factors.length === 2 || !solvable(pairs)) {
    test(factors.length === 2 ? factors.join(" × ") : "interactions", additive, full);
    return table;
  }
  const allPairs = fitWith(pairs);
  for (const pair of pairs) {
    test(pair.join(" × "), fitWith(pairs.filter((other) => other !== pair)), allPairs);
  }
  test(factors.length === 3 ? factors.join(" × ") : "higher interactions", allPairs, full);
  return table;
}

function crossing(factors: readonly string[]): Term<Row> {
  return (row) => JSON.stringify(factors.map((factor) => row.levels[factor]));
}
