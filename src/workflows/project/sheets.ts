// The design sheet and the dishes' regions, as the CSV files that `trial` reads.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { writeCsv } from "../../files/csv.js";
import { InputError } from "../../files/errors.js";
import { readTable } from "../../files/table.js";
import { rounded } from "../../lists/numbers.js";
import { readRegions } from "../trial/dishes.js";
import type { ProjectFolder } from "./folder.js";
import { boxShape } from "./labels.js";
import { requireRevision, type Revised, revisionOf } from "./revisions.js";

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
