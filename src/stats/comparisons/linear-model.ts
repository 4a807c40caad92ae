import { EigenvalueDecomposition, Matrix } from "ml-matrix";
import { groupsOf } from "../../lists/group.js";
import { mean, sumOf } from "../../lists/numbers.js";

/** A categorical term of a model: rows with equal keys share an effect. */
export type Term<Row> = (row: Row) => unknown;

export interface LinearFit {
  residualSquares: number;
  /** Number of effects that the data determine. */
  rank: number;
  /** Of the first term's levels in order of appearance, adjusted for the other terms. */
  means: number[];
  /** Variance of the difference of two of `means`, over the residual variance. */
  contrastVariance: (first: number, second: number) => number;
}

/**
 * Least squares on additive categorical terms. The first is absorbed by centring, so it may have
 * any number of levels; the cost is cubic only in the levels of the others.
 */
export function fitLinear<Row extends { value: number }>(
  rows: readonly Row[],
  first: Term<Row>,
  others: readonly Term<Row>[],
): LinearFit {
  let size = 0;
  const columnsOf = new Map<Row, number[]>(rows.map((row) => [row, []]));
  for (const term of others) {
    for (const level of groupsOf(rows, term)) {
      for (const row of level) columnsOf.get(row)!.push(size);
      size++;
    }
  }

  const cross = Matrix.zeros(size, size);
  const addCross = (i: number, j: number, by: number): Matrix =>
    cross.set(i, j, cross.get(i, j) + by);
  const moments = new Array<number>(size).fill(0);
  let withinSquares = 0;
  const groups = groupsOf(rows, first).map((members) => {
    const center = mean(members.map((row) => row.value));
    const tally = new Map<number, number>();
    for (const row of members) {
      withinSquares += (row.value - center) ** 2;
      const columns = columnsOf.get(row)!;
      for (const i of columns) {
        moments[i]! += row.value - center;
        tally.set(i, (tally.get(i) ?? 0) + 1);
        for (const j of columns) addCross(i, j, 1);
      }
    }
    const count = members.length;
    for (const [i, a] of tally) for (const [j, b] of tally) addCross(i, j, (-a * b) / count);
    return { center, count, tally };
  });

  // In these directions the other terms' effects are uncorrelated, with unit variance.
  const directions = size === 0 ? [] : whiteningDirections(cross);
  const effects = directions.map((direction) => sumOf(moments, (m, at) => m * direction[at]!));
  const loads = groups.map(({ count, tally }) =>
    directions.map((direction) =>
      sumOf([...tally], ([at, rows]) => (rows / count) * direction[at]!),
    ),
  );
  return {
    residualSquares: Math.max(0, withinSquares - sumOf(effects, (effect) => effect ** 2)),
    rank: groups.length + directions.length,
    means: groups.map(({ center }, g) => center - sumOf(effects, (e, at) => e * loads[g]![at]!)),
    contrastVariance: (a, b) =>
      1 / groups[a]!.count +
      1 / groups[b]!.count +
      sumOf(loads[a]!, (load, at) => (load - loads[b]![at]!) ** 2),
  };
}

function whiteningDirections(cross: Matrix): number[][] {
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(cross, {
    assumeSymmetric: true,
  });
  return realEigenvalues.flatMap((eigenvalue, at) =>
    eigenvalue > 1e-7
      ? [eigenvectorMatrix.getColumn(at).map((v) => v / Math.sqrt(eigenvalue))]
      : [],
  );
}
