import * as Plot from "@observablehq/plot";
import type { ExperimentRow, Spread } from "../../stats/experiment.js";
import type { Bounds } from "../../stats/results.js";
import { drawEstimates, type EstimatePanel, MAX_ESTIMATE_ROWS } from "../estimates.js";
import { COLORS, type Figure, fitText, makeFigure } from "../figure.js";
import { levelsOf, rowNamer, seriesOf } from "./tables.js";

const DASHES = [undefined, "6 3", "2 3"];
/** Series are drawn this far apart, so that their bars do not hide one another. */
const DODGE_PX = 3;

function deviationOf({ mean, sd }: Spread): Bounds | null {
  return mean === null || sd === null ? null : { low: mean - sd, high: mean + sd };
}

export function fractionsFigure(rows: readonly ExperimentRow[]): Figure | undefined {
  const [fractions, series, nameOf] = [levelsOf(rows, "labeled"), seriesOf(rows), rowNamer(rows)];
  if (fractions.length < 2 || series.length > COLORS.length * DASHES.length) return undefined;
  const legend = series.map((own, at) => ({
    label: nameOf(own[0]!),
    color: COLORS[at % COLORS.length]!,
    dash: DASHES[Math.floor(at / COLORS.length)],
  }));
  const marks = series.flatMap((own, at) => {
    const { color, dash } = legend[at]!;
    const points = own.map(({ labeled, map }) => ({ labeled, ...map, ...deviationOf(map) }));
    const place = { x: "labeled", dx: (at - (series.length - 1) / 2) * DODGE_PX };
    const bars = points.filter(({ sd }) => sd !== null);
    return [
      Plot.ruleX(bars, { ...place, y1: "low", y2: "high", stroke: color }),
      Plot.line(points, { ...place, y: "mean", stroke: color, strokeDasharray: dash }),
      Plot.dot(points, { ...place, y: "mean", fill: color }),
    ];
  });
  const bars = rows.some(({ map }) => map.sd !== null) ? " Bars are standard deviations." : "";
  return makeFigure("map-by-labels", `mAP by the labels kept.${bars}`, ({ width }) => ({
    legend,
    panels: [
      {
        x: {
          type: "point",
          domain: fractions,
          label: "Labels",
          tickFormat: (name: string) => fitText(name, width / (fractions.length + 1)),
        },
        y: { label: "mAP", grid: true, nice: true },
        marks,
      },
    ],
  }));
}

/** For each label fraction: every row's mAP, and beside it the gain over the baseline. */
export function runFigures(all: readonly ExperimentRow[]): Figure[] {
  const nameOf = rowNamer(all);
  const scored = all.filter(({ map }) => map.mean !== null);
  return [...Map.groupBy(scored, (row) => row.labeled)]
    .filter(([, rows]) => rows.length <= MAX_ESTIMATE_ROWS)
    .map(([labeled, rows], at) => {
      const panel = (name: "map" | "gain", x: Plot.ScaleOptions): EstimatePanel => ({
        x,
        rows: rows.map((row) => ({
          label: nameOf(row),
          value: row[name].mean,
          interval: deviationOf(row[name]),
          replicates: row.runs > 1 ? row[name].values : [],
          letters: null,
        })),
      });
      const panels = [panel("map", { label: "mAP", zero: true })];
      if (rows.some(({ gain }) => gain.mean !== null))
        panels.push(panel("gain", { label: "Gain in mAP", zero: true, grid: true }));
      const key = rows.some(({ runs }) => runs > 1)
        ? " Dots are means, bars standard deviations and rings single runs."
        : "";
      return makeFigure(`map-${at + 1}`, `Labels: ${labeled}.${key}`, (layout) =>
        drawEstimates(panels, layout),
      );
    });
}
