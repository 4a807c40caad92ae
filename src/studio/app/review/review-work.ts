import { type Signal, signal } from "@preact/signals";
import type { Point } from "../../../boxes/box.js";
import type { ReviewedSeed, Verdict } from "../../../workflows/project/review.js";
import type { CallOutput } from "../../calls/all.js";
import { whileSaving } from "../autosave.js";
import { call } from "../server.js";
import { state } from "../store.js";
import { eventLook, type Film } from "./seeds.js";

type Review = CallOutput<"review">;

/** A review as this tab knows it. Its requests take turns, so that each carries the latest revision. */
export class ReviewWork {
  readonly review: Signal<Review>;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(review: Review) {
    this.review = signal(review);
  }

  /** Takes up the corrections of another tab or program. */
  catchUp(): Promise<void> {
    return this.inTurn(async () => {
      if (this.review.peek().revision === state.peek().inputs.corrections) return;
      const found = await call("review", {});
      if (found.revision !== this.review.peek().revision) this.review.value = found;
    });
  }

  correct(dish: string, seed: number, stage: number, verdict: Verdict): Promise<unknown> {
    return this.inTurn(() => this.send(dish, seed, stage, verdict));
  }

  /** Makes the model's outcome the user's, unless a correction came first. */
  confirm(dish: string, seed: number, stage: number, film: Film): Promise<unknown> {
    return this.inTurn(async () => {
      const { reviewed, outcomes } = this.find(dish, seed) ?? {};
      if (reviewed || !outcomes) return;
      const verdict = { status: outcomes[stage]!.status, look: eventLook(film, outcomes[stage]) };
      await this.send(dish, seed, stage, verdict);
    });
  }

  /** Gives the new seed's number. */
  async add(dish: string, place: Point): Promise<number> {
    return (await this.inTurn(() => this.take(dish, call("addSeed", { dish, ...place })))).at(-1)!
      .seed;
  }

  private find(dish: string, seed: number): ReviewedSeed | undefined {
    const { seeds } = this.review.peek().dishes.find(({ name }) => name === dish) ?? {};
    return seeds?.find((each) => each.seed === seed);
  }

  private send(dish: string, seed: number, stage: number, verdict: Verdict): Promise<unknown> {
    const { revision = "" } = this.find(dish, seed) ?? {};
    return this.take(dish, call("correct", { dish, seed, revision, stage, verdict }));
  }

  private async take(
    dish: string,
    change: Promise<CallOutput<"correct">>,
  ): Promise<ReviewedSeed[]> {
    const { seeds, lessons, revisions } = await whileSaving(change);
    const known = this.review.peek();
    const dishes = known.dishes.map((each) => (each.name === dish ? { ...each, seeds } : each));
    const revision = revisions.before === known.revision ? revisions.after : known.revision;
    this.review.value = { ...known, revision, lessons, dishes };
    return seeds;
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.turn.then(work);
    this.turn = result.catch(() => undefined);
    return result;
  }
}
