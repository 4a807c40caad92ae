import { sep } from "node:path";
import type { Table, TableRow } from "../../files/table.js";
import { isPhotoPath } from "../../photos/find.js";

export const PHOTO_COLUMN = ["photo", "image", "file", "filename", "picture", "path"];

function partsOf(path: string, separator: string | RegExp): string[] {
  const bare = isPhotoPath(path) ? path.replace(/\.\w+$/, "") : path;
  return bare.normalize("NFC").toLowerCase().split(separator).reverse();
}

/**
 * The photo that each row of a sheet names, with or without its extension and folders. A path from
 * another computer matches by its last parts. Rows whose photo is not there are left out.
 */
export function rowsByPhoto(
  table: Table,
  column: number,
  paths: readonly string[],
): Map<string, TableRow> {
  const tails = paths.flatMap((path) => {
    const parts = partsOf(path, sep);
    return parts.slice(0, 4).map((_, last) => ({ path, tail: parts.slice(0, last + 1).join("/") }));
  });
  const byTail = Map.groupBy(tails, ({ tail }) => tail);
  const rows = new Map<string, TableRow>();
  for (const row of table.rows) {
    const name = table.text(row, column);
    const parts = partsOf(name, /[\\/]/).filter((part) => !/^\.*$/.test(part));
    const matches = parts.map((_, last) => byTail.get(parts.slice(0, last + 1).join("/")));
    const found = matches.findLast(Boolean) ?? [];
    if (found.length > 1 && matches.at(-1)) {
      throw table.fault(
        row,
        `several photos are called "${name}". Add the folder to the name.`,
        column,
      );
    }
    if (found.length !== 1) continue;
    const earlier = rows.get(found[0]!.path);
    if (earlier)
      throw table.fault(
        row,
        `"${name}" is also on line ${earlier.line}. Keep one of the two.`,
        column,
      );
    rows.set(found[0]!.path, row);
  }
  return rows;
}
