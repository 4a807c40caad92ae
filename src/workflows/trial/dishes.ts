import { basename } from "node:path";
import { center, type Box } from "../../boxes/box.js";
import { countedDetections } from "../../evaluation/counted.js";
import { InputError } from "../../files/errors.js";
import { readTable } from "../../files/table.js";
import { decodePhoto } from "../../photos/decode.js";
import { listed } from "../../report/format.js";
import { murkyPhotos } from "../../tracking/gaps.js";
import { findRegions } from "../../tracking/regions.js";
import { findRims, RIM_SEARCH_SIDE } from "../../tracking/rims.js";
import type { TrialContext } from "./context.js";
import type { DishDesign } from "./design-sheet.js";
import type { SeenPhoto } from "./detections.js";
import { nameKey, type Series } from "./series.js";

type Named = Omit<Series, "shots">;
type Photo = SeenPhoto & { path: string };

export interface PlacedDish extends DishDesign {
  /** Absent where the dish has the photo to itself. */
  region?: Box;
}

/** The dishes that share a series' photos, for the user to confirm. */
export interface SharedPhoto {
  series: string;
  path: string;
  dishes: { name: string; region: Box }[];
}

export interface GivenRegion {
  series?: string;
  name: string;
  region: Box;
}

export async function readRegions(path: string): Promise<GivenRegion[]> {
  const table = await readTable(path, {
    isHeader: (keys) => keys.includes("dish") && (keys.includes("x1") || keys.includes("x")),
    expected: "the columns dish, x1, y1, x2, y2, or dish, x, y, width, height",
  });
  const hasCorners = table.find("x2") !== undefined;
  const series = table.find("series");
  if (table.rows.length === 0)
    throw new InputError(`${path}: it lists no regions. Add a row for each dish.`);
  return table.rows.map((row) => {
    const [x1, y1, right, bottom] = (
      hasCorners ? ["x1", "y1", "x2", "y2"] : ["x", "y", "width", "height"]
    ).map((name) => table.number(row, table.require(name)) ?? NaN) as [
      number,
      number,
      number,
      number,
    ];
    const region = {
      x1,
      y1,
      x2: hasCorners ? right : x1 + right,
      y2: hasCorners ? bottom : y1 + bottom,
    };
    if (!(region.x2 > Math.max(0, x1) + 1 && region.y2 > Math.max(0, y1) + 1)) {
      throw table.fault(
        row,
        "this region is empty or lacks a number. Give it in pixels, from the photo's top left corner.",
      );
    }
    const name = table.text(row, table.require("dish"));
    if (name === "") throw table.fault(row, "the dish has no name. Give one.");
    return {
      name,
      region,
      series: series === undefined ? undefined : table.text(row, series) || undefined,
    };
  });
}

export function unknownSown(dish: string): InputError {
  return new InputError(
    `${dish}: its seeds are unseen until they emerge, so the photos cannot tell how many were sown. Add a column "seeds" to the design sheet, or give --seeds.`,
  );
}

/** Says which dishes each series shows, where they lie and what the design sheet knows of them. */
export class DishFinder {
  readonly shared: SharedPhoto[] = [];
  private readonly names = new Set<string>();

  constructor(
    private readonly context: TrialContext,
    private readonly isOnlySeries: boolean,
    private readonly needsSown = false,
  ) {}

  /** Refuses a series that the sheets do not know, before any photo is looked at. */
  check(series: Named): void {
    const { design, settings } = this.context;
    const dishes =
      this.givenRegions(series) ?? this.numbered(series, this.expectedCount(series) ?? 1);
    const unknown = dishes.find((dish) => design && !design.find(dish));
    if (unknown) throw design!.noRowFor(unknown.name);
    const uncounted = dishes.find((dish) => !(design?.find(dish)?.seeds ?? settings.seeds));
    if (uncounted && this.needsSown) throw unknownSown(uncounted.name);
  }

