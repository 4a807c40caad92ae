import { InputError } from "../../files/errors.js";
import { Table } from "../../files/table-cells.js";
import { summaryNames, type TableRow } from "../../files/table.js";
import { isNamed, isTimeName, lookInName } from "./names.js";

/** Points at a cell where it stands in the user's file. */
class TransposedTable extends Table {
  constructor(
    private readonly original: Table,
    columns: string[],
    rows: TableRow[],
    timeName: string,
    notes: string[],
  ) {
    const titles = [...original.titles, timeName];
    super(original.source, columns, rows, [...original.notes, ...notes], titles);
  }

  override fault(row: TableRow, message: string, column = 0): InputError {
    const line = this.original.rows[column - 1];
    if (line) return this.original.fault(line, message, row.line);
    return new InputError(`${this.source}: column "${this.text(row, 0)}": ${message}`);
  }
}

/** Turns a table with a row per look and a column per dish into a wide one, and leaves any other. */
export function withDishesInRows(table: Table): Table {
  const { columns } = table;
  const time = columns.findIndex((name) => !isNamed(name, "date"));
  const summaries = summaryNames(columns);
  const isAside = (name: string): boolean =>
    isNamed(name, "date", "remark") || summaries.includes(name);
  const dishColumns = [...columns.keys()].filter((at) => at > time && !isAside(columns[at]!));
  const dishes = dishColumns.map((at) => columns[at]!);
  const isRole = (name: string): boolean =>
    isNamed(name, "dish", "replicate", "treatment", "seeds", "new", "cumulative", "germinated") ||
    !!lookInName(name)?.unit;
  if (!isTimeName(columns[time] ?? "") || dishes.length === 0 || dishes.some(isRole)) return table;
  const labels = table.rows.map((row) => table.text(row, time));
  // The headers name treatments, unless they number replicates or a row gives the treatments.
  const namesDishes =
    dishes.every((name) => isNamed(name.replace(/\d+$/, ""), "dish", "replicate")) ||
    labels.some(
      (label) => !/\d/.test(label) && !isNamed(label, "seeds", "seedsPerhaps", "outcome"),
    );
  return new TransposedTable(
    table,
    [namesDishes ? "dish" : "treatment", ...labels],
    dishColumns.map((at) => ({
      line: at,
      cells: [columns[at]!, ...table.rows.map(({ cells }) => cells[at] ?? "")],
    })),
    columns[time]!,
    columns.filter(isAside).map((name) => `The column "${name}" is no dish, and was left out.`),
  );
}
