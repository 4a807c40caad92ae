import * as Plot from "@observablehq/plot";
import type { Bounds } from "../stats/results.js";
import { type Column, detailed } from "./blocks.js";
import { COLORS, type Drawing, fitText, textWidthPx } from "./figure.js";
import { significant } from "./format.js";
import { type Content, html } from "./html.js";

/** One treatment's value, beside those of its replicates. */
export interface EstimateRow {
  label: string;
  value: number | null;
  interval: Bounds | null;
  replicates: readonly (number | null)[];
  letters: string | null;
}

/** More treatments than this no longer fit a printed page. */
export const MAX_ESTIMATE_ROWS = 50;
export const REPLICATE_RING = { r: 2.2, stroke: "#7d8783", strokeWidth: 0.9 };

/** "cdefgk" as "c–gk". */
export function shortLetters(letters: string | null | undefined): string {
  const runs: string[] = [];
  for (const letter of letters ?? "") {
    const follows = runs.at(-1)?.at(-1)?.charCodeAt(0) === letter.charCodeAt(0) - 1;
    runs.push(follows && /[a-z]/i.test(letter) ? runs.pop()! + letter : letter);
  }
  return runs.map((run) => (run.length > 3 ? `${run[0]}–${run.at(-1)}` : run)).join("");
}

/** Stands after the column whose values the letters compare. */
export function lettersColumn<Row>(lettersOf: (row: Row) => string | null): Column<Row> {
  const cell = (row: Row): Content =>
    html`<span class="letters">${shortLetters(lettersOf(row))}</span>`;
  return { header: "", text: true, cell };
}

/** Explains the letters, if there are any. */
export function lettersNote(letters: readonly (string | null)[]): string {
  if (!letters.some(Boolean)) return "";
  const hasRuns = letters.some((each) => shortLetters(each).includes("–"));
  return `Treatments that share a letter were not shown to differ${hasRuns ? " (a–d stands for abcd)" : ""}.`;
}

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

export interface EstimatePanel {
  rows: readonly EstimateRow[];
  x: Plot.ScaleOptions;
}

function widest(texts: readonly string[]): number {
  return Math.max(...texts.map(textWidthPx));
}

function drawPanel({ rows, x }: EstimatePanel, labels: string[], width: number): Plot.PlotOptions {
  const letters = rows.map((row) => fitText(shortLetters(row.letters), 60));
  const estimates = rows.map((row, y) => ({ ...row, ...row.interval, y }));
  const replicates = rows.flatMap((row, y) => row.replicates.map((value) => ({ value, y })));
  const isRoomy = rows.length <= 12;
  const [marginLeft, marginRight] = [widest(labels) + 14, widest(letters) + 22];
  const ticks = Math.max(2, Math.round((width - marginLeft - marginRight) / 65));
  return {
    width,
    height: 52 + rows.length * (isRoomy ? 30 : 17),
    marginTop: 8,
    marginLeft,
    marginRight,
    x: { nice: true, ticks, inset: 6, clamp: true, ...x },
    y: {
      type: "point",
      domain: [...rows.keys()],
      tickFormat: (y: number) => labels[y],
      label: null,
      grid: true,
      padding: 0.6,
    },
    marks: [
      Plot.dot(replicates, { x: "value", y: "y", dy: isRoomy ? 8 : 5, ...REPLICATE_RING }),
      Plot.ruleY(
        estimates.filter(({ interval }) => interval),
        { x1: "low", x2: "high", y: "y", stroke: COLORS[0], strokeWidth: 1.8 },
      ),
      Plot.dot(estimates, { x: "value", y: "y", r: isRoomy ? 3.8 : 3, fill: COLORS[0] }),
      Plot.text(letters, {
        y: (_: string, y: number) => y,
        frameAnchor: "right",
        textAnchor: "start",
        dx: 6,
      }),
    ],
  };
}

/**
 * A row per treatment: the estimate as a dot on its interval, replicates as rings, then letters.
 * Panels share their labels side by side, and are stacked on a phone.
 */
export function drawEstimates(
  panels: readonly EstimatePanel[],
  { width, narrow }: { width: number; narrow: boolean },
): Drawing {
  const labels = panels[0]!.rows.map(({ label }) => fitText(label, width * (narrow ? 0.42 : 0.33)));
  if (narrow) return { panels: panels.map((panel) => drawPanel(panel, labels, width)) };
  const share = Math.floor((width - widest(labels)) / panels.length);
  return {
    columns: panels.length,
    panels: panels.map((panel, at) =>
      at === 0 ? drawPanel(panel, labels, share + widest(labels)) : drawPanel(panel, [""], share),
    ),
  };
}
