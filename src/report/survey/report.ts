import { sumOf } from "../../lists/numbers.js";
import type { SurveyAnalysis } from "../../stats/survey/plots.js";
import { analysisPage, type Report, type ReportAdditions } from "../analysis-page.js";
import { reasonsForBlanks } from "../blanks.js";
import { dataTable, detailed, facts, note, paragraph } from "../blocks.js";
import {
  drawEstimates,
  lettersNote,
  lettersColumn,
  MAX_ESTIMATE_ROWS,
  withInterval,
} from "../estimates.js";
import { type Figure, figureBlock, makeFigure } from "../figure.js";
import { fixed, pValue, significant } from "../format.js";
import { type Content, html } from "../html.js";

function densityFigure({ treatments, plots, groups }: SurveyAnalysis, group: number): Figure {
  const { name } = groups[group]!;
  const rows = treatments.map(({ label, plants }, position) => ({
    ...plants[group]!,
    label,
    value: plants[group]!.density,
    replicates: plots
      .filter(({ treatment }) => treatment === position)
      .map((plot) => plot.plants[group]!.density),
  }));
  return makeFigure(
    `density-${group + 1}-${name}`,
    `Density of ${group === 0 ? name.toLowerCase() : name}. Dots are means of plots with 95% confidence intervals; rings are single plots. ${lettersNote(rows.map(({ letters }) => letters))}`.trim(),
    (layout) =>
      drawEstimates([{ rows, x: { zero: true, label: `${name} (plants per m²)` } }], layout),
  );
}

function densityTable({ treatments, comparisons }: SurveyAnalysis, group: number): Content {
  const rows = treatments.map((treatment) => ({ ...treatment, ...treatment.plants[group]! }));
  const { test, dispersion, reason } = comparisons[group]!;
  const hasControl = rows.some(({ percentControl }) => percentControl !== null);
  const blanks = rows.flatMap(({ label: owner, isControl, reasons }) =>
    reasons.percentControl && !isControl
      ? [{ owner, field: "Control", reason: reasons.percentControl }]
      : [],
  );
  return [
    dataTable(rows, [
      { header: "Treatment", text: true, cell: (row) => row.label },
      {
        header: detailed("Density", "(plants/m²)"),
        cell: (row) => withInterval(row.density, row.interval),
      },
      test !== null && lettersColumn((row) => row.letters),
      hasControl && {
        header: detailed("Control", "(%)"),
        cell: (row) =>
          row.isControl
            ? "untreated"
            : withInterval(row.percentControl, row.percentControlInterval, fixed),
      },
      { header: "Plants", cell: (row) => row.count },
      { header: "Plots", cell: (row) => row.plots },
      { header: detailed("Area", "(m²)"), cell: (row) => significant(row.area) },
    ]),
    note(
      test
        ? `Treatments: F(${test.df}, ${Number(test.residualDf.toFixed(1))}) = ${significant(test.f)}, ${pValue(test.p)}; dispersion ${significant(dispersion)}.`
        : `Not tested. ${reason}`,
    ),
    hasControl && reasonsForBlanks(blanks),
  ];
}

export function surveyReport(analysis: SurveyAnalysis, additions: ReportAdditions): Report {
  const { treatments, plots, groups } = analysis;
  const blocks = groups.map(({ name, kind }, group) => {
    const figure =
      treatments.length <= MAX_ESTIMATE_ROWS ? densityFigure(analysis, group) : undefined;
    const heading = kind !== "all weeds" && html`<h3>${name}</h3>`;
    return { kind, figure, body: [heading, figureBlock(figure), densityTable(analysis, group)] };
  });
  const bodies = (wanted: string): Content[] =>
    blocks.filter(({ kind }) => kind === wanted).map(({ body }) => body);
  const guide = paragraph(
    "Brackets hold 95% confidence intervals. Control is the percentage by which a density lies below that of the untreated plots. A dispersion above 1 means that plots vary more than randomly scattered plants would.",
  );
  const total = (field: "photos" | "area"): number => sumOf(plots, (plot) => plot[field]);
  const page = analysisPage(
    {
      title: "Weed survey",
      analysis,
      facts: facts([
        ["Treatments", treatments.length],
        ["Plots", plots.length],
        ["Photos", total("photos")],
        ["Area", `${significant(total("area"))} m²`],
      ]),
      sections: [
        bodies("all weeds").length > 0 && {
          title: "All weeds",
          body: [guide, bodies("all weeds")],
        },
        bodies("weed").length > 0 && { title: "Weeds by species", body: bodies("weed") },
        bodies("crop").length > 0 && { title: "Crop", body: bodies("crop") },
      ],
      settings: ["densities per square metre", "the plot as the experimental unit"],
    },
    additions,
  );
  return { html: page, figures: blocks.flatMap(({ figure }) => figure ?? []) };
}
