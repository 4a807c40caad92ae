import { InputError } from "../../files/errors.js";
import { headerKey, readTable, type Table, type TableRow } from "../../files/table.js";
import { listed } from "../../report/format.js";
import { designOf } from "../../stats/design.js";
import type { Levels } from "../../stats/dish.js";
import type { Layout } from "../count-table/layout.js";
import { isNamed } from "../count-table/names.js";
import { groupIntoTreatments, rowWithValue } from "../count-table/treatments.js";
import { analysisOptions } from "../stats-options.js";
import type { Messages } from "./messages.js";
import type { TrialSettings } from "./options.js";
import { PHOTO_COLUMN, rowsByPhoto } from "./photo-names.js";
import type { Sowing } from "./schedule.js";
import { nameKey, shotOf, type Series } from "./series.js";
import { timeColumn } from "./time-sources.js";

/** What is known of a dish or plot besides its photos. */
export interface DishDesign {
  name: string;
  levels: Levels;
  block?: string;
  seeds?: number;
  sown?: Sowing;
}

interface Entry extends DishDesign {
  rows: TableRow[];
}

const AREA =
  /^(photo|image|frame|ground|quadrat)?area(of|per)?(a?photo|image)?(in)?([cmd]?m2|sqm|ft2|sqft)?$|^m2$/;
const SQUARE_METRES: [RegExp, number][] = [
  [/cm/i, 1e-4],
  [/mm/i, 1e-6],
  [/dm/i, 1e-2],
  [/ft/i, 0.09290304],
];
const BARE_NUMBER = /^(?:dish|petri|plate|tray|pot|plot|well) (?=\d+$)/;

function isDishColumn(name: string): boolean {
  return isNamed(name, "dish", "container") || /^(folder|series|video|name)$/.test(headerKey(name));
}

/** Gives each dish its treatment, and perhaps its seeds, time of sowing, photos and their area. */
export class DesignSheet {
  private readonly entries: Map<string, Entry>;
  private readonly unused: Set<Entry>;
  private readonly photo: number | undefined;
  private readonly dish: number;
  private readonly area: number | undefined;
  private photoRows = new Map<string, TableRow>();

  private constructor(
    readonly table: Table,
    settings: TrialSettings,
    messages: Messages,
  ) {
    const all = [...table.columns.keys()];
    const named = (test: (name: string) => boolean): number[] =>
      all.filter((at) => test(table.columns[at]!));
    const holdsNumbers = (at: number): boolean =>
      table.rows.some((row) => table.numberIfAny(row, at) !== undefined);
    this.photo = table.find(...PHOTO_COLUMN);
    this.dish =
      named((name) => isNamed(name, "dish"))[0] ??
      table.find("plot") ??
      named(isDishColumn)[0] ??
      this.photo!;
    this.area = named((name) => AREA.test(headerKey(name))).find(holdsNumbers);
    const seeds = named(
      (name) => isNamed(name, "seeds") || /^(n|total)$/.test(headerKey(name)),
    ).find(holdsNumbers);
    const sown = named((name) => isNamed(name, "sowing")).find((at) => at !== seeds);
    const time = this.givesTimes ? timeColumn(table) : undefined;

    const dishes = this.rowsByDish();
    const taken = [this.photo, this.dish, this.area, seeds, sown, time];
    const descriptions = all.filter((at) => !taken.includes(at));
    const layout: Layout = { shape: "final", counts: [], lengths: [], descriptions };
    const grouping = groupIntoTreatments(table, layout, dishes, settings);
    [...table.notes, ...grouping.notes].forEach((text) => messages.note(text));
    grouping.warnings.forEach((text) => messages.warn(text));
    messages.note(
      (grouping.by.length > 0
        ? `Treatments are by ${listed(grouping.by)}`
        : "The sheet names no treatments, so each dish is its own") +
        (grouping.block ? `, in blocks by ${grouping.block}.` : "."),
    );
    this.entries = new Map(
      dishes.map((dish, at) => {
        const cell = <T>(
          column: number | undefined,
          read: (row: TableRow, column: number) => T,
        ): T | undefined =>
          column === undefined || dish.rows.every((row) => table.isBlank(row, column))
            ? undefined
            : read(rowWithValue(table, dish, column), column);
        const entry: Entry = {
          ...dish,
          ...grouping.dishes[at]!,
          ...(grouping.by.length === 0 && { levels: { dish: dish.name } }),
          seeds: cell(seeds, (row, column) => this.seedsIn(row, column)),
          sown: cell(sown, (row, column) => table.dateTime(row, column)),
        };
        return [nameKey(dish.name), entry];
      }),
    );
    this.unused = new Set(this.entries.values());
    // Refuses a control or a role that the sheet does not have, before any photo is looked at.
    designOf([...this.unused], analysisOptions(settings, [...this.unused]));
  }

