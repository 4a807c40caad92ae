import { InputError } from "../../files/errors.js";
import { listed } from "../../report/format.js";
import { DesignSheet } from "../trial/design-sheet.js";
import { Messages } from "../trial/messages.js";
import { settleTrialOptions } from "../trial/options.js";
import { unitsOf } from "../trial/plan.js";
import type { Series } from "../trial/series.js";
import type { Project } from "./project.js";
import { readSettings } from "./settings.js";
import { readDrawnRegions, readFoundRegions, usedDesign } from "./sheets.js";

/** What `trial` makes of the design sheet. */
export interface DesignVerdict {
  notes: string[];
  /** Why it cannot be used. */
  fault?: string;
  /** The dishes that have photos and no row. */
  missing: string[];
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
