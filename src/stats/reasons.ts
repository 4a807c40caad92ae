import type { Reasons } from "./results.js";

/** Computations return a value or a sentence on why there is none; results hold the two apart. */
export function settle<T>(reasons: Reasons, key: string, value: T | string): T | null {
  if (typeof value !== "string") return value;
  reasons[key] = value;
  return null;
}
