import type { TidyTable, Value } from "../files/csv.js";
import { headerKey } from "../files/table.js";
import type { Levels } from "../stats/dish.js";
import type { Bounds, Reasons } from "../stats/results.js";

/** One row of a tidy table. The user's factor columns follow its first field. */
export type TidyRecord = Record<string, Value | Levels> & { levels?: Levels };

const SIGNIFICANT_DIGITS = 10;

/** `name`, `nameLow` and `nameHigh`. */
export function bounded(
  name: string,
  value: number | null | undefined,
  interval: Bounds | null | undefined,
): Record<string, Value> {
  return { [name]: value, [`${name}Low`]: interval?.low, [`${name}High`]: interval?.high };
}

/** "meanTime, hill: No seed germinated." */
export function reasonsText(reasons: Reasons): string {
  const fields = Map.groupBy(Object.keys(reasons), (field) => reasons[field]);
  return [...fields].map(([reason, names]) => `${names.join(", ")}: ${reason}`).join(" ");
}

function withoutResidue(value: Value): Value {
  return typeof value === "number" && !Number.isInteger(value)
    ? Number(value.toPrecision(SIGNIFICANT_DIGITS))
    : value;
}

/** Lays out records that all have the same fields. */
export function tidyTable(name: string, records: readonly TidyRecord[]): TidyTable {
  const { levels = {}, ...first } = records[0] ?? {};
  const factors = Object.keys(levels);
  // A factor called "treatment" takes the place of the label made from it.
  const hasTreatmentFactor = factors.some((factor) => headerKey(factor) === "treatment");
  const fields = Object.keys(first).filter((field) => field !== "treatment" || !hasTreatmentFactor);
  const taken = new Set(fields.map(headerKey));
  const factorColumns = factors.map((factor) =>
    taken.has(headerKey(factor)) ? `${factor} level` : factor,
  );
  const lead = fields[0] === Object.keys(first)[0] ? 1 : 0;
  const arrange = <T>(own: T[], theirs: T[]): T[] => own.toSpliced(lead, 0, ...theirs);
  return {
    name,
    columns: arrange(fields, factorColumns),
    rows: records.map((record) =>
      arrange(
        fields.map((field) => withoutResidue(record[field] as Value)),
        factors.map((factor) => record.levels![factor]),
      ),
    ),
  };
}
