import { readFile, stat } from "node:fs/promises";
import { parse } from "csv-parse/sync";
import { unguardText } from "./csv.js";
import { InputError, messageOf } from "./errors.js";

/** A workbook's numbers stay numbers. Everything else is trimmed text, and a blank is "". */
export type Cell = string | number;

export interface TableRow {
  /** The line of the file or row of the sheet, from 1. */
  line: number;
  cells: Cell[];
}

/** One way to see a file as rows: a sheet of a workbook, or text cut at one separator. */
export interface Grid {
  sheet?: string;
  separator?: string;
  /** The rows that hold anything, among the first `limit` or among all. */
  rows(limit?: number): TableRow[];
}

const MAX_TEXT_MEGABYTES = 200;
const MAX_WORKBOOK_MEGABYTES = 50;
const MAX_CELL_CHARACTERS = 5000;
const SEPARATORS = [",", ";", "\t", "|"];
const ZIP_SIGNATURE = "504b0304";
const OLD_EXCEL_SIGNATURE = "d0cf11e0";
/** Spreadsheets store a duration as a date counted from here. */
const SERIAL_ZERO_MS = Date.UTC(1899, 11, 30);
const SERIAL_ZERO_1904_MS = Date.UTC(1904, 0, 1);

function cleanText(text: string): string {
  if (/^[\w.]*$/.test(text)) return text;
  const visible = text.normalize("NFC").replace(/[\u200b\ufeff]/g, "");
  return visible.replace(/[\s\p{Cc}]+/gu, " ").trim();
}

function dateText(date: Date): string {
  const ms = Math.round(date.getTime() / 1000) * 1000;
  if (date.getUTCFullYear() > 1910)
    return new Date(ms).toISOString().slice(0, 19).replace("T", " ");
  const elapsedMs = ms - (ms >= SERIAL_ZERO_1904_MS ? SERIAL_ZERO_1904_MS : SERIAL_ZERO_MS);
  return `${Math.floor(elapsedMs / 3_600_000)}${new Date(elapsedMs).toISOString().slice(13, 19)}`;
}

function workbookCell(value: unknown): Cell {
  // Fifteen digits are what a spreadsheet shows; the rest is the residue of its formulas.
  if (typeof value === "number") return Number(value.toPrecision(15));
  if (value instanceof Date) return dateText(value);
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  return typeof value === "string" ? cleanText(value) : "";
}

function isHuge(cell: Cell): boolean {
  return typeof cell === "string" && cell.length > MAX_CELL_CHARACTERS;
}

/** Leaves out empty rows, and refuses a cell that no table holds. */
function filledRows(path: string, rows: TableRow[]): TableRow[] {
  const huge = rows.find(({ cells }) => cells.some(isHuge));
  if (!huge) return rows.filter(({ cells }) => cells.some((cell) => cell !== ""));
  throw new InputError(
    `${path}:${huge.line}: a cell is over the limit of ${MAX_CELL_CHARACTERS} characters. Shorten it, or check the quotation marks.`,
  );
}

async function workbookGrids(path: string, bytes: Buffer): Promise<Grid[]> {
  const { default: readXlsxFile } = await import("read-excel-file/node");
  const sheets = await readXlsxFile(bytes).catch((error: unknown) => {
    throw new InputError(
      `${path}: cannot be read as a workbook (${messageOf(error)}). Save it again as .xlsx or CSV.`,
    );
  });
  return sheets.map(({ sheet, data }) => ({
    sheet,
    rows: (limit) =>
      filledRows(
        path,
        data
          .slice(0, limit)
          .map((cells, index) => ({ line: index + 1, cells: cells.map(workbookCell) })),
      ),
  }));
}

function textRows(path: string, bytes: Buffer, separator: string, limit?: number): TableRow[] {
  let records: string[][];
  try {
    records = parse(bytes, {
      bom: true,
      delimiter: separator,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      relax_quotes: true,
      ltrim: true,
      skip_records_with_error: limit !== undefined,
      to: limit,
    });
  } catch (error) {
    throw new InputError(`${path}: ${messageOf(error)}. Check the quotation marks in the file.`);
  }
  let nextLine = 1;
  const rows = records.map((record) => {
    const line = nextLine++;
    for (const field of record) {
      if (field.includes("\n")) nextLine += field.split("\n").length - 1;
      // Names that lost their letters could merge treatments.
      if (field.includes("\ufffd")) {
        throw new InputError(
          `${path}:${line}: the text is not in the UTF-8 encoding. Save the table as "CSV UTF-8" or as .xlsx.`,
        );
      }
    }
    return { line, cells: record.map((field) => cleanText(unguardText(field))) };
  });
  // Cut at the wrong separator, a wide table's whole line is one cell.
  return filledRows(
    path,
    limit === undefined ? rows : rows.filter(({ cells }) => !cells.some(isHuge)),
  );
}

/** Every way to see the file as rows. Its content decides the format, whatever its name. */
export async function readGrids(path: string): Promise<Grid[]> {
  const file = await stat(path).catch(() => undefined);
  if (!file || file.isDirectory()) {
    throw new InputError(
      `${path}: ${file ? "this is a folder" : "no such file"}. Give a CSV or xlsx table.`,
    );
  }
  const refuseAbove = (megabytes: number): void => {
    if (file.size <= megabytes * 2 ** 20) return;
    throw new InputError(`${path}: the table is over the limit of ${megabytes} MB. Split it.`);
  };
  refuseAbove(MAX_TEXT_MEGABYTES);
  const bytes = await readFile(path);
  const signature = bytes.toString("hex", 0, 4);
  if (signature === OLD_EXCEL_SIGNATURE) {
    throw new InputError(
      `${path}: this is an old .xls or a password-protected workbook. Save it as plain .xlsx or CSV.`,
    );
  }
  if (signature === ZIP_SIGNATURE) {
    refuseAbove(MAX_WORKBOOK_MEGABYTES);
    return workbookGrids(path, bytes);
  }
  return SEPARATORS.map((separator) => ({
    separator,
    rows: (limit) => textRows(path, bytes, separator, limit),
  }));
}