  static async read(
    path: string,
    settings: TrialSettings,
    messages: Messages,
  ): Promise<DesignSheet> {
    const table = await readTable(path, {
      isHeader: (keys) => keys.some((key) => isDishColumn(key) || PHOTO_COLUMN.includes(key)),
      expected: 'a column "dish" or "plot", with the name of each folder of photos',
    });
    if (table.rows.length === 0)
      throw new InputError(`${path}: it lists no dishes. Add a row for each.`);
    return new DesignSheet(table, settings, messages);
  }

  get isSurvey(): boolean {
    return this.area !== undefined;
  }

  get givesSowing(): boolean {
    return this.entries.values().some(({ sown }) => sown !== undefined);
  }

  /** A time that is the same in all of a dish's rows is a treatment, such as hours of priming. */
  get givesTimes(): boolean {
    const time = timeColumn(this.table);
    if (this.photo === undefined || time === undefined) return false;
    const differs = (rows: TableRow[]): boolean =>
      rows.some(({ cells }) => cells[time] !== rows[0]!.cells[time]);
    return this.rowsByDish().some(({ rows }) => differs(rows));
  }

  /** The series as the sheet lists them, where it has a row per photo. */
  listedSeries(paths: readonly string[], messages: Messages): Series[] | undefined {
    if (this.photo === undefined) return undefined;
    this.photoRows = rowsByPhoto(this.table, this.photo, paths);
    const unlisted = paths.filter((path) => !this.photoRows.has(path));
    if (unlisted.length === paths.length) {
      throw new InputError(
        `${this.table.source}: the column "${this.table.columns[this.photo]}" names none of the photos, such as ${paths[0]}.`,
      );
    }
    if (unlisted.length > 0)
      messages.warn(`Left out, as the design sheet does not list them: ${listed(unlisted, 3)}.`);
    const byDish = Map.groupBy(this.photoRows, ([, row]) =>
      nameKey(this.table.text(row, this.dish)),
    );
    return [...byDish].map(([key, photos]) => ({
      name: this.entries.get(key)!.name,
      aliases: [],
      shots: photos.map(([path]) => shotOf(path)),
    }));
  }

  /** The row of a dish, by any of its names. A sheet may say 7 for the folder `dish07`. */
  find({ name, aliases }: Omit<Series, "shots">): Entry | undefined {
    const keys = [name, ...aliases].map(nameKey);
    const loose = keys.flatMap((key) => [key.replace(BARE_NUMBER, ""), `dish ${key}`]);
    return [...keys, ...loose].map((key) => this.entries.get(key)).find(Boolean);
  }

  /** Like `find`, but each row serves one dish, and a dish without a row is an error. */
  claim(dish: Omit<Series, "shots">): DishDesign {
    const entry = this.find(dish);
    if (!entry || !this.unused.delete(entry)) throw this.noRowFor(dish.name);
    const { name, levels, block, seeds, sown } = entry;
    return { name, levels, block, seeds, sown };
  }

  noRowFor(name: string): InputError {
    const rows = listed(
      [...this.entries.values()].map((entry) => entry.name),
      4,
    );
    return new InputError(
      `${this.table.source}: "${name}" has photos but no row of its own. The rows are ${rows}. Add one, or correct its name.`,
    );
  }

  /** The dishes of the sheet that no photos were found for. */
  unclaimed(): string[] {
    return [...this.unused].map(({ name }) => name);
  }

  /** The ground that a photo of a plot covers, in square metres. */
  areaOf(plot: string, path: string): number {
    const { table } = this;
    const column = this.area!;
    const own = this.photoRows.get(path);
    const row =
      own && !table.isBlank(own, column)
        ? own
        : rowWithValue(table, this.entries.get(nameKey(plot))!, column);
    const area = table.number(row, column) ?? 0;
    if (area <= 0) throw table.fault(row, "give the ground area of one photo, above 0.", column);
    return area * (SQUARE_METRES.find(([unit]) => unit.test(table.columns[column]!))?.[1] ?? 1);
  }

  private rowsByDish(): { name: string; rows: TableRow[] }[] {
    const { table, dish } = this;
    const unnamed = table.rows.find((row) => table.text(row, dish) === "");
    if (unnamed) throw table.fault(unnamed, "the name is missing. Give one.", dish);
    const groups = Map.groupBy(table.rows, (row) => nameKey(table.text(row, dish)));
    return [...groups.values()].map((rows) => {
      const name = table.text(rows[0]!, dish);
      if (rows[1] && this.photo === undefined) {
        throw table.fault(
          rows[1],
          `"${name}" is also on line ${rows[0]!.line}. Give each dish one row and a name of its own, such as control/1 for a folder inside another.`,
          dish,
        );
      }
      return { name, rows };
    });
  }

  private seedsIn(row: TableRow, column: number): number {
    const seeds = this.table.count(row, column) ?? 0;
    if (seeds >= 1 && seeds <= 1e6) return seeds;
    throw this.table.fault(row, `${seeds} cannot be the number of seeds sown.`, column);
  }
}
