import type { VNode } from "preact";
import type { Sheet } from "../../../workflows/project/sheets.js";
import { IconButton } from "../parts/controls.js";

/** Writes a block of cells from a place on, and grows the sheet to hold it. Row 0 is the header. */
function withCells({ columns, rows }: Sheet, top: number, left: number, block: string[][]): Sheet {
  const lines = [columns, ...rows];
  const width = block.reduce((most, line) => Math.max(most, left + line.length), columns.length);
  const [header, ...body] = Array.from(
    { length: Math.max(lines.length, top + block.length) },
    (_, row) =>
      Array.from(
        { length: width },
        (_, column) => block[row - top]?.[column - left] ?? lines[row]?.[column] ?? "",
      ),
  );
  return { columns: header!, rows: body };
}

/** Enter and the arrows go up and down a column, as in a spreadsheet. */
function moveFocus(event: KeyboardEvent, row: number, column: number): void {
  const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const table = (event.target as Element).closest("table")!;
  const next = table.rows[row + step]?.cells[column]?.querySelector("input");
  next?.focus();
  next?.select();
}

export function SheetEditor({
  sheet,
  onChange,
}: {
  sheet: Sheet;
  onChange: (sheet: Sheet) => void;
}): VNode {
  const { columns, rows } = sheet;
  const cell = (text: string, row: number, column: number): VNode => (
    <input
      type="text"
      aria-label={row === 0 ? `Name of column ${column + 1}` : `${columns[column]}, row ${row}`}
      placeholder={row === 0 ? "Name" : undefined}
      value={text}
      onKeyDown={(event) => moveFocus(event, row, column)}
      onInput={({ currentTarget }) =>
        onChange(withCells(sheet, row, column, [[currentTarget.value]]))
      }
      onPaste={(event) => {
        const pasted = event.clipboardData!.getData("text/plain").replace(/\r?\n$/, "");
        if (!/[\t\n]/.test(pasted)) return;
        event.preventDefault();
        onChange(
          withCells(
            sheet,
            row,
            column,
            pasted.split(/\r?\n/).map((line) => line.split("\t")),
          ),
        );
      }}
    />
  );
  const removeColumn = (at: number): void =>
    onChange({ columns: columns.toSpliced(at, 1), rows: rows.map((row) => row.toSpliced(at, 1)) });
  return (
    <div class="sheet">
      <table>
        <thead>
          <tr>
            {columns.map((name, at) => (
              <th key={at}>
                <div>
                  {cell(name, 0, at)}
                  {at > 0 && (
                    <IconButton
                      icon="close"
                      label={`Remove the column ${name}`}
                      onClick={() => removeColumn(at)}
                    />
                  )}
                </div>
              </th>
            ))}
            <th class="edge">
              <IconButton
                icon="plus"
                label="Add a column"
                onClick={() => onChange(withCells(sheet, 0, columns.length, [[""]]))}
              />
            </th>
          </tr>
        </thead>
        <tbody>
          {[...rows, []].map((row: string[], at) => (
            <tr key={at}>
              {columns.map((_, column) => (
                <td key={column}>{cell(row[column] ?? "", at + 1, column)}</td>
              ))}
              <td class="edge">
                {at < rows.length && (
                  <IconButton
                    icon="close"
                    label={`Remove row ${at + 1}`}
                    onClick={() => onChange({ columns, rows: rows.toSpliced(at, 1) })}
                  />
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
