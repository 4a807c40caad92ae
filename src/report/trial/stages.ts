import type { GerminationAnalysis } from "../../stats/results.js";
import { paragraph } from "../blocks.js";
import { figureBlock, type Figure } from "../figure.js";
import { curveFigures } from "../germination/curves.js";
import { treatmentsTable } from "../germination/treatments.js";
import { html } from "../html.js";
import type { Section } from "../page.js";

/** A curve and a table for each stage after germination. */
export function stagesSection(stages: readonly { name: string; analysis: GerminationAnalysis }[]): {
  section: Section | false;
  figures: Figure[];
} {
  const figures: Figure[] = [];
  const body = stages.map(({ name, analysis }, at) => {
    const caption = `Seeds that had reached the stage ${name}, drawn as germination is above.`;
    const curves = (analysis.timed ? curveFigures(analysis, []) : []).map((figure) => ({
      ...figure,
      name: `stage-${at + 2}-${figure.name}`,
      caption,
    }));
    figures.push(...curves);
    return [html`<h3>${name}</h3>`, curves.map(figureBlock), treatmentsTable(analysis)];
  });
  const lead = paragraph(
    "Here, germination stands for reaching the stage named. Each seed's times are in stages.csv.",
  );
  return { section: stages.length > 0 && { title: "Later stages", body: [lead, body] }, figures };
}
