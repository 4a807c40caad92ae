import * as Plot from "@observablehq/plot";
import { groupsOf } from "../../lists/group.js";
import { largest } from "../../lists/numbers.js";
import type { Levels } from "../../stats/dish.js";
import type { CurvePoint, GerminationAnalysis, TreatmentResult } from "../../stats/results.js";
import { type Figure, makeFigure } from "../figure.js";
import { sentences } from "../format.js";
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

/** As many as fit a printed page. */
const PANELS_PER_FIGURE = 24;
const MAX_PANELS = 3 * PANELS_PER_FIGURE;
/** More looks than this would merge into a thick line. */
const MAX_DOTS = 40;
/** More bands than this in one plot hide each other. */
const MAX_OVERLAID_BANDS = 3;
/** Where nothing rises above this, the axis stops short of 100%. */
const LOW_PERCENT = 40;
const TRUTH = { label: "Simulated truth", color: "#1c2421", dash: "2 3" };
const COURSE = { x: "time", y: "percent" };

export function bandMark(
  curve: readonly CurvePoint[],
  fill: string,
  fillOpacity = 0.16,
): Plot.Markish {
  const band = curve.filter(({ low, high }) => low !== null && high !== null);
  return Plot.areaY(band, { x: "x", y1: "low", y2: "high", fill, fillOpacity });
}

export function fitMark(curve: readonly CurvePoint[], stroke: string): Plot.Markish {
  return Plot.line(curve, { x: "x", y: "percent", stroke, strokeWidth: 1.8 });
}

/** The looks at which the count changed, with the first and last. */
export function observedSteps({ observed }: TreatmentResult): TreatmentResult["observed"] {
  return observed.filter(
    ({ percent }, at) => at === observed.length - 1 || percent !== observed[at - 1]?.percent,
  );
}

interface Style {
  colorOf: (treatment: TreatmentResult) => string;
  /** Without it there are no bands, and dots stand for the steps where they can. */
  hasDetail: boolean;
  trueCurves: readonly TrueCurve[];
}

function truthMark(treatment: TreatmentResult, trueCurves: readonly TrueCurve[]): Plot.Markish {
  const truth = trueCurves.find(({ levels }) =>
    Object.entries(levels).every(([name, level]) => `${level}` === `${treatment.levels[name]}`),
  );
  const points = truth?.points.filter(({ time }) => time <= treatment.observed.at(-1)!.time) ?? [];
  return Plot.line(points, { ...COURSE, stroke: TRUTH.color, strokeDasharray: TRUTH.dash });
}

/** All bands go under all lines. */
function panelMarks(treatments: readonly TreatmentResult[], style: Style): Plot.Markish[] {
  const { colorOf, hasDetail, trueCurves } = style;
  const isCrowded = treatments.length > MAX_OVERLAID_BANDS;
  const hasDots =
    !(hasDetail && isCrowded) && treatments.every(({ observed }) => observed.length <= MAX_DOTS);
  const lines = treatments.flatMap((treatment) => {
    const color = colorOf(treatment);
    const hasSteps = hasDetail || !hasDots || treatment.fit.curve.length === 0;
    return [
      Plot.line(hasSteps ? observedSteps(treatment) : [], {
        ...COURSE,
        curve: "step-after",
        stroke: color,
        strokeWidth: 0.8,
      }),
      fitMark(treatment.fit.curve, color),
      Plot.dot(hasDots ? treatment.observed.slice(1) : [], { ...COURSE, fill: color, r: 2.1 }),
      truthMark(treatment, trueCurves),
    ];
  });
  const bands = (hasDetail ? treatments : []).map((treatment) =>
    bandMark(treatment.fit.curve, colorOf(treatment), isCrowded ? 0.11 : undefined),
  );
  return [...bands, ...lines];
}

function scalesOf({ treatments }: GerminationAnalysis): Record<"x" | "y", Plot.ScaleOptions> {
  const highest = largest(treatments, ({ observed, fit }) =>
    Math.max(observed.at(-1)!.percent, ...fit.curve.map(({ high, percent }) => high ?? percent)),
  );
  const top = highest > 0 && highest <= LOW_PERCENT ? Math.ceil(highest / 10) * 10 : 100;
  return {
    x: { domain: [0, largest(treatments, ({ observed }) => observed.at(-1)!.time)] },
    y: { ...PERCENT_AXIS, domain: [0, top] },
  };
}

/**
 * One factor gives the colours, the dose if there is one, and the others give the panels.
 * A single factor with many levels gets an overview, and then a panel for each level.
 */
export function curveFigures(
  analysis: GerminationAnalysis,
  trueCurves: readonly TrueCurve[],
): Figure[] {
  const { treatments, factors, doseResponses } = analysis;
  const varying = factors.filter(({ levels }) => levels.length > 1);
  const candidates = varying.filter(canColor).sort((a, b) => b.levels.length - a.levels.length);
  const colored = candidates.find(({ name }) => name === doseResponses[0]?.factor) ?? candidates[0];
  const { colorOf, legend = [], legendTitle } = colorBy(colored);

  const draw = (name: string, panelFactors: typeof factors, hasDetail: boolean): Figure[] => {
    const titleOf = ({ levels }: TreatmentResult): string =>
      levelsLabel(Object.fromEntries(panelFactors.map(({ name }) => [name, levels[name]!])));
    const groups = groupsOf(treatments, titleOf);
    const panels = groups.slice(0, MAX_PANELS).map((members) => ({
      title: titleOf(members[0]!),
      marks: panelMarks(members, { colorOf, hasDetail, trueCurves }),
    }));
    const caption = [
      hasDetail
        ? "Cumulative germination. Thin steps are the observed counts, pooled over dishes; thick lines are log-logistic fits with pointwise 95% confidence bands."
        : "Cumulative germination: the observed counts, pooled over dishes, and log-logistic fits (thick lines).",
      treatments.some(({ fit }) => fit.curve.length === 0) &&
        "Steps stand alone where no curve could be fitted.",
      trueCurves.length > 0 && "Dotted lines are the truth that the simulation knows.",
      groups.length > MAX_PANELS &&
        `The first ${MAX_PANELS} of ${groups.length} panels are shown; curves.csv holds every curve.`,
    ];
    const needsColors = groups.length < treatments.length;
    return Array.from({ length: Math.ceil(panels.length / PANELS_PER_FIGURE) }, (_, page) => {
      const shown = panels.slice(page * PANELS_PER_FIGURE, (page + 1) * PANELS_PER_FIGURE);
      return makeFigure(
        page === 0 ? name : `${name}-${page + 1}`,
        sentences(caption),
        (layout) => ({
          ...smallMultiples(shown, layout, scalesOf(analysis), panels.length),
          legend: [...(needsColors ? legend : []), ...(trueCurves.length > 0 ? [TRUTH] : [])],
          legendTitle: needsColors ? legendTitle : undefined,
          xLabel: timeLabel(analysis),
          yLabel: "Germination (%)",
        }),
      );
    });
  };
  const others = varying.filter((factor) => factor !== colored);
  return others.length === 0 && treatments.length > MAX_OVERLAID_BANDS
    ? [...draw("curves", [], false), ...draw("curves-by-treatment", varying, true)]
    : draw("curves", others, true);
}
