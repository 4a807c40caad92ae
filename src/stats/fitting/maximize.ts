import { CholeskyDecomposition, Matrix } from "ml-matrix";
import { sumOf } from "../../lists/numbers.js";

/** Returns the value at `point`, or -Infinity outside its domain, and adds to `gradient`. */
export type Objective = (point: readonly number[], gradient: number[]) => number;

/** Parameters should be scaled so that a change of 1 is large. */
export interface Search {
  start: number[];
  lower: number[];
  upper: number[];
}

export interface Maximum {
  point: number[];
  value: number;
  /** Positions of the parameters that no bound holds. */
  free: number[];
}

export function evaluate(
  objective: Objective,
  point: readonly number[],
): { value: number; gradient: number[] } {
  const gradient = point.map(() => 0);
  return { value: objective(point, gradient), gradient };
}

/** Minus the Hessian over the free parameters, by differences of the gradient. */
export function curvature(
  objective: Objective,
  { point, free }: Omit<Maximum, "value">,
  gradient = evaluate(objective, point).gradient,
): Matrix {
  const rows = free.map((row) => {
    // Stepping towards 0.5 keeps a fraction inside its range.
    const step = point[row]! > 0.5 ? -1e-6 : 1e-6;
    const moved = evaluate(objective, point.with(row, point[row]! + step)).gradient;
    return free.map((column) => (gradient[column]! - moved[column]!) / step);
  });
  return new Matrix(rows.map((row, i) => row.map((value, j) => (value + rows[j]![i]!) / 2)));
}

/** Null unless `matrix` is symmetric and positive definite. */
export function solvePositive(matrix: Matrix, right: Matrix): Matrix | null {
  if (!matrix.isSymmetric()) return null;
  const cholesky = new CholeskyDecomposition(matrix);
  return cholesky.isPositiveDefinite() ? cholesky.solve(right) : null;
}

/** Damped Newton steps inside a box. */
export function maximize(objective: Objective, { start, lower, upper }: Search): Maximum {
  const clamp = (value: number, at: number): number =>
    Math.min(upper[at]!, Math.max(lower[at]!, value));
  let point = start.map(clamp);
  let { value, gradient } = evaluate(objective, point);
  const freeNow = (): number[] =>
    [...point.keys()].filter((at) =>
      gradient[at]! > 0 ? point[at]! < upper[at]! : point[at]! > lower[at]!,
    );

  const climb = (): boolean => {
    const free = freeNow();
    if (free.length === 0) return false;
    const hessian = curvature(objective, { point, free }, gradient);
    const scale = Matrix.diag(hessian.diag().map((entry) => Math.abs(entry) + 1e-6));
    const slope = Matrix.columnVector(free.map((at) => gradient[at]!));
    for (let damping = 0; damping < 1e9; damping = Math.max(1e-3, damping * 8)) {
      const damped = damping === 0 ? hessian : Matrix.mul(scale, damping).add(hessian);
      const step = solvePositive(damped, slope)?.getColumn(0);
      if (!step) continue;
      const promised = sumOf(free, (at, row) => gradient[at]! * step[row]!);
      if (promised < 1e-13 * (1 + Math.abs(value))) return false;
      const shrink = Math.max(1, Math.hypot(...step) / 2);
      const next = [...point];
      free.forEach((at, row) => (next[at] = clamp(point[at]! + step[row]! / shrink, at)));
      const reached = evaluate(objective, next);
      if (reached.value > value) {
        point = next;
        ({ value, gradient } = reached);
        return true;
      }
    }
    return false;
  };
  for (let steps = 0; steps < 200 && climb(); steps++);
  return { point, value, free: freeNow() };
}
