import {
  type DateOrder,
  type DateTime,
  mayBeSerialDate,
  parseDateTime,
  provenDateOrder,
} from "./dates.js";
import { type DurationUnit, HOURS_PER, parseDuration, unitInName } from "./durations.js";
import { InputError, messageOf } from "./errors.js";
import type { Cell, TableRow } from "./grid.js";
import { type DecimalMark, parseNumber, provenDecimalMark } from "./numbers.js";

const NO_VALUE = /^(|na|n\/a|#n\/a|n\.a\.|nd|n\.d\.|nan|null|[-–—.])$/i;

/** What a spreadsheet in any language shows for a formula that failed, such as `#DIV/0!`. */
export function isFormulaError(text: string): boolean {
  return /^#(\p{L}+(\/0)?[!?]|N\/A)$/u.test(text);
}

/** What a column is matched by: `Total Seeds (n)` and `total_seeds` both give `totalseeds`. */
export function headerKey(name: string): string {
  const plain = name.normalize("NFKD").toLowerCase();
  const bare = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "").normalize("NFC");
  return bare(plain.replace(/\([^()]*\)|\[[^[\]]*\]/g, "")) || bare(plain);
}

/** The one convention that the cells prove, if they prove exactly one. */
function soleProof<T>(
  cells: readonly Cell[],
  prove: (text: string) => T | undefined,
): T | undefined {
  const texts = new Set(cells.filter((cell) => typeof cell === "string"));
  const proofs = new Set(texts.values().map(prove));
  proofs.delete(undefined);
  return proofs.size === 1 ? [...proofs][0] : undefined;
}

/**
 * A user's table. Columns are addressed by position, from `find` or `require`. The readers of
 * numbers and times give `undefined` for a blank or NA, and throw an InputError naming the line
 * and column for anything that they cannot read with certainty.
 */
export class Table {
  private readonly decimalMarks = new Map<number, DecimalMark | undefined>();
  private readonly dateOrders = new Map<number, DateOrder | undefined>();

  constructor(
    /** The file, with the sheet where a workbook has several. */
    readonly source: string,
    /** As the user spelled them. */
    readonly columns: readonly string[],
    readonly rows: readonly TableRow[],
    /** What was left out, in sentences for the user. */
    readonly notes: readonly string[],
    /** The text above the header. */
    readonly titles: readonly string[],
    private readonly usualDecimalMark?: DecimalMark,
  ) {}

  /** The column that has the earliest of these names, in any letter case and spacing. */
  find(...names: readonly string[]): number | undefined {
    const keys = this.columns.map(headerKey);
    for (const name of names) {
      const matches = [...keys.keys()].filter((column) => keys[column] === headerKey(name));
      const exact = matches.filter((column) => this.columns[column] === name);
      if (exact.length === 1) return exact[0];
      if (matches.length > 1) {
        const spellings = matches.map((column) => `"${this.columns[column]}"`).join(" and ");
        throw new InputError(
          `${this.source}: the columns ${spellings} both stand for "${name}". Rename or remove one.`,
        );
      }
      if (matches.length === 1) return matches[0];
    }
    return undefined;
  }

  require(...names: readonly string[]): number {
    const column = this.find(...names);
    if (column !== undefined) return column;
    throw new InputError(
      `${this.source}: there is no column "${names[0]}". The columns are: ${this.columns.join(", ")}.`,
    );
  }

  /** An error that points at a row, or at one of its cells. */
  fault(row: TableRow, message: string, column?: number): InputError {
    const cell = column === undefined ? "" : `column "${this.columns[column]}": `;
    return new InputError(`${this.source}:${row.line}: ${cell}${message}`);
  }

  text(row: TableRow, column: number): string {
    return String(row.cells[column] ?? "");
  }

  isBlank(row: TableRow, column: number): boolean {
    return NO_VALUE.test(this.text(row, column));
  }

