import * as Plot from "@observablehq/plot";
import type { Levels } from "../../stats/dish.js";
import type { GerminationAnalysis, TreatmentResult } from "../../stats/results.js";
import { COLORS, type Drawing, fitText, type LegendEntry } from "../figure.js";

type Factor = GerminationAnalysis["factors"][number];

export const UNIT_SYMBOLS = { minute: "min", hour: "h", day: "d", week: "wk" } as const;
export const PERCENT_AXIS: Plot.ScaleOptions = { domain: [0, 100], insetTop: 2, insetBottom: 3 };
const MAX_ORDERED_COLORS = 10;

export function timeLabel({ timeUnit }: GerminationAnalysis): string {
  return `Time since sowing (${timeUnit}s)`;
}

export function levelText(level: string | number): string {
  return typeof level === "number" ? String(level).replace("-", "−") : level;
}

/** "temp 20, Zhonghuang": a number needs its factor's name, a word does not. */
export function levelsLabel(levels: Levels): string {
  return Object.entries(levels)
    .map(([name, level]) => (typeof level === "number" ? `${name} ${levelText(level)}` : level))
    .join(", ");
}

export function canColor({ levels, numeric }: Factor): boolean {
  return levels.length <= (numeric ? MAX_ORDERED_COLORS : COLORS.length);
}

export interface Coloring {
  colorOf: (treatment: TreatmentResult) => string;
  legend?: LegendEntry[];
  legendTitle?: string;
}

/** Doses run from dark to light, starting at the one nearest zero; names get distinct colours. */
export function colorBy(factor: Factor | undefined): Coloring {
  if (!factor) return { colorOf: () => COLORS[0] };
  const { name, numeric, levels } = factor;
  const ordered = levels.every((level) => Number(level) <= 0) ? levels.toReversed() : levels;
  const ramp = Plot.scale({
    color: { type: "linear", scheme: "viridis", domain: [0, levels.length - 1], range: [0, 0.83] },
  });
  const colors = new Map(
    ordered.map((level, at) => [level, numeric ? (ramp.apply(at) as string) : COLORS[at]!]),
  );
  return {
    colorOf: ({ levels }) => colors.get(levels[name]!)!,
    legend: [...colors].map(([level, color]) => ({ label: levelText(level), color })),
    legendTitle: name,
  };
}

export interface Panel {
  title: string;
  marks: Plot.Markish[];
}

/** Lays panels out on common scales: one large, or a grid of small ones sized for `count`. */
export function smallMultiples(
  panels: readonly Panel[],
  { width, narrow }: { width: number; narrow: boolean },
  scales: { x: Plot.ScaleOptions; y: Plot.ScaleOptions },
  count = panels.length,
): Pick<Drawing, "panels" | "columns"> {
  const wideColumns = count <= 3 ? count : count === 4 ? 2 : count <= 6 || count === 9 ? 3 : 4;
  const columns = narrow ? (count <= 2 ? 1 : 2) : wideColumns;
  const panelWidth = width / columns;
  const height = Math.round(Math.min(340, panelWidth * (panelWidth > 250 ? 0.68 : 0.85)));
  return {
    columns,
    panels: panels.map(({ title, marks }) => ({
      height,
      marginTop: title ? 26 : 10,
      marginRight: 14,
      marginBottom: 24,
      marginLeft: 34,
      x: { label: null, ticks: Math.min(8, Math.round(panelWidth / 70) + 1), ...scales.x },
      y: { label: null, ticks: height > 160 ? 5 : 2, ...scales.y },
      marks: [
        ...marks,
        Plot.text([fitText(title, panelWidth - 50)], {
          frameAnchor: "top-left",
          dy: -18,
          fontWeight: "bold",
        }),
      ],
    })),
  };
}
