import { durationUnit } from "./durations.js";
import { InputError } from "./errors.js";
import { type Grid, readGrids, type TableRow } from "./grid.js";
import { headerKey, isFormulaError, Table } from "./table-cells.js";

export { headerKey, type Table, type TableRow };

export interface TableShape {
  /** Tells the header from titles and notes, given the `headerKey` of each cell of a row. */
  isHeader: (keys: readonly string[], names: readonly string[]) => boolean;
  /** Ends the sentence "Expected ...", for a file with no such row: `a column "dish"`. */
  expected: string;
  /** The sheet of a workbook. Needed only where several have such a header. */
  sheet?: string;
}

const HEADER_SEARCH_ROWS = 100;
const LINES_SHOWN = 30;
const SUMMARY_LABEL = /^((grand|sub) ?)?(totals?|sum|summe|mean|average|gesamt|合计|总计|平均):?$/i;
const SPREAD_LABEL = /^(s\.?[de]\.?m?|stdev|cv)$/i;
const UNIT = /^([([].*[)\]]|%|°[cf]|[mk]pa|[mµμc]m|m[2²]|ppm|[mµμ]?(g|mol)\/l|n|no\.?|count|-)$/i;

function filled({ cells }: TableRow): string[] {
  return cells.filter((cell) => cell !== "").map(String);
}

function findHeader(grid: Grid, { isHeader }: TableShape): TableRow | undefined {
  const matches = grid
    .rows(HEADER_SEARCH_ROWS)
    .filter((row) => isHeader(filled(row).map(headerKey), filled(row)));
  // A line of export details, such as "Dish, 90 mm", can match too, but is narrower.
  const widest = Math.max(...matches.map((row) => filled(row).length));
  return matches.find((row) => filled(row).length >= 0.7 * widest);
}

function chooseGrid(path: string, grids: Grid[], shape: TableShape): [Grid, TableRow] {
  const names = (some: Grid[]): string => some.map(({ sheet }) => `"${sheet}"`).join(", ");
  const wanted = shape.sheet?.toLowerCase();
  const allowed = grids.filter(({ sheet }) => !wanted || !sheet || sheet.toLowerCase() === wanted);
  if (wanted && allowed.length === 0) {
    throw new InputError(`${path}: there is no sheet "${shape.sheet}", only ${names(grids)}.`);
  }
  const found = allowed.flatMap((grid): [Grid, TableRow][] => {
    const header = findHeader(grid, shape);
    return header ? [[grid, header]] : [];
  });
  if (found.length === 0) {
    const [first] = allowed.flatMap((grid) => grid.rows(HEADER_SEARCH_ROWS));
    const seen = first
      ? `it begins "${filled(first).join(", ").slice(0, 120)}"`
      : "it is empty, or no table";
    throw new InputError(`${path}: found no header row (${seen}). Expected ${shape.expected}.`);
  }
  if (found.length > 1 && found[0]![0].sheet !== undefined) {
    throw new InputError(
      `${path}: the sheets ${names(found.map(([grid]) => grid))} could each be the table. Name the sheet to read, or save it as a file of its own.`,
    );
  }
  return found.reduce((best, next) =>
    filled(next[1]).length > filled(best[1]).length ? next : best,
  );
}

function isUnitsRow(row: TableRow, next: TableRow | undefined): boolean {
  const isUnit = (text: string): boolean => UNIT.test(text) || durationUnit(text) !== undefined;
  const standsOverNumber = (cell: unknown, column: number): boolean =>
    cell !== "" && /^[-−]?\d/.test(String(next?.cells[column]));
  return filled(row).every(isUnit) && row.cells.some(standsOverNumber);
}

function columnName(name: string, unit: string, position: number): string {
  if (name === "") return `column ${position + 1}`;
  const bareUnit = unit.replace(/^[([]|[)\]]$/g, "");
  return /^-?$/.test(bareUnit) || name.includes("(") ? name : `${name} (${bareUnit})`;
}

