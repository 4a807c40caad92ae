import type { CountAgreement } from "../../evaluation/count-error.js";
import type { Evaluation } from "../../evaluation/evaluate.js";
import { sumOf } from "../../lists/numbers.js";
import { dataTable, note, paragraph, warning } from "../blocks.js";
import { errorRange } from "../evaluation.js";
import { counted, fixed } from "../format.js";
import type { Section } from "../page.js";

export interface ModelCheck {
  photos: number;
  evaluation: Evaluation;
}

const UNCHECKED =
  "This model is unchecked: it was not tested on labelled photos that it did not learn from, so its error is unknown. Compare the marked photos with what you see, or label a few more photos and run plumule eval on them.";

/** `germinated` names the classes that count as germinated, and is empty for a survey. */
export function modelErrorSection(
  check: ModelCheck | undefined,
  germinated: readonly string[],
): Section {
  const title = "The model's error";
  if (!check) return { title, body: warning(UNCHECKED) };
  const { countError, perClass, map50 } = check.evaluation;
  const sprouted = countError.perClass.filter(({ name }) => germinated.includes(name));
  const percent = (side: "truth" | "counted"): string =>
    fixed((100 * sumOf(sprouted, (row) => row[side])) / countError[side]);
  const errorPercent = ({ truth, counted }: CountAgreement): string =>
    fixed((100 * (counted - truth)) / truth);
  const rows = countError.perClass.map((row, id) => ({ ...perClass[id], ...row }));
  return {
    title,
    body: [
      paragraph([
        `On ${counted(check.photos, "labelled photo")} that it did not learn from, the model counted ${countError.counted} objects where the labels have ${countError.truth}${errorRange(countError.interval, "%")}, with an mAP50 of ${fixed(map50, 2)}.`,
        sprouted.length > 0 &&
          ` It put germination at ${percent("counted")}%, and the labels at ${percent("truth")}%.`,
      ]),
      dataTable(rows, [
        { header: "Class", text: true, cell: (row) => row.name },
        { header: "Labelled", cell: (row) => row.truth },
        { header: "Counted", cell: (row) => row.counted },
        { header: "Error (%)", cell: errorPercent },
        { header: "Mean error per photo", cell: (row) => fixed(row.meanAbsoluteError, 2) },
        { header: "Precision", cell: (row) => fixed(row.precision, 2) },
        { header: "Recall", cell: (row) => fixed(row.recall, 2) },
      ]),
      note(
        "These are errors in single photos like those that the model was checked on. The confidence intervals of this report do not include them.",
      ),
    ],
  };
}
