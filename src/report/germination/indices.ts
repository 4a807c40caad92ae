import type { GerminationAnalysis, IndexDefinition, TreatmentResult } from "../../stats/results.js";
import { reasonsForBlanks } from "../blanks.js";
import { dataTable, detailed, folded, note } from "../blocks.js";
import { shortLetters } from "../estimates.js";
import { fixed, significant } from "../format.js";
import type { Content } from "../html.js";
import type { Section } from "../page.js";
import { factorColumns } from "./treatments.js";

/** Up to this many treatments fit as columns beside the formulas. */
const MAX_VALUE_COLUMNS = 5;

function indexCell(treatment: TreatmentResult, { key }: IndexDefinition): Content {
  const { mean, se, dishes } = treatment.indices[key] ?? {};
  const letters = (treatment.letters as Record<string, string | null>)[key];
  const value = significant(mean);
  const decimals = /\.(\d+)$/.exec(value)?.[1]!.length ?? 0;
  const details = [
    typeof se === "number" && `± ${value.includes("e") ? significant(se, 2) : fixed(se, decimals)}`,
    !!dishes && dishes < treatment.dishes && `[${dishes}]`,
  ];
  return [
    detailed(value, details.filter(Boolean).join(" ")),
    letters && ` ${shortLetters(letters)}`,
  ];
}

export function indicesSection(analysis: GerminationAnalysis): Section | false {
  const { treatments, indexCatalog } = analysis;
  const common = indexCatalog.filter((index) => index.common);
  const others = indexCatalog.filter((index) => !index.common);
  const besideFormulas = treatments.length <= MAX_VALUE_COLUMNS;
  const definitions = (indices: IndexDefinition[]): Content =>
    dataTable(indices, [
      { header: "Index", text: true, cell: ({ label }) => label },
      { header: "Formula", text: true, cell: ({ formula }) => formula },
      { header: "Unit", text: true, cell: ({ unit }) => unit },
      ...(besideFormulas ? treatments : []).map((treatment) => ({
        header: treatment.label,
        cell: (index: IndexDefinition) => indexCell(treatment, index),
      })),
    ]);
  const byTreatment = (): Content =>
    dataTable(treatments, [
      ...factorColumns(analysis),
      ...common.map((index) => ({
        header: detailed(index.label, index.unit && `(${index.unit})`),
        cell: (treatment: TreatmentResult) => indexCell(treatment, index),
      })),
    ]);
  const blanks = treatments.flatMap(({ label: owner, reasons }) =>
    (besideFormulas ? indexCatalog : common).flatMap(({ key, label: field }) =>
      reasons[key] ? [{ owner, field, reason: reasons[key] }] : [],
    ),
  );
  const hasVigor = treatments.some(({ letters }) => letters.vigorIndex);
  return (
    (analysis.timed || hasVigor) && {
      title: "Indices",
      body: [
        !besideFormulas && byTreatment(),
        definitions(common),
        note(
          `Means of dishes ± standard error. Where only some dishes define an index, their number is in square brackets. ${analysis.indexNotation} Every value is in indices.csv and dishes.csv.`,
        ),
        others.length > 0 && folded(`${others.length} further indices`, definitions(others)),
        reasonsForBlanks(blanks),
      ],
    }
  );
}
