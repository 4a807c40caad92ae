import { largest } from "../../lists/numbers.js";
import type { Levels } from "../../stats/dish.js";
import type { GerminationAnalysis, TreatmentResult } from "../../stats/results.js";
import { type Blank, reasonsForBlanks } from "../blanks.js";
import { type Column, dataTable, detailed, note } from "../blocks.js";
import {
  drawEstimates,
  type EstimateRow,
  lettersNote,
  MAX_ESTIMATE_ROWS,
  lettersColumn,
  withInterval,
} from "../estimates.js";
import { type Figure, makeFigure } from "../figure.js";
import { BLANK, fixed, sentences, significant } from "../format.js";
import type { Content } from "../html.js";
import { levelText, UNIT_SYMBOLS } from "./series.js";

type TreatmentColumn = Column<TreatmentResult>;

/** The columns that say which treatment a row is. */
export function factorColumns({ factors }: GerminationAnalysis): TreatmentColumn[] {
  const varying = factors.filter(({ levels }) => levels.length > 1);
  if (varying.length === 0) return [{ header: "Treatment", text: true, cell: (row) => row.label }];
  return varying.map(({ name }) => ({
    header: name,
    text: true,
    cell: ({ levels }) => levelText(levels[name]!),
  }));
}

/** The columns that say at which levels of the other factors a model was fitted. */
export function withinColumns<Row extends { within: Levels }>(rows: readonly Row[]): Column<Row>[] {
  return Object.keys(rows[0]!.within).map((name) => ({
    header: name,
    text: true,
    cell: ({ within }) => levelText(within[name]!),
  }));
}

function lettersRemark({ treatments }: GerminationAnalysis): string {
  return lettersNote(
    treatments.flatMap(({ letters }) => [letters.germinationPercent, letters.meanTime]),
  );
}

export function estimatesFigure(analysis: GerminationAnalysis): Figure | undefined {
  const { treatments, dishes, timeUnit } = analysis;
  if (treatments.length > MAX_ESTIMATE_ROWS || (analysis.timed && dishes.length === 1)) return;
  const rowsOf = (
    response: "germinationPercent" | "meanTime",
    interval: "germinationInterval" | "meanTimeInterval",
  ): EstimateRow[] =>
    treatments.map((treatment, position) => ({
      label: treatment.label,
      value: treatment[response],
      interval: treatment[interval],
      replicates: dishes
        .filter((dish) => dish.treatment === position)
        .map((dish) => dish[response]),
      letters: treatment.letters[response],
    }));
  const hasTimes = treatments.some(({ meanTime }) => meanTime !== null);
  const amount = {
    rows: rowsOf("germinationPercent", "germinationInterval"),
    x: { domain: [0, 100], label: hasTimes ? "Final germination (%)" : "Germination (%)" },
  };
  // One very wide interval would squeeze every other treatment against the axis.
  const latest = 1.25 * largest(dishes, ({ meanTime }) => meanTime ?? 0);
  const speed = {
    rows: rowsOf("meanTime", "meanTimeInterval"),
    x: { domain: [0, latest], label: `Mean germination time (${timeUnit}s)` },
  };
  const caption = [
    hasTimes ? "Final germination and mean germination time." : "Germination by treatment.",
    "Dots are pooled values with 95% confidence intervals; rings are single dishes.",
    speed.rows.some(({ interval }) => interval && interval.high > latest) &&
      "An interval that reaches the end of the time axis may go beyond it.",
    lettersRemark(analysis),
  ];
  return makeFigure("treatments", sentences(caption), (layout) =>
    drawEstimates(hasTimes ? [amount, speed] : [amount], layout),
  );
}

function t50Cell({ fit }: TreatmentResult): Content {
  if (fit.t50 !== null) return [withInterval(fit.t50, fit.intervals.t50), !fit.reliable && "†"];
  if (!fit.t50Within) return BLANK;
  const { after, by } = fit.t50Within;
  return after > 0 ? `${significant(after)} to ${significant(by)}` : `≤ ${significant(by)}`;
}

function blanksOf({ label: owner, reasons, fit }: TreatmentResult, timed: boolean): Blank[] {
  const fields = {
    "Mean time": timed && reasons.meanTime,
    "Interval of the mean time": timed && !reasons.meanTime && reasons.meanTimeInterval,
    t50: timed && fit.reason,
  };
  return Object.entries(fields).flatMap(([field, reason]) =>
    reason ? [{ owner, field, reason }] : [],
  );
}

/** The table for a paper: amount and speed side by side, with letters. */
export function treatmentsTable(analysis: GerminationAnalysis): Content {
  const { treatments, timed } = analysis;
  const unit = `(${UNIT_SYMBOLS[analysis.timeUnit]})`;
  const lettersOf = (response: "germinationPercent" | "meanTime"): TreatmentColumn | false =>
    treatments.some(({ letters }) => letters[response]) &&
    lettersColumn(({ letters }) => letters[response]);
  const hasRelative = treatments.some(({ relativeGermination }) => relativeGermination !== null);
  const table = dataTable(treatments, [
    ...factorColumns(analysis),
    {
      header: detailed("Germination", "(%)"),
      cell: (row) => withInterval(row.germinationPercent, row.germinationInterval, fixed),
    },
    lettersOf("germinationPercent"),
    timed && {
      header: detailed("Mean time", unit),
      cell: (row) => withInterval(row.meanTime, row.meanTimeInterval),
    },
    lettersOf("meanTime"),
    timed && { header: detailed("t50", unit), cell: t50Cell },
    hasRelative && {
      header: detailed("Of control", "(%)"),
      cell: (row) => (row.isControl ? "control" : fixed(row.relativeGermination)),
    },
    { header: "Dishes", cell: (row) => row.dishes },
    { header: "Seeds", cell: (row) => row.seeds },
    treatments.some(({ lost }) => lost > 0) && { header: "Lost", cell: (row) => row.lost },
  ]);
  const remarks = [
    "Values are pooled over dishes, with 95% confidence intervals in brackets. Percentages are of the seeds sown.",
    timed && "Mean time and the fitted t50 describe only the seeds that germinated.",
    lettersRemark(analysis),
    treatments.some(({ fit }) => fit.t50 !== null && !fit.reliable) &&
      "† The data support this fit only weakly.",
  ];
  const againstControl = treatments.flatMap(({ label: owner, reasons }) =>
    hasRelative && reasons.relativeGermination
      ? [{ owner, field: "Of control", reason: reasons.relativeGermination }]
      : [],
  );
  return [
    table,
    note(sentences(remarks)),
    reasonsForBlanks([...treatments.flatMap((row) => blanksOf(row, timed)), ...againstControl]),
  ];
}
