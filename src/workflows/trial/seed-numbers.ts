import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { distance, type Point } from "../../boxes/box.js";
import { writeAtomic } from "../../files/atomic.js";
import { PointGrid } from "../../tracking/grid.js";
import { CACHE_FOLDER } from "../photo-cache.js";

/** By dish: x and y of seed 1, of seed 2 and so on. */
const ledgerSchema = z.array(z.tuple([z.string(), z.array(z.number())]));

/**
 * Numbers a dish's seeds from the top down. A seed keeps its number in later runs, whichever
 * others come or go, so that corrections and lab notes still point at it.
 */
export class SeedNumbers {
  private constructor(
    private readonly path: string,
    private readonly ledger: Map<string, number[]>,
  ) {}

  static async open(out: string): Promise<SeedNumbers> {
    const path = join(out, CACHE_FOLDER, "seed-numbers.json");
    const entries = await readFile(path, "utf8")
      .then((text) => ledgerSchema.parse(JSON.parse(text)))
      .catch(() => []);
    return new SeedNumbers(path, new Map(entries));
  }

  /** The number of each seed. One within `reach` pixels of an earlier one is that seed. */
  assign(dish: string, seeds: readonly Point[], reach: number): number[] {
    const places = this.ledger.get(dish) ?? [];
    const known = Array.from({ length: places.length / 2 }, (_, at) => ({
      x: places[2 * at]!,
      y: places[2 * at + 1]!,
    }));
    const grid = new PointGrid(known);
    const pairs = seeds.flatMap((seed, index) =>
      grid
        .near(seed, reach)
        .map((earlier) => ({ index, number: earlier + 1, apart: distance(seed, known[earlier]!) })),
    );
    const numbers = new Array<number>(seeds.length).fill(0);
    const taken = new Set<number>();
    for (const { index, number } of pairs.sort((a, b) => a.apart - b.apart)) {
      if (numbers[index] || taken.has(number)) continue;
      numbers[index] = number;
      taken.add(number);
    }
    const fresh = [...seeds.keys()].filter((index) => !numbers[index]);
    for (const index of fresh.sort((a, b) => seeds[a]!.y - seeds[b]!.y)) {
      numbers[index] = places.push(Math.round(seeds[index]!.x), Math.round(seeds[index]!.y)) / 2;
    }
    this.ledger.set(dish, places);
    return numbers;
  }

  save(): Promise<void> {
    return writeAtomic(this.path, JSON.stringify([...this.ledger]));
  }
}
