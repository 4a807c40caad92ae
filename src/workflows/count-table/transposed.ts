import { InputError } from "../../files/errors.js";
import { Table } from "../../files/table-cells.js";
import type { TableRow } from "../../files/table.js";
import { isNamed, isTimeName, lookInName } from "./names.js";

/** Points at a cell where it stands in the user's file. */
class TransposedTable extends Table {
  constructor(
    private readonly original: Table,
    columns: string[],
    rows: TableRow[],
  ) {
    const titles = [...original.titles, original.columns[0]!];
    super(original.source, columns, rows, original.notes, titles);
  }

  override fault(row: TableRow, message: string, column = 0): InputError {
    const line = this.original.rows[column - 1];
    if (line) return this.original.fault(line, message, row.line);
    return new InputError(`${this.source}: column "${this.text(row, 0)}": ${message}`);
  }
}

/** Turns a table with a row per look and a column per dish into a wide one, and leaves any other. */
export function withDishesInRows(table: Table): Table {
  const [first, ...dishes] = table.columns;
  const isRole = (name: string): boolean =>
    isNamed(name, "dish", "replicate", "treatment", "seeds", "new", "cumulative", "germinated") ||
    !!lookInName(name)?.unit;
  if (!isTimeName(first!) || dishes.some(isRole)) return table;
  const labels = table.rows.map((row) => table.text(row, 0));
  // The headers name treatments, unless they number replicates or a row gives the treatments.
  const namesDishes =
    dishes.every((name) => isNamed(name.replace(/\d+$/, ""), "dish", "replicate")) ||
    labels.some(
      (label) => !/\d/.test(label) && !isNamed(label, "seeds", "seedsPerhaps", "outcome"),
    );
  return new TransposedTable(
    table,
    [namesDishes ? "dish" : "treatment", ...labels],
    dishes.map((name, at) => ({
      line: at + 1,
      cells: [name, ...table.rows.map(({ cells }) => cells[at + 1] ?? "")],
    })),
  );
}
