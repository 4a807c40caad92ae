import * as Plot from "@observablehq/plot";
import type { Levels } from "../../stats/dish.js";
import type { CurvePoint, GerminationAnalysis, TreatmentResult } from "../../stats/results.js";
import { type Figure, makeFigure } from "../figure.js";
import {
  canColor,
  colorBy,
  levelsLabel,
  PERCENT_AXIS,
  smallMultiples,
  timeLabel,
} from "./series.js";

/** The real course of one treatment of a simulated trial, with times in the trial's unit. */
export interface TrueCurve {
  levels: Levels;
  points: readonly { time: number; percent: number }[];
}

const MAX_PANELS = 24;
const TRUTH = { label: "Simulated truth", color: "#1c2421", dash: "2 3" };

/** A fitted line over its 95% band. */
export function fittedMarks(curve: readonly CurvePoint[], color: string): Plot.Markish[] {
  const band = curve.filter(({ low, high }) => low !== null && high !== null);
  return [
    Plot.areaY(band, { x: "x", y1: "low", y2: "high", fill: color, fillOpacity: 0.14 }),
    Plot.line(curve, { x: "x", y: "percent", stroke: color, strokeWidth: 1.8 }),
  ];
}

/** The looks at which the count changed, with the first and last. */
export function observedSteps({ observed }: TreatmentResult): TreatmentResult["observed"] {
  return observed.filter(
    ({ percent }, at) => at === observed.length - 1 || percent !== observed[at - 1]?.percent,
  );
}

function treatmentMarks(
  treatment: TreatmentResult,
  color: string,
  trueCurves: readonly TrueCurve[],
): Plot.Markish[] {
  const truth = trueCurves.find(({ levels }) =>
    Object.entries(levels).every(([name, level]) => `${level}` === `${treatment.levels[name]}`),
  );
  const lastLook = treatment.observed.at(-1)?.time ?? 0;
  const course = { x: "time", y: "percent" };
  return [
    Plot.line(observedSteps(treatment), {
      ...course,
      curve: "step-after",
      stroke: color,
      strokeWidth: 0.8,
      strokeLinejoin: "miter",
    }),
    ...fittedMarks(treatment.fit.curve, color),
    truth &&
      Plot.line(
        truth.points.filter(({ time }) => time <= lastLook),
        { ...course, stroke: TRUTH.color, strokeDasharray: TRUTH.dash, strokeWidth: 1.2 },
      ),
  ];
}

/** One factor gives the colours, the dose if there is one, and the others give the panels. */
export function curvesFigure(
  analysis: GerminationAnalysis,
  trueCurves: readonly TrueCurve[],
): Figure {
  const varying = analysis.factors.filter(({ levels }) => levels.length > 1);
  const candidates = varying.filter(canColor).sort((a, b) => b.levels.length - a.levels.length);
  const colored =
    candidates.find(({ name }) => name === analysis.doseResponses[0]?.factor) ?? candidates[0];
  const { colorOf, legend = [], legendTitle } = colorBy(colored);

  const groups = new Map<string, TreatmentResult[]>();
  for (const treatment of analysis.treatments) {
    const others = varying.filter((factor) => factor !== colored);
    const title = levelsLabel(
      Object.fromEntries(others.map(({ name }) => [name, treatment.levels[name]!])),
    );
    groups.set(title, [...(groups.get(title) ?? []), treatment]);
  }
  const panels = [...groups].slice(0, MAX_PANELS).map(([title, treatments]) => ({
    title,
    marks: treatments.flatMap((each) => treatmentMarks(each, colorOf(each), trueCurves)),
  }));
  const lastLook = analysis.treatments.reduce(
    (latest, { observed }) => Math.max(latest, observed.at(-1)?.time ?? 0),
    0,
  );
  const caption = [
    "Cumulative germination. Thin steps are the observed counts, pooled over dishes; thick lines are log-logistic fits with pointwise 95% confidence bands.",
    analysis.treatments.some(({ fit }) => fit.curve.length === 0) &&
      "Steps stand alone where no curve could be fitted.",
    trueCurves.length > 0 && "Dotted lines are the truth that the simulation knows.",
    groups.size > MAX_PANELS &&
      `The first ${MAX_PANELS} of ${groups.size} panels are shown; curves.csv holds every curve.`,
  ];
  return makeFigure("curves", caption.filter(Boolean).join(" "), (layout) => ({
    ...smallMultiples(panels, layout, { x: { domain: [0, lastLook] }, y: PERCENT_AXIS }),
    legend: trueCurves.length > 0 ? [...legend, TRUTH] : legend,
    legendTitle,
    xLabel: timeLabel(analysis),
    yLabel: "Germination (%)",
  }));
}
