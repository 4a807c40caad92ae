import * as Plot from "@observablehq/plot";
import type { GerminationAnalysis, ThresholdModel } from "../../stats/results.js";
import { bullets, dataTable, detailed, folded, note, paragraph } from "../blocks.js";
import { withInterval } from "../estimates.js";
import { COLORS, type Figure, figureBlock, makeFigure } from "../figure.js";
import { fixed } from "../format.js";
import { type Content, html } from "../html.js";
import { observedSteps } from "./curves.js";
import {
  canColor,
  colorBy,
  levelsLabel,
  PERCENT_AXIS,
  smallMultiples,
  timeLabel,
} from "./series.js";
import { withinColumns } from "./treatments.js";

const MAX_PANELS = 12;

function ratesFigure(analysis: GerminationAnalysis, models: ThresholdModel[]): Figure {
  const panels = models.map(({ within, rates }) => {
    const fitted = rates.filter(({ fitted }) => fitted !== null);
    const point = { x: "temperature", y: "rate", r: 3.2 };
    return {
      title: levelsLabel(within),
      marks: [
        Plot.line(fitted, { x: "temperature", y: "fitted", stroke: COLORS[0], strokeWidth: 1.8 }),
        Plot.dot(rates, { ...point, strokeWidth: 1 }),
        Plot.dot(fitted, { ...point, fill: "currentColor" }),
      ],
    };
  });
  const rates = models.flatMap(({ rates }) => rates);
  const temperatures = rates.map(({ temperature }) => temperature);
  const fastest = Math.max(...rates.map(({ rate, fitted }) => Math.max(rate, fitted ?? 0)));
  return makeFigure(
    "thermal-time",
    "Germination rate against temperature. The thermal-time line is fitted to the filled dots only.",
    (layout) => ({
      ...smallMultiples(panels, layout, {
        x: { domain: [Math.min(...temperatures), Math.max(...temperatures)], inset: 8 },
        y: { domain: [0, fastest], nice: true },
      }),
      xLabel: "Temperature (°C)",
      yLabel: `Rate, 1/t50 (per ${analysis.timeUnit})`,
    }),
  );
}

function coursesFigure(analysis: GerminationAnalysis, models: ThresholdModel[]): Figure {
  const { model, factors } = models[0]!;
  const stress = analysis.factors.find(({ name }) => name === factors[0])!;
  const { colorOf, ...legend } = colorBy(canColor(stress) ? stress : undefined);
  const panels = new Map<string, Plot.Markish[]>();
  let lastLook = 0;
  for (const { treatment: position, points } of models.flatMap(({ curves }) => curves)) {
    const treatment = analysis.treatments[position]!;
    const others = Object.entries(treatment.levels).filter(([name]) => name !== stress.name);
    const title = levelsLabel(Object.fromEntries(others));
    const [course, color] = [{ x: "time", y: "percent" }, colorOf(treatment)];
    const marks = panels.getOrInsert(title, []);
    marks.push(
      Plot.line(points, { ...course, stroke: color }),
      Plot.dot(observedSteps(treatment).slice(1), { ...course, fill: color, r: 1.9 }),
    );
    lastLook = Math.max(lastLook, treatment.observed.at(-1)!.time);
  }
  const shown = [...panels].slice(0, MAX_PANELS).map(([title, marks]) => ({ title, marks }));
  return makeFigure(
    model,
    `The ${model} model (lines) against the observed germination (dots).`,
    (layout) => ({
      ...smallMultiples(shown, layout, { x: { domain: [0, lastLook] }, y: PERCENT_AXIS }),
      ...legend,
      xLabel: timeLabel(analysis),
      yLabel: "Germination (%)",
    }),
  );
}

function parametersTable(models: ThresholdModel[]): Content {
  const { parameters, formula } = models[0]!;
  return [
    dataTable(models, [
      ...withinColumns(models),
      ...parameters.map(({ key, label, unit }) => ({
        header: detailed(label, unit && `(${unit})`),
        cell: (row: ThresholdModel) => {
          const estimate = row.parameters.find((parameter) => parameter.key === key);
          return withInterval(estimate?.value, estimate?.interval);
        },
      })),
      { header: "R²", cell: (row) => fixed(row.rSquared, 2) },
    ]),
    note(`Fitted: ${formula}. Brackets hold 95% confidence intervals.`),
  ];
}

/** A heading, a figure and a table for each kind of model. */
export function thresholdBlocks(
  analysis: GerminationAnalysis,
): { figure?: Figure; body: Content }[] {
  const kinds = new Set(analysis.thresholdModels.map(({ model }) => model));
  return [...kinds].map((kind) => {
    const models = analysis.thresholdModels.filter(({ model }) => model === kind);
    const fitted = models.filter(({ parameters }) => parameters.length > 0);
    const draw = kind === "thermal time" ? ratesFigure : coursesFigure;
    const figure = fitted.length > 0 ? draw(analysis, fitted.slice(0, MAX_PANELS)) : undefined;
    const summaries = models.map(({ summary }) => summary);
    const body = [
      html`<h3>${kind[0]!.toUpperCase()}${kind.slice(1)}</h3>`,
      models.length === 1 && paragraph(summaries[0]),
      models.length > 1 &&
        fitted.length < models.length &&
        paragraph(
          `The model could be fitted to ${fitted.length || "none"} of the ${models.length} series.`,
        ),
      figureBlock(figure),
      fitted.length > 0 && parametersTable(fitted),
      models.length > 1 &&
        folded("Each series in words, with reasons and cautions", bullets(summaries)),
    ];
    return { figure, body };
  });
}
