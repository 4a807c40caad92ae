import writeXlsxFile, { type Cell } from "write-excel-file/node";
import type { TidyTable, Value } from "./csv.js";

const MAX_SHEET_NAME = 31;
const COLUMN_CHARACTERS = { least: 9, most: 50 };
const ROWS_MEASURED = 200;

function toCell(value: Value): Cell {
  return typeof value === "number" && !Number.isFinite(value) ? null : value;
}

function columnWidth({ columns, rows }: TidyTable, column: number): number {
  const longest = rows.slice(0, ROWS_MEASURED).reduce((length, row) => {
    const value = row[column];
    return typeof value === "string" ? Math.max(length, value.length) : length;
  }, columns[column]!.length);
  return Math.min(COLUMN_CHARACTERS.most, Math.max(COLUMN_CHARACTERS.least, longest + 2));
}

/** An xlsx file with one sheet per table. Text is stored as text, so a name such as `=A1` is never run. */
export async function formatWorkbook(tables: readonly TidyTable[]): Promise<Buffer> {
  const sheets = tables.map((table) => ({
    sheet: table.name.slice(0, MAX_SHEET_NAME),
    stickyRowsCount: 1,
    columns: table.columns.map((_, column) => ({ width: columnWidth(table, column) })),
    data: [
      table.columns.map((value): Cell => ({ value, fontWeight: "bold" })),
      ...table.rows.map((row) => row.map(toCell)),
    ],
  }));
  return writeXlsxFile(sheets).toBuffer();
}
