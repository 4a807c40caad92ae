import type { IndexDefinition } from "../results.js";
import type { Course } from "./course.js";

/** A number, or the reason why the index is undefined. */
export type IndexValue = number | string;

export interface Index extends Omit<IndexDefinition, "common"> {
  value: (course: Course) => IndexValue;
}

export function index(
  key: string,
  label: string,
  formula: string,
  unit: string,
  value: Index["value"],
): Index {
  return { key, label, formula, unit, value };
}

/** Applies `compute` unless one of the inputs is undefined. */
export function derived(
  inputs: IndexValue[],
  compute: (...values: number[]) => number,
): IndexValue {
  return inputs.find((input) => typeof input === "string") ?? compute(...(inputs as number[]));
}
