import type { Step } from "../methods/method.js";
import type { Recipe } from "./recipe.js";

export type Budget = { steps: number } | { seconds: number };

const WARM_UP = { steps: 50, share: 0.1 };
const FIRST_RATE_SHARE = 0.001;
const FINAL_RATE_SHARE = 0.02;
/** A short run improves too fast for a long memory. A long one wanders, and the average steadies it. */
const SPAN = { least: 0.03, perStep: 0.15 / 2000 };

/** Warm-up, a plateau, then a linear fall, and any drops. */
export function learningRateAt(
  { learningRate, warmUp, rateDrops = [], cooldown }: Recipe,
  { index, progress }: Step,
): number {
  const warm =
    warmUp === undefined
      ? Math.max((index + 1) / WARM_UP.steps, progress / WARM_UP.share)
      : Math.max(FIRST_RATE_SHARE, progress >= warmUp ? 1 : progress / warmUp);
  const cool = cooldown > 0 ? Math.max(FINAL_RATE_SHARE, (1 - progress) / cooldown) : 1;
  const drops = rateDrops.filter((share) => progress >= share).length;
  return learningRate * Math.min(1, warm, cool) * 0.1 ** drops;
}

/** How far the averaged weights move towards the student. Early on they follow it closely. */
export function averagingRateAt({ averageSpan }: Recipe, { index, plannedSteps }: Step): number {
  const span = averageSpan ?? Math.max(SPAN.least, SPAN.perStep * plannedSteps);
  return 1 / Math.max(1, Math.min(span * plannedSteps, index / 5));
}

/** Where a run stood when it was saved. */
export interface ClockReading {
  steps: number;
  progress: number;
  /** Wall time of all its sittings. */
  seconds: number;
}

/** Turns steps and wall time into the share of the budget that is spent. */
export class Clock {
  steps: number;
  /** What the command still needs once training ends. A budget of time leaves room for it. */
  reservedSeconds = 0;
  #progress: number;
  readonly #loopStart: number;

  /** `startedAt` is the `performance.now()` from which this sitting counts. */
  constructor(
    readonly budget: Budget,
    private readonly startedAt: number,
    private readonly before: ClockReading,
  ) {
    this.steps = before.steps;
    this.#progress = before.progress;
    this.#loopStart = this.seconds;
  }

  get seconds(): number {
    return this.before.seconds + (performance.now() - this.startedAt) / 1000;
  }

  get progress(): number {
    return this.#progress;
  }

  get plannedSteps(): number {
    if ("steps" in this.budget) return this.budget.steps;
    return this.#progress > 0 ? this.steps / this.#progress : 1;
  }

  get secondsLeft(): number {
    if ("seconds" in this.budget) return this.budget.seconds - this.seconds;
    const pace = (this.seconds - this.#loopStart) / (this.steps - this.before.steps);
    return pace * (this.budget.steps - this.steps);
  }

  /** Counts a finished step. Ranks have clocks of their own, so they `agree` on the share spent. */
  tick(agree: (spent: number) => number): void {
    this.steps++;
    this.#progress = Math.min(1, Math.max(this.#progress, agree(this.#spent())));
  }

  #spent(): number {
    if ("steps" in this.budget) return this.steps / this.budget.steps;
    const window = this.budget.seconds - this.reservedSeconds - this.#loopStart;
    if (window <= 0) return 1;
    const { progress } = this.before;
    return progress + ((1 - progress) * (this.seconds - this.#loopStart)) / window;
  }

  read(): ClockReading {
    return { steps: this.steps, progress: this.#progress, seconds: this.seconds };
  }
}
