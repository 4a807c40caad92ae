import { existsSync } from "node:fs";
import { distance, type Point } from "../../boxes/box.js";
import { writeAtomic } from "../../files/atomic.js";
import { formatCsvRows } from "../../files/csv.js";
import { readTable, type Table, type TableRow } from "../../files/table.js";
import type { Outcome } from "../../tracking/dish.js";
import type { TrialSeed } from "./results.js";
import { nameKey } from "./series.js";

const COLUMNS = ["dish", "seed", "x", "y", "status", "after", "by"];
const STATUSES = ["germinated", "ungerminated", "lost", "ignored"] as const;

interface Correction {
  row: TableRow;
  dish: string;
  seed?: number;
  place?: Point;
  /** Index into the stages. */
  stage: number;
  status: (typeof STATUSES)[number];
  after?: number;
  by?: number;
  /** The first that shows it germinated, or else the last in which it was seen. It outranks the times. */
  photo?: string;
}

export interface PhotographedDish {
  name: string;
  /** The times of its usable photos, and their paths. */
  looks: readonly number[];
  photos: readonly string[];
}

function isCalled(path: string, name: string): boolean {
  return `/${path}`.replaceAll("\\", "/").endsWith(`/${name.replaceAll("\\", "/")}`);
}

function readRow(table: Table, row: TableRow, stages: readonly string[]): Correction {
  const read = <T>(name: string, reader: (column: number) => T): T | undefined => {
    const column = table.find(name);
    return column === undefined || table.isBlank(row, column) ? undefined : reader(column);
  };
  const word = (name: string): string | undefined =>
    read(name, (at) => table.text(row, at).toLowerCase());
  const [x, y] = ["x", "y"].map((name) => read(name, (at) => table.number(row, at)));
  const [after, by] = ["after", "by"].map((name) =>
    read(name, (at) => table.hours(row, at, "hour")),
  );
  const seed = read("seed", (at) => table.count(row, at));
  const place = x === undefined || y === undefined ? undefined : { x, y };
  const named = word("status") ?? (by === undefined ? "" : "germinated");
  const status = STATUSES.find((each) => each === named || each === `${named}d`);
  const stage = stages.findIndex(
    (name) => name.toLowerCase() === (word("stage") ?? stages[0]!.toLowerCase()),
  );

  const refuse = (problem: string): never => {
    throw table.fault(row, problem);
  };
  if (seed === undefined && !place) refuse('give the number of the seed, or its "x" and "y".');
  if (stage < 0) refuse(`the stage must be one of: ${stages.join(", ")}.`);
  if (status === "germinated" && by === undefined)
    refuse('give "by", the hour by which it had germinated.');
  if (Math.min(after ?? 0, by ?? 0) < 0) refuse("times count from sowing, and cannot be negative.");
  if (status === "germinated" && by! > 0 && (after ?? -1) >= by!)
    refuse('"after" must be earlier than "by".');
  return {
    row,
    dish: table.text(row, table.require("dish")),
    seed,
    place,
    stage,
    status: status ?? refuse(`the status must be one of: ${STATUSES.join(", ")}.`),
    after,
    by,
    photo: read("photo", (at) => table.text(row, at)),
  };
}

/** `seenAt` is the time of the correction's photo, where it names one. */
function outcomeOf(
  { status, ...typed }: Correction,
  seenAt: number | undefined,
  was: Outcome | undefined,
  looks: readonly number[],
): Outcome {
  const { after, by } =
    seenAt === undefined ? typed : status === "lost" ? { after: seenAt } : { by: seenAt };
  if (status === "germinated") {
    return {
      status,
      after: after ?? looks.findLast((hours) => hours < by!) ?? 0,
      by,
      confidence: 1,
    };
  }
  if (status === "lost") return { status, after: after ?? was?.after ?? 0, confidence: 1 };
  // Nobody denied a germination in photos that were taken later.
  if (was?.by !== undefined && was.by > (seenAt ?? Infinity)) return was;
  // A row copied from seeds.csv may still hold the times of the germination that it denies.
  return { status: "ungerminated", after: looks.at(-1)!, confidence: 1 };
}

/** The user's own verdicts on seeds, from a file that a trial reads and never changes. */
export class Corrections {
  private readonly byDish: Map<string, Correction[]>;
  private readonly unused: Set<Correction>;
  applied = 0;
  /** The rows that were applied, each with its seed, its stage and the time of its photo. */
  readonly targets: {
    row: TableRow;
    dish: string;
    seed: number;
    stage: number;
    seenAt?: number;
  }[] = [];

  private constructor(
    readonly table: Table,
    private readonly stages: readonly string[],
  ) {
    this.unused = new Set(table.rows.map((row) => readRow(table, row, stages)));
    this.byDish = Map.groupBy(this.unused, ({ dish }) => nameKey(dish));
  }

  static async read(path: string, stages: readonly string[]): Promise<Corrections> {
    const table = await readTable(path, {
      isHeader: (keys) => keys.includes("dish") && (keys.includes("status") || keys.includes("by")),
      expected: `the columns ${COLUMNS.join(", ")}`,
    });
    return new Corrections(table, stages);
  }

  /** Leaves a file with only the header for the user to fill in, unless there is one. */
  static async offer(path: string): Promise<void> {
    if (!existsSync(path)) await writeAtomic(path, formatCsvRows([COLUMNS]));
  }

  /** A dish's seeds as corrected. A place within `reach` pixels outranks a seed's number. */
  apply(
    { name: dish, looks, photos }: PhotographedDish,
    seeds: readonly TrialSeed[],
    reach: number,
  ): TrialSeed[] {
    const corrected = new Map(seeds.map((seed) => [seed.seed, seed]));
    let lastNumber = seeds.at(-1)?.seed ?? 0;
    for (const correction of this.byDish.get(nameKey(dish)) ?? []) {
      const { place, status, stage, photo } = correction;
      let seed = correction.seed === undefined ? undefined : corrected.get(correction.seed);
      if (place) {
        const apart = ({ x = Infinity, y = Infinity }: TrialSeed): number =>
          distance({ x, y }, place);
        const near = [...corrected.values()].filter((each) => apart(each) <= reach);
        [seed] = near.sort((a, b) => apart(a) - apart(b));
      }
      if (!seed && (!place || status === "ignored")) continue;
      this.unused.delete(correction);
      this.applied++;
      const number = seed?.seed ?? ++lastNumber;
      const seenAt = looks[photos.findIndex((path) => photo && isCalled(path, photo))];
      this.targets.push({ row: correction.row, dish, seed: number, stage, seenAt });
      if (status === "ignored") {
        corrected.delete(number);
        continue;
      }
      const outcome = outcomeOf(correction, seenAt, seed?.stages[stage], looks);
      const never: Outcome = { status: "ungerminated", after: looks.at(-1)!, confidence: 1 };
      const stages = this.stages.map((_, each) => {
        const was = seed?.stages[each] ?? never;
        const lead = (was.by ?? Infinity) - (outcome.by ?? Infinity);
        const isOutOfOrder = each < stage ? lead > 0 : lead < 0;
        return each === stage || isOutOfOrder ? outcome : was;
      });
      const { x, y } = seed ?? place!;
      corrected.set(number, { seed: number, x, y, ...stages[0]!, stages, corrected: true });
    }
    return [...corrected.values()];
  }

  /** A sentence for each row that matched no seed. */
  unmatched(): string[] {
    return [...this.unused].map(
      ({ row, dish }) =>
        this.table.fault(
          row,
          `this correction was not applied, as there is no such seed in a dish "${dish}".`,
        ).message,
    );
  }
}
