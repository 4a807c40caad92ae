import { readFile, stat } from "node:fs/promises";
import { type Info, parse } from "csv-parse/sync";
import { unguardText } from "./csv.js";
import { InputError, messageOf } from "./errors.js";
import { refuseAbove } from "./limits.js";
import { MAX_UNPACKED_MEGABYTES, readSheets, type Sheet } from "./xlsx/read.js";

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
/** With the blanks before the last filled cell of each row. */
const MAX_CELLS = 30e6;
const TOO_MANY_CELLS = `over the limit of ${MAX_CELLS / 1e6} million cells. Delete any columns far to the right, or split it.`;
const MAX_ROW_BYTES = 2 ** 20;
const SEPARATORS = [",", ";", "\t", "|"];
const ZIP_SIGNATURE = "504b0304";
const OLD_EXCEL_SIGNATURE = "d0cf11e0";

function cleanText(text: string): string {
  if (/^[\w.]*$/.test(text)) return text;
  const visible = text.normalize("NFC").replace(/[\u200b\ufeff]/g, "");
  return visible.replace(/[\s\p{Cc}]+/gu, " ").trim();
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

function sheetRows(path: string, { name, eachCell }: Sheet): TableRow[] {
  const rows: TableRow[] = [];
  let cellCount = 0;
  eachCell((line, column, value) => {
    if (rows.at(-1)?.line !== line) rows.push({ line, cells: [] });
    const { cells } = rows.at(-1)!;
    cellCount += Math.max(0, column + 1 - cells.length);
    if (cellCount > MAX_CELLS) {
      throw new InputError(`${path}: by row ${line}, sheet "${name}" spans ${TOO_MANY_CELLS}`);
    }
    while (cells.length < column) cells.push("");
    cells[column] = typeof value === "string" ? cleanText(value) : value;
  });
  return rows;
}

function workbookGrids(path: string, bytes: Buffer): Grid[] {
  try {
    const sheets = readSheets(bytes);
    if (!sheets) {
      throw new InputError(
        `${path}: this workbook unpacks to over the limit of ${MAX_UNPACKED_MEGABYTES} MB. Copy the table into a new one.`,
      );
    }
    return sheets.map((sheet) => {
      const rows = sheetRows(path, sheet);
      return { sheet: sheet.name, rows: (limit) => filledRows(path, rows.slice(0, limit)) };
    });
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      `${path}: cannot be read as a workbook (${messageOf(error)}). Save it again as .xlsx or CSV.`,
    );
  }
}

/** The lines among which a header is looked for. */
function startOf(bytes: Buffer): Buffer {
  const end = bytes.length > MAX_ROW_BYTES ? bytes.lastIndexOf("\n", MAX_ROW_BYTES) : -1;
  return bytes.subarray(0, end < 0 ? MAX_ROW_BYTES : end);
}

function refuseManyCells(path: string, bytes: Buffer, separator: string): void {
  const code = separator.charCodeAt(0);
  for (let at = 0, cells = 0; at < bytes.length; at++) {
    if (bytes[at] !== code || ++cells <= MAX_CELLS) continue;
    throw new InputError(`${path}: the table has ${TOO_MANY_CELLS}`);
  }
}

function textRows(path: string, bytes: Buffer, separator: string, limit?: number): TableRow[] {
  if (limit === undefined) refuseManyCells(path, bytes, separator);
  const rows: TableRow[] = [];
  let nextLine = 1;
  const addRow = (record: string[], { empty_lines }: Info): undefined => {
    const line = empty_lines + nextLine++;
    for (const field of record) {
      if (field.includes("\n")) nextLine += field.split("\n").length - 1;
      // Names that lost their letters could merge treatments.
      if (field.includes("\ufffd")) {
        throw new InputError(
          `${path}:${line}: the text is not in the UTF-8 encoding. Save the table as "CSV UTF-8" or as .xlsx.`,
        );
      }
    }
    if (record.some(Boolean))
      rows.push({ line, cells: record.map((field) => cleanText(unguardText(field))) });
  };
  try {
    parse(limit === undefined ? bytes : startOf(bytes), {
      bom: true,
      delimiter: separator,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      relax_quotes: true,
      ltrim: true,
      skip_empty_lines: true,
      skip_records_with_error: limit !== undefined,
      to: limit,
      max_record_size: MAX_ROW_BYTES,
      on_record: addRow,
    });
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${path}: ${messageOf(error)}. Check the quotation marks in the file.`);
  }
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
  refuseAbove(path, file.size, MAX_TEXT_MEGABYTES);
  const bytes = await readFile(path);
  const signature = bytes.toString("hex", 0, 4);
  if (signature === OLD_EXCEL_SIGNATURE) {
    throw new InputError(
      `${path}: this is an old .xls or a password-protected workbook. Save it as plain .xlsx or CSV.`,
    );
  }
  if (signature === ZIP_SIGNATURE) {
    refuseAbove(path, file.size, MAX_WORKBOOK_MEGABYTES);
    return workbookGrids(path, bytes);
  }
  return SEPARATORS.map((separator) => ({
    separator,
    rows: (limit) => textRows(path, bytes, separator, limit),
  }));
}