/** Leaves out repeats of the header, comments, and formulas that were filled down past the data. */
function dataRows(header: TableRow, body: TableRow[]): TableRow[] {
  const label = ({ cells }: TableRow): string => String(cells.find((cell) => cell !== ""));
  const [headerLabel, headerText] = [label(header), filled(header).join()];
  return body.filter((row) => {
    if (label(row) === headerLabel && filled(row).join() === headerText) return false;
    if (filled(row).every(isFormulaError)) return false;
    return !(/^(# |```)/.test(label(row)) && filled(row).length === 1);
  });
}

/** Totals at the foot, and rows with "Mean" or "SD" where the others number a dish or replicate. */
function summaryRows(rows: TableRow[], width: number): Set<TableRow> {
  const isTotal = (row: TableRow): boolean =>
    filled(row).some((cell) => SUMMARY_LABEL.test(cell)) &&
    filled(row).every((cell) => SUMMARY_LABEL.test(cell) || /^#|^\P{L}*$/u.test(cell));
  const summaries = new Set(rows.slice(rows.findLastIndex((row) => !isTotal(row)) + 1));
  for (let column = 0; column < width; column++) {
    const text = ({ cells }: TableRow): string => String(cells[column] ?? "");
    const unnumbered = rows.filter((row) => /\D$/.test(text(row)));
    const totals = unnumbered.filter((row) => SUMMARY_LABEL.test(text(row)));
    if (totals.length === 0 || unnumbered.length > rows.length * 0.6) continue;
    const spreads = unnumbered.filter((row) => SPREAD_LABEL.test(text(row)));
    if (totals.length + spreads.length < unnumbered.length) continue;
    for (const row of unnumbered) summaries.add(row);
  }
  return summaries;
}

/** The names that head totals or means. "SD" alone may be a treatment, such as short days. */
export function summaryNames(names: readonly string[]): string[] {
  const totals = names.filter((name) => SUMMARY_LABEL.test(name));
  return totals.length > 0 ? [...totals, ...names.filter((name) => SPREAD_LABEL.test(name))] : [];
}

function leftOut(source: string, what: string, rows: Set<TableRow>): string[] {
  const lines = Array.from(rows, ({ line }) => line).sort((a, b) => a - b);
  const shown = lines.length > LINES_SHOWN ? [...lines.slice(0, LINES_SHOWN), "..."] : lines;
  return lines.length > 0 ? [`${source}: ${what} were left out (${shown.join(", ")}).`] : [];
}

/** Reads a CSV, TSV or xlsx table as a spreadsheet in any locale saves it. */
export async function readTable(path: string, shape: TableShape): Promise<Table> {
  const grids = await readGrids(path);
  const [grid, header] = chooseGrid(path, grids, shape);
  const source = grid.sheet !== undefined && grids.length > 1 ? `${path} [${grid.sheet}]` : path;
  const everyRow = grid.rows();
  const titles = everyRow.filter(({ line }) => line < header.line).flatMap(filled);
  const body = everyRow.filter(({ line }) => line > header.line);
  const units = body[0] && isUnitsRow(body[0], body[1]) ? body.shift()!.cells : [];
  const namedWidth = header.cells.findLastIndex((cell) => cell !== "") + 1;
  const beside = new Set(
    body.filter(({ cells }) => cells.findIndex((cell) => cell !== "") >= namedWidth),
  );
  const typed = dataRows(header, body).filter((row) => !beside.has(row));
  const summaries = summaryRows(typed, namedWidth);
  const rows = typed.filter((row) => !summaries.has(row));
  const notes = [
    ...leftOut(source, "summary lines", summaries),
    ...leftOut(source, "lines with nothing under the header", beside),
  ];

  const used = new Set<number>();
  for (const row of [header, ...rows]) {
    row.cells.forEach((cell, column) => {
      if (cell === "") return;
      used.add(column);
      // In a text file, a cell past the header's end comes of a separator within a value.
      if (column < header.cells.length || grid.separator === undefined) return;
      throw new InputError(
        `${source}:${row.line}: this row has more cells than the header's ${header.cells.length}. Name every column, and put quotation marks around a value that holds the separator.`,
      );
    });
  }
  const kept = [...used].sort((a, b) => a - b);
  const columns = kept.map((column) =>
    columnName(String(header.cells[column] ?? ""), String(units[column] ?? ""), column),
  );
  if (kept.length <= kept.at(-1)!) {
    for (const row of rows) row.cells = kept.map((column) => row.cells[column] ?? "");
  }
  // Locales that separate with semicolons do so because their decimal mark is the comma.
  return new Table(source, columns, rows, notes, titles, grid.separator === ";" ? undefined : ".");
}
