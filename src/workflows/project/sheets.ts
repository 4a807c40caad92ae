// The design sheet and the dishes' regions, as the CSV files that `trial` reads.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { writeCsv } from "../../files/csv.js";
import { InputError } from "../../files/errors.js";
import { readTable } from "../../files/table.js";
import { rounded } from "../../lists/numbers.js";
import { listed } from "../../report/format.js";
import { DesignSheet } from "../trial/design-sheet.js";
import { readRegions } from "../trial/dishes.js";
import { Messages } from "../trial/messages.js";
import { settleTrialOptions } from "../trial/options.js";
import { unitsOf } from "../trial/plan.js";
import type { Series } from "../trial/series.js";
import type { ProjectFolder } from "./folder.js";
import { boxShape } from "./labels.js";
import type { Project } from "./project.js";
import { requireRevision, type Revised, revisionOf } from "./revisions.js";
import { readSettings } from "./settings.js";

const cell = z.string().max(1000);
export const sheetSchema = z.object({
  columns: z.array(cell).min(1).max(100),
  rows: z.array(z.array(cell)).max(20_000),
});
export type Sheet = z.output<typeof sheetSchema>;

export const regionsSchema = z
  .array(z.object({ ...boxShape, series: cell.optional(), name: cell }))
  .max(20_000);
export type Region = z.output<typeof regionsSchema>[number];

/** What `trial` makes of the design sheet. */
export interface DesignVerdict {
  notes: string[];
  /** Why it cannot be used. */
  fault?: string;
  /** The dishes that have photos and no row. */
  missing: string[];
}

const DESIGN = "design.csv";
const REGIONS = "regions.csv";

/** The project's own sheet, or until there is one, a sheet that came with the photos. */
export function designPath(folder: ProjectFolder): string {
  const given = [DESIGN, "design.xlsx"].map((name) => join(folder.root, name));
  const own = folder.own(DESIGN);
  return [own, ...given].find((path) => existsSync(path) && folder.holds(path)) ?? own;
}

export function regionsPath(folder: ProjectFolder): string {
  return folder.own(REGIONS);
}

export async function readSheet(path: string): Promise<Sheet> {
  const table = await readTable(path, { isHeader: () => true, expected: "a row of column names" });
  const rows = table.rows.map((row) => table.columns.map((_, column) => table.text(row, column)));
  return { columns: [...table.columns], rows };
}

export async function readDesign(folder: ProjectFolder): Promise<Revised<Sheet>> {
  const path = designPath(folder);
  const revision = await revisionOf(path);
  const blank = { columns: ["dish", "treatment", "seeds"], rows: [] };
  return { value: existsSync(path) ? await readSheet(path) : blank, revision };
}

export async function saveDesign(
  folder: ProjectFolder,
  { value: { columns, rows }, revision }: Revised<Sheet>,
): Promise<string> {
  requireRevision(revision, await revisionOf(designPath(folder)), "The design sheet");
  await folder.prepare();
  const names = columns.map((name, at) => name.trim() || `column ${at + 1}`);
  const filled = rows.filter((row) => row.some((text) => text.trim()));
  await writeCsv(
    folder.own(DESIGN),
    names,
    filled.map((row) => names.map((_, at) => row[at] ?? "")),
  );
  return revisionOf(folder.own(DESIGN));
}

/** The sheet to give to `trial`. One without rows is none. */
export async function usedDesign(folder: ProjectFolder): Promise<string | undefined> {
  return (await readDesign(folder)).value.rows.length > 0 ? designPath(folder) : undefined;
}

async function regionsIn(path: string): Promise<Region[]> {
  const given = existsSync(path) ? await readRegions(path) : [];
  return given.map(({ region, ...names }) => ({ ...names, ...region }));
}

export async function readDrawnRegions(folder: ProjectFolder): Promise<Revised<Region[]>> {
  const revision = await revisionOf(regionsPath(folder));
  return { value: await regionsIn(regionsPath(folder)), revision };
}

/** Those that the last scoring used. */
export function readFoundRegions(folder: ProjectFolder): Promise<Region[]> {
  return regionsIn(folder.own("results", REGIONS));
}

export async function saveRegions(
  folder: ProjectFolder,
  { value, revision }: Revised<Region[]>,
): Promise<string> {
  const path = regionsPath(folder);
  requireRevision(revision, await revisionOf(path), "The dishes' regions");
  if (value.some(({ name, x1, y1, x2, y2 }) => !name.trim() || Math.min(x2 - x1, y2 - y1) < 3))
    throw new InputError("Each region needs a name and some width and height.");
  await folder.prepare();
  const rows = value.map(({ series, name, x1, y1, x2, y2 }) => [
    ...[series, name],
    ...[x1, y1, x2, y2].map((corner) => rounded(corner, 0)),
  ]);
  if (rows.length > 0) await writeCsv(path, ["series", "dish", "x1", "y1", "x2", "y2"], rows);
  else await rm(path, { force: true });
  return revisionOf(path);
}

/** Reads the design sheet as `trial` will, and holds it against the project's dishes. */
export async function judgeDesign({ folder, series }: Project): Promise<DesignVerdict> {
  const { oneLook, control } = (await readSettings(folder)).value;
  const drawn = (await readDrawnRegions(folder)).value;
  const regions = drawn.length > 0 ? drawn : await readFoundRegions(folder);
  const path = await usedDesign(folder);
  const messages = new Messages();
  let design: DesignSheet | undefined;
  try {
    const settings = settleTrialOptions({ photos: ".", model: "-", out: ".", control });
    design = path === undefined ? undefined : await DesignSheet.read(path, settings, messages);
  } catch (error) {
    if (error instanceof InputError) return { notes: [], fault: error.message, missing: [] };
    throw error;
  }
  const paths = series.flatMap(({ shots }) => shots.map((shot) => shot.path));
  const units =
    design?.listedSeries(paths, messages) ??
    (oneLook || design ? unitsOf(series, { design }) : series);
  const dishes = units.flatMap((unit): Omit<Series, "shots">[] => {
    const own = regions.filter((region) => region.series === unit.name);
    return own.length > 0 ? own.map(({ name }) => ({ name, aliases: [] })) : [unit];
  });
  const missing = dishes.filter((dish) => !design?.find(dish)).map(({ name }) => name);
  const fault =
    design && missing.length > 0 ? `There is no row for ${listed(missing, 5)}.` : undefined;
  return { notes: [...messages.notes, ...messages.warnings], fault, missing };
}
