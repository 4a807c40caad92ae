import { isFormulaError } from "../../files/table-cells.js";
import type { Table, TableRow } from "../../files/table.js";
import { groupsOf } from "../../lists/group.js";
import type { Levels } from "../../stats/dish.js";
import { type DishRows, folded } from "./identity.js";
import type { Layout } from "./layout.js";
import { type ColumnKind, isNamed } from "./names.js";

export interface Grouping {
  by: string[];
  block?: string;
  /** In the order of the dishes. */
  dishes: { levels: Levels; block?: string }[];
  /** Columns that were passed over, for the user. */
  notes: string[];
  warnings: string[];
}

/** A column in which nearly every dish has a value of its own names or measures them. */
const UNIQUE_SHARE = 0.75;
/** "0,5" and "2,5 mM", but neither "1,000 ppm" nor the herbicide "2,4-D". */
const COMMA_DOSE = /^(-?0(?=,\d+( |%|$))|-?\d+(?=,\d\d?( |%|$))),/;
const NOT_TREATMENTS: ColumnKind[] = [
  "replicate",
  "block",
  "identifier",
  "container",
  "seedsPerhaps",
  "remark",
  "outcome",
  "date",
  "sowing",
];

/** A dish's rows that fill the column, in groups of one value each, the commonest first. */
function valuesIn(table: Table, { rows }: DishRows, column: number): TableRow[][] {
  const filled = rows.filter((row) => table.text(row, column) !== "");
  const spellings = groupsOf(filled, (row) => table.text(row, column)).sort(
    (a, b) => b.length - a.length,
  );
  const meaning = ([row]: TableRow[]): string =>
    String(table.numberIfAny(row!, column) ?? folded(table.text(row!, column)));
  return groupsOf(spellings, meaning).map((same) => same.flat());
}

/** The row that gives a dish's one value of a column. */
export function rowWithValue(table: Table, dish: DishRows, column: number): TableRow {
  const [usual, other] = valuesIn(table, dish, column).map(([row]) => row);
  if (!usual) throw table.fault(dish.rows[0]!, `dish ${dish.name} has no value. Give one.`, column);
  if (!other) return usual;
  throw table.fault(
    other,
    `dish ${dish.name} has "${table.text(other, column)}" here but "${table.text(usual, column)}" in line ${usual.line}. A dish has one value.`,
    column,
  );
}

/** A column counts as constant where it is so in half the dishes: the others are slips to report. */
function usualFactors(table: Table, layout: Layout, dishes: DishRows[], notes: string[]): number[] {
  const candidates = layout.descriptions.flatMap((column) => {
    const name = table.columns[column]!;
    if (isNamed(name, ...NOT_TREATMENTS) || /^germ.*%|%.*germ/i.test(name)) return [];
    const values = dishes.map((dish) => valuesIn(table, dish, column));
    const constant = values.filter(({ length }) => length === 1);
    const isNamedSo = isNamed(name, "treatment") && values.some(({ length }) => length > 0);
    const blank = values.filter(({ length }) => length === 0).length >= dishes.length / 2;
    if (!isNamedSo && (blank || constant.length < dishes.length / 2)) {
      notes.push(
        `"${name}" is no treatment, as it ${blank ? "is mostly blank" : "varies within dishes"}.`,
      );
      return [];
    }
    const levels = new Set(constant.map(([rows]) => table.text(rows![0]!, column))).size;
    return [
      { column, name, levels, isUnique: !isNamedSo && levels > UNIQUE_SHARE * dishes.length },
    ];
  });
  const replicated = candidates.some(({ levels, isUnique }) => levels > 1 && !isUnique);
  return candidates.flatMap(({ column, name, isUnique }) => {
    if (!(replicated && isUnique)) return [column];
    notes.push(`"${name}" is no treatment, as it differs from dish to dish.`);
    return [];
  });
}

/** Whether two spellings that fold to one differ in letter case, and not only in a stop or a dash. */
function isOtherCase(a: string, b: string): boolean {
  const letters = (text: string): string => text.normalize("NFKC").replace(/\P{L}/gu, "");
  return letters(a) !== letters(b);
}

function levelsOf(
  table: Table,
  dishes: DishRows[],
  column: number,
  warnings: string[],
): Levels[string][] {
  const rows = dishes.map((dish) => rowWithValue(table, dish, column));
  const texts = rows.map((row) => table.text(row, column));
  const numbers = rows.map((row) => table.numberIfAny(row, column));
  // Among doses, "n/a" is a value that is missing. Among names it may be one: "Na", or "-" beside "+".
  const areDoses =
    numbers.some((number) => number !== undefined) &&
    rows.every((row, at) => numbers[at] !== undefined || table.isBlank(row, column));
  const unknown = rows.findIndex(
    (row, at) => isFormulaError(texts[at]!) || (areDoses && table.isBlank(row, column)),
  );
  if (unknown >= 0) {
    const message = `dish ${dishes[unknown]!.name} has "${texts[unknown]}" in place of a value. Give one, such as 0 or control.`;
    throw table.fault(rows[unknown]!, message, column);
  }
  // "007" is a code, and keeps its zeros.
  if (numbers.every((number) => number !== undefined) && !texts.some((text) => /^0\d/.test(text))) {
    return numbers;
  }
  // Beside a level such as "control", doses stay text, but with a decimal point.
  const spelledAs = new Map(texts.map((text) => [text, text.replace(COMMA_DOSE, "$1.")]));
  const isReplicated = spelledAs.size < texts.length;
  for (const same of groupsOf(texts, folded)) {
    const [usual, ...others] = groupsOf(same, (text) => text).sort((a, b) => b.length - a.length);
    for (const other of others) {
      // Genotypes AA and Aa are two treatments, and each has replicates of its own.
      const isSlip = !isOtherCase(other[0]!, usual![0]!) || (other.length === 1 && isReplicated);
      if (isSlip) spelledAs.set(other[0]!, spelledAs.get(usual![0]!)!);
      warnings.push(
        `In "${table.columns[column]}", "${other[0]}" was taken ${isSlip ? "to mean" : "as a different level from"} "${usual![0]}".`,
      );
    }
  }
  return texts.map((text) => spelledAs.get(text)!);
}

/** Gives each dish its treatment and block, from the columns asked for or the likely ones. */
export function groupIntoTreatments(
  table: Table,
  layout: Layout,
  dishes: DishRows[],
  asked: { by?: readonly string[]; block?: string },
): Grouping {
  const notes: string[] = [];
  const warnings: string[] = [];
  const named = asked.by?.map((name) => table.require(name));
  const block = asked.block
    ? table.require(asked.block)
    : layout.descriptions.find(
        (at) => isNamed(table.columns[at]!, "block") && !named?.includes(at),
      );
  const by = [...new Set(named ?? usualFactors(table, layout, dishes, notes))].filter(
    (column) => column !== block,
  );
  const levels = by.map((column) => levelsOf(table, dishes, column, warnings));
  const blocks = block === undefined ? undefined : levelsOf(table, dishes, block, warnings);
  return {
    by: by.map((column) => table.columns[column]!),
    block: table.columns[block ?? -1],
    dishes: dishes.map((_, dish) => ({
      levels: Object.fromEntries(
        by.map((column, at) => [table.columns[column]!, levels[at]![dish]!]),
      ),
      ...(blocks && { block: String(blocks[dish]) }),
    })),
    notes,
    warnings,
  };
}
