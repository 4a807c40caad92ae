import { z } from "zod";
import { distance, type Point } from "../../boxes/box.js";
import { type Value, writeCsv } from "../../files/csv.js";
import { digestOf } from "../../files/digest.js";
import { InputError } from "../../files/errors.js";
import type { TableRow } from "../../files/table.js";
import { rounded } from "../../lists/numbers.js";
import type { Outcome } from "../../tracking/dish.js";
import { Corrections } from "../trial/corrections.js";
import type { TrialSeed } from "../trial/results.js";
import { correctedSeeds } from "../trial/time-lapse.js";
import type { ProjectFolder } from "./folder.js";
import { requireRevision, revisionOf } from "./revisions.js";
import {
  correctionsPath,
  placesFile,
  readScoring,
  type ScoredDish,
  type Scoring,
  SCORING_FOLDER,
} from "./scoring.js";

/**
 * `look` is the first in which the seed has germinated, or is gone. `model` takes the user's
 * verdicts back.
 */
export const verdictSchema = z.discriminatedUnion("status", [
  z.object({ status: z.enum(["germinated", "lost"]), look: z.int().min(0) }),
  z.object({ status: z.enum(["ungerminated", "ignored", "model"]) }),
]);
export type Verdict = z.output<typeof verdictSchema>;

/** A seed that was seen, with its place in the dish's first usable photo. */
export interface ReviewedSeed extends Point {
  seed: number;
  /** By stage, as corrected. Absent for something that is no seed. */
  outcomes?: Outcome[];
  /** As the model scored it. Absent for a seed that the user added. */
  model?: Outcome[];
  /** Whether the user has corrected or confirmed it, with all the photos that bear on that. */
  reviewed: boolean;
  revision: string;
}

type Row = Record<string, Value>;
const COLUMNS = ["dish", "seed", "x", "y", "status", "after", "by", "photo"];

/** With its photo, a verdict survives a change of the trial's times, and photos that come later. */
function timingOf({ name, looks, photos }: ScoredDish, verdict: Verdict): Row {
  if (!("look" in verdict))
    return { photo: verdict.status === "ungerminated" ? photos.at(-1) : undefined };
  const { status, look } = verdict;
  if (look >= looks.length) throw new InputError(`${name} has no such frame. Reload the page.`);
  return status === "lost"
    ? { after: looks[look - 1] ?? 0, photo: photos[look - 1] }
    : { by: looks[look], photo: photos[look] };
}

/** A scored time-lapse under the corrections as they now are. Read it anew after a change. */
export class Review {
  /** By dish, as `trial` would give them. */
  readonly seeds: Map<string, TrialSeed[]>;
  private readonly targets: Map<string, Corrections["targets"]>;

  private constructor(
    private readonly folder: ProjectFolder,
    readonly scoring: Scoring,
    private readonly corrections: Corrections,
    /** Of the file of corrections. */
    readonly revision: string,
  ) {
    this.seeds = new Map(
      scoring.dishes.map((dish) => [
        dish.name,
        correctedSeeds(dish, dish.uncorrected, corrections),
      ]),
    );
    this.targets = Map.groupBy(corrections.targets, ({ dish, seed }) => `${seed} ${dish}`);
  }

  /** Undefined where no time-lapse has been scored. */
  static async read(folder: ProjectFolder): Promise<Review | undefined> {
    const scoring = await readScoring(folder);
    if (scoring?.kind !== "time-lapse") return undefined;
    const path = correctionsPath(folder);
    await Corrections.offer(path);
    const revision = await revisionOf(path);
    return new Review(folder, scoring, await Corrections.read(path, scoring.stageNames), revision);
  }

  static async require(folder: ProjectFolder): Promise<Review> {
    const review = await Review.read(folder);
    if (review) return review;
    throw new InputError("No time-lapse has been scored yet.");
  }

  dish(name: string): ScoredDish {
    const dish = this.scoring.dishes.find((each) => each.name === name);
    if (dish) return dish;
    throw new InputError(`There is no dish "${name}" in the last scoring. Reload the page.`);
  }

