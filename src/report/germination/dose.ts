import * as Plot from "@observablehq/plot";
import type { DoseResponse, GerminationAnalysis } from "../../stats/results.js";
import { ascendingDistinct } from "../../stats/summaries.js";
import { bullets, type Column, dataTable, detailed, folded, note, paragraph } from "../blocks.js";
import { REPLICATE_RING, withInterval } from "../estimates.js";
import { COLORS, type Figure, figureBlock, makeFigure } from "../figure.js";
import { BLANK, fixed, sentences } from "../format.js";
import type { Content } from "../html.js";
import { bandMark, fitMark } from "./curves.js";
import { levelsLabel, levelText, type Panel, PERCENT_AXIS, smallMultiples } from "./series.js";
import { withinColumns } from "./treatments.js";

const MAX_PANELS = 24;
const BEYOND = "beyond the doses";
/** Doses that span more than this ratio get a logarithmic axis. */
const LOG_AXIS_RATIO = 25;

function dosePanel(analysis: GerminationAnalysis, response: DoseResponse): Panel {
  const { ec50 } = response;
  const doses = new Map(response.treatments.map((position, at) => [position, response.doses[at]]));
  const pooled = [...doses].map(([position, dose]) => {
    const { germinationPercent, germinationInterval } = analysis.treatments[position]!;
    return { dose, percent: germinationPercent, ...germinationInterval };
  });
  const dishes = analysis.dishes
    .filter(({ treatment }) => doses.has(treatment))
    .map(({ treatment, germinationPercent }) => [doses.get(treatment), germinationPercent]);
  return {
    title: levelsLabel(response.within),
    marks: [
      bandMark(response.curve, COLORS[0]),
      fitMark(response.curve, COLORS[0]),
      Plot.line(response.curve.length > 0 ? [] : pooled, {
        x: "dose",
        y: "percent",
        strokeWidth: 0.6,
      }),
      Plot.ruleX(ec50 && !response.extrapolated ? [ec50.value] : [], {
        stroke: COLORS[1],
        strokeDasharray: "4 3",
      }),
      Plot.dot(dishes, REPLICATE_RING),
      Plot.ruleX(pooled, { x: "dose", y1: "low", y2: "high", strokeWidth: 1.2 }),
      Plot.dot(pooled, { x: "dose", y: "percent", r: 3, fill: "currentColor" }),
    ],
  };
}

function doseAxis(doses: number[]): Plot.ScaleOptions {
  const domain = [doses[0]!, doses.at(-1)!];
  const least = doses.find((dose) => dose > 0);
  if (domain[0]! < 0 || !least || domain[1]! / least <= LOG_AXIS_RATIO) return { domain, inset: 8 };
  // Linear below the least dose, so that the control has a place on the axis.
  const ticks = doses.length <= 8 ? doses : doses.filter((_, at) => at % 2 === 0);
  return { domain, inset: 8, type: "symlog", constant: least / 2, ticks, tickFormat: levelText };
}

function ec50Cell({ ec50, ec50Between, extrapolated }: DoseResponse): Content {
  if (ec50) return [withInterval(ec50.value, ec50.interval), extrapolated && "†"];
  if (ec50Between) return `between ${ec50Between.map(levelText).join(" and ")}`;
  return extrapolated ? BEYOND : BLANK;
}

/** The ends of a curve are too uncertain to quote where no dose was tested. */
function endColumn(responses: DoseResponse[], end: "ec10" | "ec90"): Column<DoseResponse> | false {
  const cell = ({ [end]: dose, doses }: DoseResponse): Content => {
    if (!dose) return BLANK;
    const isBeyond = doses.every((tested) => Math.abs(dose.value) > Math.abs(tested));
    return isBeyond ? BEYOND : withInterval(dose.value, dose.interval);
  };
  return responses.some((response) => response[end]) && { header: end.toUpperCase(), cell };
}

function doseTable(responses: DoseResponse[]): Content {
  const formulas = new Set(responses.flatMap(({ formula }) => formula ?? []));
  const remarks = [
    "The EC50 is the dose that halves the control's germination, or gives half of the rise; it is not the dose at 50% germination. Brackets hold 95% confidence intervals.",
    responses.some(({ ec50, extrapolated }) => ec50 && extrapolated) &&
      "† Outside the doses tested.",
    formulas.size > 0 && `Fitted: ${[...formulas].join("; ")}.`,
  ];
  return [
    dataTable(responses, [
      ...withinColumns(responses),
      { header: "Shape", text: true, cell: (row) => row.shape },
      { header: detailed("At dose 0", "(%)"), cell: (row) => fixed(row.controlPercent) },
      endColumn(responses, "ec10"),
      { header: "EC50", cell: ec50Cell },
      endColumn(responses, "ec90"),
    ]),
    note(sentences(remarks)),
  ];
}

/** A figure and a table for each numeric factor. */
export function doseBlocks(analysis: GerminationAnalysis): { figure: Figure; body: Content }[] {
  return analysis.factors.flatMap(({ name }) => {
    const responses = analysis.doseResponses.filter(({ factor }) => factor === name);
    if (responses.length === 0) return [];
    const panels = responses.slice(0, MAX_PANELS).map((each) => dosePanel(analysis, each));
    const x = doseAxis(ascendingDistinct(responses.flatMap(({ doses }) => doses)));
    const caption = [
      `Final germination against ${name}. Dots are pooled values with 95% confidence intervals; rings are single dishes.`,
      responses.some(({ curve }) => curve.length > 0) && "Blue lines are fits with 95% bands.",
      responses.some(({ ec50, extrapolated }) => ec50 && !extrapolated) && "Dashes mark the EC50.",
      x.type && "The dose axis is logarithmic above the least dose.",
      responses.length > MAX_PANELS && `The first ${MAX_PANELS} panels are shown.`,
    ];
    const figure = makeFigure(`dose-${name}`, sentences(caption), (layout) => ({
      ...smallMultiples(panels, layout, { x, y: PERCENT_AXIS }),
      xLabel: name,
      yLabel: "Final germination (%)",
    }));
    const summaries = responses.map(({ summary }) => summary);
    const body = [
      responses.length === 1 && paragraph(summaries[0]),
      figureBlock(figure),
      responses.some(({ shape, ec50Between }) => shape !== "none" || ec50Between) &&
        doseTable(responses),
      responses.length > 1 && folded("Each curve in words", bullets(summaries)),
    ];
    return [{ figure, body }];
  });
}
