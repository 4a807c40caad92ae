import { stringify } from "csv-stringify/sync";
import { writeAtomic } from "./atomic.js";

/** `null`, `undefined` and numbers that are not finite are written as blanks. */
export type Value = string | number | boolean | null | undefined;

/** A result table with one value per column in every row. */
export interface TidyTable {
  /** Names the CSV file (without `.csv`) and the workbook's sheet. */
  name: string;
  columns: readonly string[];
  rows: readonly (readonly Value[])[];
}

/** Leading apostrophes count, so that a name which already has one also comes back whole. */
const FORMULA = /^'*[=+\-@\t\r＝＋－＠]/;
const NEGATIVE_NUMBER = /^-\d+(\.\d+)?(e[+-]?\d+)?$/i;

function guardText(text: string): string {
  return FORMULA.test(text) && !NEGATIVE_NUMBER.test(text) ? `'${text}` : text;
}

/** Takes off the apostrophe that keeps a spreadsheet from running a name as a formula. */
export function unguardText(text: string): string {
  return text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text;
}

/** Whole lines of CSV, for appending to a file. A header is a row like any other. */
export function formatCsvRows(rows: readonly (readonly Value[])[]): string {
  return stringify(rows as Value[][], {
    cast: {
      string: guardText,
      number: (value) => (Number.isFinite(value) ? String(value) : ""),
      boolean: (value) => (value ? "TRUE" : "FALSE"),
    },
  });
}

/** Writes UTF-8 with commas and decimal points, which R's `read.csv` takes as it is. */
export async function writeCsv(
  path: string,
  columns: readonly string[],
  rows: readonly (readonly Value[])[],
): Promise<void> {
  await writeAtomic(path, formatCsvRows([columns]) + formatCsvRows(rows));
}