  seedsOf({ name, looks, uncorrected }: ScoredDish): ReviewedSeed[] {
    const placed = (seeds: TrialSeed[]): Map<number, TrialSeed> =>
      new Map(seeds.filter(({ x }) => x !== undefined).map((seed) => [seed.seed, seed]));
    const [before, after] = [placed(uncorrected.seen), placed(this.seeds.get(name)!)];
    return Array.from(new Map([...before, ...after]), ([seed, { x, y }]) => {
      const targets = this.targetsOf(name, seed);
      const outcomes = after.get(seed)?.stages;
      const isOutdated = targets.some(
        ({ stage, seenAt = Infinity }) =>
          seenAt < looks.at(-1)! &&
          seenAt !== outcomes?.[stage]!.by &&
          outcomes?.[stage]!.status !== "lost",
      );
      // Another seed's correction may add a column, which must not count as a change to this one.
      const rows = targets.map(({ row }) => row.cells.filter((cell) => cell !== "").map(String));
      return {
        ...{ seed, x: x!, y: y! },
        outcomes,
        model: before.get(seed)?.stages,
        reviewed: rows.length > 0 && !isOutdated,
        revision: digestOf([x, y, rows]),
      };
    });
  }

  /** By seed number: x, y and radius in each usable photo. A seed that the user added stays put. */
  async placesOf(dish: ScoredDish): Promise<Record<number, number[]>> {
    const places =
      (await placesFile.read(this.folder.own(SCORING_FOLDER, dish.places)))?.seeds ?? {};
    for (const { seed, x, y } of this.seedsOf(dish).filter(({ model }) => !model))
      places[seed] = dish.looks.flatMap(() => [x, y, dish.uncorrected.reach]);
    return places;
  }

  /** `revision` is the seed's own, so that two tabs can work on different seeds. */
  async correct(
    dish: ScoredDish,
    { seed: number, revision }: Pick<ReviewedSeed, "seed" | "revision">,
    stage: number,
    verdict: Verdict,
  ): Promise<void> {
    const seed = this.seedsOf(dish).find((each) => each.seed === number);
    requireRevision(revision, seed?.revision ?? "", `Seed ${number} of ${dish.name}`);
    if (stage >= this.scoring.stageNames.length) throw new InputError("There is no such stage.");
    const isWhole = verdict.status === "model" || verdict.status === "ignored" || !seed!.outcomes;
    const replaced = this.targetsOf(dish.name, number)
      .filter((target) => isWhole || target.stage === stage)
      .map(({ row }) => row);
    const isDropped = verdict.status === "model" || (verdict.status === "ignored" && !seed!.model);
    const row = {
      ...this.rowOf(dish, seed!),
      status: verdict.status,
      ...timingOf(dish, verdict),
      seed: seed!.model && number,
      stage: stage > 0 ? this.scoring.stageNames[stage] : undefined,
    };
    await this.rewrite(replaced, isDropped ? undefined : row);
  }

  /** Adds a seed that the model missed, as not germinated. */
  async add(dish: ScoredDish, place: Point): Promise<void> {
    const near = this.seedsOf(dish).find(
      (seed) => distance(seed, place) <= dish.uncorrected.reach + 1,
    );
    if (near) throw new InputError(`Seed ${near.seed} lies there already.`);
    const verdict = { status: "ungerminated" } as const;
    await this.rewrite([], { ...this.rowOf(dish, place), ...verdict, ...timingOf(dish, verdict) });
  }

  private targetsOf(dish: string, seed: number): Corrections["targets"] {
    return this.targets.get(`${seed} ${dish}`) ?? [];
  }

  /** With its place, a correction still finds its seed under another model. */
  private rowOf({ name }: ScoredDish, { x, y }: Point): Row {
    return { dish: name, x: rounded(x, 1), y: rounded(y, 1) };
  }

  /** Puts `row` in the place of those `replaced`, and keeps all other rows and columns. */
  private async rewrite(replaced: TableRow[], row: Row | undefined): Promise<void> {
    const { table } = this.corrections;
    const needed = row?.stage === undefined ? COLUMNS : [...COLUMNS, "stage"];
    const columns = [...table.columns, ...needed.filter((name) => table.find(name) === undefined)];
    const fresh: Value[] = columns.map(() => undefined);
    for (const name of needed) fresh[table.find(name) ?? columns.lastIndexOf(name)] = row?.[name];
    const rows = table.rows.flatMap((each): Value[][] => {
      if (!replaced.includes(each)) return [columns.map((_, at) => each.cells[at])];
      return row && each === replaced[0] ? [fresh] : [];
    });
    if (row && replaced.length === 0) rows.push(fresh);
    await writeCsv(correctionsPath(this.folder), columns, rows);
  }
}