  /** `photos` are the series' readable ones in order. `mayShare` allows a search for several dishes. */
  async dishesOf(
    series: Named,
    photos: readonly Photo[],
    mayShare: boolean,
  ): Promise<PlacedDish[]> {
    const murky = murkyPhotos(photos.map(({ clarity }) => clarity));
    const clear = photos.filter((_, at) => !murky[at]);
    let found: (Named & { region?: Box })[] | undefined = this.givenRegions(series);
    if (!found) {
      const count = this.expectedCount(series);
      const regions =
        clear.length > 0 && (count ?? (mayShare ? 2 : 1)) > 1
          ? await this.search(clear, count)
          : [];
      if (regions.length < (count ?? 0) && count !== 1) {
        throw new InputError(
          `${series.name}: ${count} dishes could not be told apart in its photos. Say where they lie with --regions.`,
        );
      }
      found = this.numbered(series, regions.length || 1).map((dish, at) => ({
        ...dish,
        region: regions[at],
      }));
    }
    const dishes = found.map(({ region, ...named }) => ({ ...this.describe(named), region }));
    const placed = dishes.flatMap(({ name, region }) => (region ? [{ name, region }] : []));
    const [shown] = clear;
    const outside = placed.filter(
      ({ region }) => shown && (region.x1 >= shown.width - 1 || region.y1 >= shown.height - 1),
    );
    if (outside.length > 0) {
      throw new InputError(
        `${this.context.settings.regions}: the region of ${listed(
          outside.map(({ name }) => name),
          3,
        )} lies outside ${basename(shown!.path)}, which is ${shown!.width} by ${shown!.height} pixels.`,
      );
    }
    if (shown && placed.length > 0)
      this.shared.push({ series: series.name, path: shown.path, dishes: placed });
    return dishes;
  }

  private describe(dish: Named): DishDesign {
    const known: DishDesign = this.context.design?.claim(dish) ?? {
      name: dish.name,
      levels: { dish: dish.name },
    };
    if (this.names.has(known.name))
      throw new InputError(`Two dishes are called "${known.name}". Rename one.`);
    this.names.add(known.name);
    return {
      ...known,
      seeds: known.seeds ?? this.context.settings.seeds,
      sown: known.sown ?? this.context.settings.sown,
    };
  }

  private within(series: Named, dish: string): Named {
    const aliases = series.aliases.map((alias) => `${alias}-${dish}`);
    return {
      name: `${series.name}-${dish}`,
      aliases: this.isOnlySeries ? [...aliases, dish] : aliases,
    };
  }

  private numbered(series: Named, count: number): Named[] {
    return count === 1
      ? [series]
      : Array.from({ length: count }, (_, at) => this.within(series, `${at + 1}`));
  }

  /** From the option, or from the sheet's rows `tray-1`, `tray-2` and so on. */
  private expectedCount(series: Named): number | undefined {
    const { design, settings } = this.context;
    if (settings.dishes !== undefined || !design) return settings.dishes;
    if (design.find(series)) return 1;
    let count = 0;
    while (design.find(this.within(series, `${count + 1}`))) count++;
    return Math.max(1, count);
  }

  private givenRegions(series: Named): (Named & { region: Box })[] | undefined {
    const keys = [series.name, ...series.aliases].map(nameKey);
    const own = this.context.regions?.flatMap(({ series: owner, name, region }) => {
      if (owner !== undefined && !keys.includes(nameKey(owner))) return [];
      const isWholeName = owner !== undefined || this.isOnlySeries;
      const inSeries = this.within(series, name);
      return [{ ...(isWholeName ? { name, aliases: [inSeries.name] } : inSeries), region }];
    });
    return own?.length ? own : undefined;
  }

  private async search(clear: readonly Photo[], count: number | undefined): Promise<Box[]> {
    // The first photo fixes the regions, so that they stay as they are while the folder grows.
    const { path, width, height } = clear[0]!;
    const scale = Math.min(1, RIM_SEARCH_SIDE / Math.max(width, height));
    const small = { width: Math.ceil(width * scale), height: Math.ceil(height * scale) };
    const rims =
      this.context.rims.get(path) ??
      this.context.rims.set(path, findRims(await decodePhoto(path, small), scale));
    const [early, late] = [clear[0]!, clear.at(-1)!].map(({ detections }) =>
      countedDetections([...detections], this.context.model.card),
    );
    // In soil, only the late photos show where the seeds are.
    return findRegions(
      (late!.length > 2 * early!.length ? late! : early!).map(center),
      rims,
      count,
    );
  }
}
