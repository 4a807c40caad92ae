import type { GerminationAnalysis, TreatmentResult } from "../stats/results.js";
import { dataTable, detailed, note, paragraph } from "./blocks.js";
import { fixed } from "./format.js";
import type { Section } from "./page.js";

export interface GerminationFigures {
  germinationPercent: number;
  meanHours: number | null;
  /** Maguire's, in seeds a day, as the mean of the dishes. */
  germinationIndex: number | null;
}

/** One treatment as scored from photos, and as it was simulated. */
export interface TruthComparison {
  treatment: string;
  scored: GerminationFigures;
  truth: GerminationFigures;
}

function figuresOf({ germinationPercent, meanTime, indices }: TreatmentResult): GerminationFigures {
  return {
    germinationPercent,
    meanHours: meanTime,
    germinationIndex: indices.germinationIndex?.mean ?? null,
  };
}

/** Both analyses are in hours, and have the same treatments. */
export function compareWithTruth(
  scored: GerminationAnalysis,
  truth: GerminationAnalysis,
): TruthComparison[] {
  return scored.treatments.map((treatment) => ({
    treatment: treatment.label,
    scored: figuresOf(treatment),
    truth: figuresOf(truth.treatments.find(({ label }) => label === treatment.label)!),
  }));
}

/** In percentage points of final germination. */
function largestError(rows: readonly TruthComparison[]): number {
  return Math.max(
    ...rows.map(({ scored, truth }) =>
      Math.abs(scored.germinationPercent - truth.germinationPercent),
    ),
  );
}

export function truthSection(rows: readonly TruthComparison[]): Section {
  const measures = [
    ["germinationPercent", "Germination", "%"],
    ["meanHours", "Mean time", "h"],
    ["germinationIndex", "Index", "seeds/d"],
  ] as const;
  return {
    title: "Beside the truth",
    body: [
      paragraph(
        "The simulation knows when each seed germinated. Final germination, as scored from the photos, " +
          `is within ${fixed(largestError(rows))} percentage points of the truth in every treatment.`,
      ),
      dataTable(rows, [
        { header: "Treatment", text: true, cell: (row) => row.treatment },
        ...measures.flatMap(([key, name, unit]) => [
          { header: detailed(name, unit), cell: (row: TruthComparison) => fixed(row.scored[key]) },
          { header: "True", cell: (row: TruthComparison) => fixed(row.truth[key]) },
        ]),
      ]),
      note(
        "Germination is the final share of the seeds sown, also called the germination rate. The index is Maguire's, from each day's new counts.",
      ),
    ],
  };
}
