import { groupsOf } from "../../lists/group.js";
import type { ExperimentRow, Outline, RunResult } from "../../stats/experiment.js";
import { intervalNote } from "../../stats/wording.js";
import { type Report, warningBlocks } from "../analysis-page.js";
import { dataTable, folded, note, paragraph } from "../blocks.js";
import { figureBlock } from "../figure.js";
import { counted, fixed, sentences } from "../format.js";
import type { Content } from "../html.js";
import { renderPage } from "../page.js";
import { fractionsFigure, runFigures } from "./figures.js";
import { type ExperimentTables, rowNamer, signed, type TextTable, withSpread } from "./tables.js";

export interface ExperimentReport {
  outline: Outline;
  runs: readonly RunResult[];
  rows: readonly ExperimentRow[];
  tables: ExperimentTables;
  warnings: readonly string[];
}

function tableBlock({ caption, header, rows, nameColumns }: TextTable): Content {
  const columns = header.map((title, at) => ({
    header: title,
    cell: (row: string[]) => row[at],
    text: at < nameColumns,
  }));
  return [dataTable(rows, columns), note(caption)];
}

function finding({ outline, rows }: ExperimentReport): string[] {
  const nameOf = rowNamer(rows);
  const scored = rows.filter(({ map }) => map.mean !== null);
  const winners = groupsOf(scored, (row) => row.labeled).map((own) => {
    const best = own.reduce((a, b) => (b.map.mean! > a.map.mean! ? b : a));
    const { mean, interval } = best.gain;
    const gain = `, a gain of ${signed(mean)} over ${outline.baseline?.name}`;
    return (
      `With ${best.labeled.replace(/%$/, "% of the labels")}, ${nameOf(best)} ` +
      `${own.length > 1 ? "scored highest:" : "scored"} mAP ${withSpread(best.map)}` +
      `${mean === null ? "" : gain + intervalNote(interval, signed)}.`
    );
  });
  const caution = "One seed gives no spread, so a difference between rows may be chance.";
  return [...winners, ...(rows.length > 1 && rows.every(({ runs }) => runs < 2) ? [caution] : [])];
}

function runsTable(runs: readonly RunResult[]): Content {
  return dataTable(runs, [
    { header: "Folder", cell: (run) => run.folder, text: true },
    { header: "mAP", cell: (run) => fixed(run.model.map, 3) },
    { header: "Steps", cell: (run) => run.steps },
    { header: "Labelled", cell: (run) => run.photos.labeled },
    { header: "Unlabelled", cell: (run) => run.photos.unlabeled },
    { header: "Validation", cell: (run) => run.photos.validation },
    { header: "Test", cell: (run) => run.photos.test },
  ]);
}

export function experimentReport(report: ExperimentReport): Report {
  const { outline, runs, rows, tables } = report;
  const [overview, perFraction] = [fractionsFigure(rows), runFigures(rows)];
  const engines = new Set(runs.map(({ device, precision }) => `${precision} on ${device}`));
  const scoring = sentences([
    "mAP is COCO's average precision over IoUs from 0.5 to 0.95, with no cap on the boxes in a photo.",
    "Precision, recall and the count error are at each model's own thresholds.",
    `The runs computed in ${[...engines].join(", ")}.`,
  ]);
  const html = renderPage({
    title: outline.title,
    subtitle: counted(runs.length, "run"),
    simulated: outline.simulated,
    finding: finding(report),
    lead: warningBlocks(report.warnings),
    sections: [
      {
        title: "Scores",
        body: [tables.main.map(tableBlock), [overview, ...perFraction].map(figureBlock)],
      },
      {
        title: "Details",
        body: [tables.further.map(tableBlock), folded("Every run and its photos", runsTable(runs))],
      },
      { title: "Methods", body: [...outline.procedure, scoring].map(paragraph) },
    ],
  });
  return { html, figures: [...(overview ? [overview] : []), ...perFraction] };
}
