import type { Bounds, Estimate } from "./results.js";

/** Three significant digits, but no fewer than the whole number has. */
export function figure(value: number): string {
  return String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

export function percent(value: number): string {
  return `${Number(value.toFixed(1))}%`;
}

export function pValue(p: number): string {
  return p < 0.001 ? "p < 0.001" : `p = ${Number(p.toPrecision(2))}`;
}

export function intervalNote(bounds: Bounds | null, format = figure): string {
  return bounds ? ` (95% interval ${format(bounds.low)} to ${format(bounds.high)})` : "";
}

export function withInterval({ value, interval }: Estimate, unit = ""): string {
  return `${figure(value)} ${unit}`.trim() + intervalNote(interval);
}

/** Names hold commas of their own, so semicolons part them. */
export function someOf(names: readonly string[]): string {
  const more = names.length > 5 ? ` and ${names.length - 4} more` : "";
  return names.slice(0, more ? 4 : 5).join("; ") + more;
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** Ends a sentence on a range of values with what the overall test found, if there was one. */
export function verdict(p: number | undefined, alpha: number): string {
  if (p === undefined) return "; without replicates that vary, this was not tested";
  return `; the treatments ${p < alpha ? "differed" : "were not shown to differ"} (${pValue(p)})`;
}
