import * as Plot from "@observablehq/plot";
import type { Bounds } from "../stats/results.js";
import { detailed } from "./blocks.js";
import { COLORS, fitText, textWidthPx } from "./figure.js";
import { significant } from "./format.js";
import type { Content } from "./html.js";

/** One treatment's value, beside those of its replicates. */
export interface EstimateRow {
  label: string;
  value: number | null;
  interval: Bounds | null;
  replicates: readonly (number | null)[];
  letters: string | null;
}

export const LETTERS_NOTE = "Treatments that share a letter were not shown to differ.";
/** More treatments than this no longer fit a printed page. */
export const MAX_ESTIMATE_ROWS = 50;

/** "80.0 (71.2–86.6)". */
export function withInterval(
  value: number | null | undefined,
  interval: Bounds | null | undefined,
  format: (value: number | null | undefined) => string = significant,
): Content {
  const joint = interval && interval.low < 0 ? " to " : "–";
  const bounds = interval && `(${format(interval.low)}${joint}${format(interval.high)})`;
  return detailed(format(value), bounds);
}

/** A row per treatment: replicates as rings, the estimate as a dot on its interval, then letters. */
export function estimatePanel(
  rows: readonly EstimateRow[],
  width: number,
  x: Plot.ScaleOptions,
): Plot.PlotOptions {
  const labels = rows.map(({ label }) => fitText(label, width * 0.42));
  const widest = (texts: string[]): number => Math.max(...texts.map(textWidthPx));
  const letters = rows.map((row) => fitText(row.letters ?? "", width * 0.25));
  const estimates = rows.map((row, y) => ({ ...row, ...row.interval, y }));
  const replicates = rows.flatMap((row, y) => row.replicates.map((value) => ({ value, y })));
  return {
    height: 52 + rows.length * (rows.length > 12 ? 16 : 28),
    marginTop: 8,
    marginLeft: widest(labels) + 14,
    marginRight: widest(letters) + 22,
    x: { nice: true, ticks: width > 400 ? 8 : 4, inset: 6, clamp: true, ...x },
    y: {
      type: "point",
      domain: [...rows.keys()],
      tickFormat: (y: number) => labels[y],
      label: null,
      grid: true,
      padding: 0.6,
    },
    marks: [
      Plot.dot(replicates, { x: "value", y: "y", r: 2.6, stroke: "#8b9490", strokeWidth: 1 }),
      Plot.ruleY(
        estimates.filter(({ interval }) => interval),
        { x1: "low", x2: "high", y: "y", stroke: COLORS[0], strokeWidth: 2 },
      ),
      Plot.dot(estimates, { x: "value", y: "y", r: 3.8, fill: COLORS[0] }),
      Plot.text(letters, {
        y: (_: string, y: number) => y,
        frameAnchor: "right",
        textAnchor: "start",
        dx: 6,
      }),
    ],
  };
}
