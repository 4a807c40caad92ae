import { InputError } from "../../files/errors.js";
import type { Table, TableRow } from "../../files/table.js";
import { groupsOf } from "../../lists/group.js";
import type { Layout } from "./layout.js";
import { isNamed } from "./names.js";
import type { Times } from "./times.js";

/** The rows of one dish: one in a wide table, one per look in a long one. */
export interface DishRows {
  name: string;
  rows: TableRow[];
}

/** Fewer repeats than this are slips of typing, and no sign that dishes share their names. */
const SHARED_NAMES_SHARE = 0.25;

/** What spellings of one name have in common: `Control`, `control ` and `control.` */
export function folded(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/(?<=\p{L})\.$/u, "")
    .replace(/[‐-―−]/g, "-");
}

function nameFrom(table: Table, row: TableRow, columns: readonly number[]): string {
  const parts = columns.map((column) => table.text(row, column)).filter(Boolean);
  return parts.join(parts.some((part) => part.includes("-")) ? "_" : "-");
}

/** Columns that could tell dishes apart, with the replicate last. */
function identifying(table: Table, { descriptions }: Layout): number[] {
  const isReplicate = (column: number): number =>
    Number(isNamed(table.columns[column]!, "replicate", "block"));
  return descriptions
    .filter((column) => !isNamed(table.columns[column]!, "remark", "outcome", "date", "identifier"))
    .filter((column) => !isNamed(table.columns[column]!, "seedsPerhaps"))
    .sort((a, b) => isReplicate(a) - isReplicate(b));
}

/** Merged cells leave a dish's name in its first row only; its times then rise from there. */
function fillDishNames(table: Table, dish: number, times: Times): void {
  table.rows.forEach((row, at) => {
    if (table.text(row, dish) !== "") return;
    const above = table.rows[at - 1];
    if (!above || times.of.get(row)![0]! <= times.of.get(above)![0]!) {
      throw table.fault(row, "the dish has no name. Give one.", dish);
    }
    row.cells[dish] = above.cells[dish]!;
  });
}

/**
 * A dish is named by its own column, unless the names start again in each treatment or there is no
 * such column. Then columns are added until no dish has two counts for one time.
 */
function longDishes(table: Table, layout: Layout, times: Times): DishRows[] {
  const { rows } = table;
  const { dish } = layout;
  if (dish !== undefined) fillDishNames(table, dish, times);
  const extended = (keys: string[], column: number): string[] =>
    rows.map((row, at) => `${keys[at]}\n${table.text(row, column)}`);
  const distinctLooks = (keys: string[]): number =>
    new Set(keys.map((key, at) => `${key}\n${times.of.get(rows[at]!)![0]}`)).size;

  let keys = rows.map((row) => (dish === undefined ? "" : folded(table.text(row, dish))));
  let looks = distinctLooks(keys);
  const candidates = [...identifying(table, layout), ...(dish === undefined ? [] : [dish])];
  const chosen = new Set(dish === undefined ? [] : [dish]);
  const namesRepeat = dish === undefined || looks <= rows.length * (1 - SHARED_NAMES_SHARE);
  while (namesRepeat && looks < rows.length) {
    // A column that varies from look to look would also end the repeats, by cutting dishes short.
    const [best] = candidates
      .map((column) => ({ column, keys: extended(keys, column) }))
      .map((split) => ({
        ...split,
        looks: distinctLooks(split.keys),
        dishes: new Set(split.keys).size,
      }))
      .filter((split) => split.looks > looks)
      .filter((split) => split.looks / split.dishes >= (0.5 * looks) / new Set(keys).size)
      .sort((a, b) => b.looks / b.dishes - a.looks / a.dishes);
    if (!best) break;
    ({ keys, looks } = best);
    chosen.add(best.column);
  }
  const naming = candidates.filter((column) => chosen.has(column));
  return groupsOf([...rows.keys()], (at) => keys[at]!).map((members) => ({
    name: nameFrom(table, rows[members[0]!]!, naming) || "1",
    rows: members.map((at) => rows[at]!),
  }));
}

/** Merged cells leave a treatment in the row of its first replicate only. */
function fillMergedCells(table: Table, columns: readonly number[]): void {
  const { rows } = table;
  const replicate = table.columns.keys().find((at) => isNamed(table.columns[at]!, "replicate"));
  if (replicate === undefined) return;
  const startsGroup = (row: TableRow): boolean =>
    row.cells[replicate] === rows[0]!.cells[replicate];
  for (const column of columns) {
    const filled = rows.filter((row) => table.text(row, column) !== "");
    if (filled[0] !== rows[0] || filled.length < 2 || !filled.every(startsGroup)) continue;
    for (const [at, row] of rows.entries()) {
      if (table.text(row, column) === "") row.cells[column] = rows[at - 1]!.cells[column]!;
    }
  }
}

function rowDishes(table: Table, layout: Layout): DishRows[] {
  const { rows } = table;
  const { dish } = layout;
  fillMergedCells(table, identifying(table, layout));
  const varying = identifying(table, layout).filter((column) =>
    rows.some(({ cells }) => cells[column] !== rows[0]!.cells[column]),
  );
  const namesBy = (columns: number[]): string[] => rows.map((row) => nameFrom(table, row, columns));
  const areDistinct = (names: string[]): boolean =>
    new Set(names).size === rows.length && !names.includes("");
  const own = dish === undefined ? [] : [dish];
  const isNumbered =
    dish !== undefined || varying.some((at) => isNamed(table.columns[at]!, "replicate"));
  const names = [namesBy(own), namesBy([...varying, ...own])].find(areDistinct);
  const seen = new Map<string, TableRow[]>();
  return (names ?? namesBy([...varying, ...own])).map((name, at) => {
    const row = rows[at]!;
    const earlier = seen.getOrInsert(name, []);
    if (isNumbered && earlier[0]) {
      const advice =
        layout.shape === "final"
          ? 'If these are looks at different times, add a column "time".'
          : "Give each dish one row, and a name of its own.";
      throw table.fault(row, `dish ${name} is also in line ${earlier[0].line}. ${advice}`);
    }
    earlier.push(row);
    return { name: names ? name : [name, earlier.length].filter(Boolean).join("-"), rows: [row] };
  });
}

export function groupIntoDishes(table: Table, layout: Layout, times: Times): DishRows[] {
  if (layout.shape === "long") return longDishes(table, layout, times);
  const [count] = layout.counts;
  const isTimed = layout.shape === "final" && isNamed(table.columns[count!]!, "new", "cumulative");
  const names = table.rows.map((row) => table.text(row, layout.dish ?? -1));
  if (isTimed && new Set(names).size < names.length) {
    throw new InputError(
      `${table.source}: there is no column "time". The columns are: ${table.columns.join(", ")}.`,
    );
  }
  return rowDishes(table, layout);
}