  /** Like `number`, but other text gives `undefined`. `text` may be the numeric part of the cell. */
  numberIfAny(row: TableRow, column: number, text?: string): number | undefined {
    const cell = text ?? row.cells[column] ?? "";
    if (typeof cell === "number") return cell;
    return parseNumber(cell, () => {
      const mark =
        this.convention(column, provenDecimalMark, this.decimalMarks) ??
        (cell.includes(".") && this.usualDecimalMark);
      if (mark) return mark;
      const [whole, decimal] = [cell.replace(/[.,]/, ""), `${cell.replace(",", ".")}0`];
      throw this.fault(row, `"${cell}" is ambiguous. Write it as ${whole} or ${decimal}.`, column);
    });
  }

  number(row: TableRow, column: number): number | undefined {
    const value = this.numberIfAny(row, column) ?? this.numberBeforeUnit(row, column);
    if (value !== undefined || this.isBlank(row, column)) return value;
    throw this.fault(row, `"${this.text(row, column)}" is not a number.`, column);
  }

  /** A whole number from 0 up. */
  count(row: TableRow, column: number): number | undefined {
    const value = this.number(row, column);
    if (value === undefined || (Number.isSafeInteger(value) && value >= 0)) return value;
    throw this.fault(row, `${value} is not a count. Give a whole number, 0 or more.`, column);
  }

  /** A duration. A bare number is in the unit that the column's name states, else in `bareUnit`. */
  hours(row: TableRow, column: number, bareUnit?: DurationUnit): number | undefined {
    if (this.isBlank(row, column)) return undefined;
    const amount = this.numberIfAny(row, column);
    const unit = unitInName(this.columns[column]!) ?? bareUnit;
    if (amount && mayBeSerialDate(amount) && unit !== "minute" && unit !== "second") {
      const advice = "Give the time since sowing, or format the cells as dates.";
      throw this.fault(row, `${amount} looks like a spreadsheet's date. ${advice}`, column);
    }
    if (amount !== undefined && unit) return amount * HOURS_PER[unit];
    const hours = parseDuration(this.text(row, column));
    if (hours !== undefined) return hours;
    throw this.fault(
      row,
      `"${this.text(row, column)}" ${amount === undefined ? "is not a duration" : "has no unit"}. Write it like 36h, 1.5d or 90min.`,
      column,
    );
  }

  /** Like `dateTime`, but other text gives `undefined`. An ambiguous date still throws. */
  dateTimeIfAny(row: TableRow, column: number): DateTime | undefined {
    try {
      const order = this.convention(column, provenDateOrder, this.dateOrders);
      return parseDateTime(this.text(row, column), order);
    } catch (error) {
      throw this.fault(row, messageOf(error), column);
    }
  }

  /** 01/02/2024 is read only where another date of the table shows which part is the day. */
  dateTime(row: TableRow, column: number): DateTime | undefined {
    const value = this.dateTimeIfAny(row, column);
    if (value || this.isBlank(row, column)) return value;
    throw this.fault(
      row,
      `"${this.text(row, column)}" is not a date. Write it like 2024-03-25 14:30.`,
      column,
    );
  }

  /** `10.5 mm` under `Root length (mm)`. */
  private numberBeforeUnit(row: TableRow, column: number): number | undefined {
    const unit = /[([](.+)[)\]]$/.exec(this.columns[column] ?? "")?.[1];
    const text = this.text(row, column);
    if (!unit || !text.endsWith(unit)) return undefined;
    return this.numberIfAny(row, column, text.slice(0, -unit.length).trim());
  }

  /** The way of writing that the column proves, or failing that the whole table. */
  private convention<T>(
    column: number,
    prove: (text: string) => T | undefined,
    known: Map<number, T | undefined>,
  ): T | undefined {
    return known.getOrInsertComputed(column, () => {
      const own = this.rows.map(({ cells }) => cells[column] ?? "");
      return (
        soleProof(own, prove) ??
        soleProof(
          this.rows.flatMap(({ cells }) => cells),
          prove,
        )
      );
    });
  }
}
