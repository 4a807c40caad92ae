import { orderStatistic } from "../../src/lists/numbers.js";
import { inScratchFolder } from "../harness.js";

/** The runners take turns, and each is compared with the first. */
export interface Contest {
  unit: string;
  runners: Record<string, () => number | Promise<number>>;
}

/** Prepares its inputs in a scratch folder that all cases share. */
export type Case = (folder: string) => Contest | Promise<Contest>;

/** The first passes build kernels and fill the allocator, for us and for every peer. */
export const WARM_UP = 2;

export function medianMs(passes: number, pass: (index: number) => void): number {
  const times = Array.from({ length: WARM_UP + passes }, (_, index) => {
    const start = performance.now();
    pass(index);
    return performance.now() - start;
  });
  return orderStatistic(times.slice(WARM_UP), 0.5);
}

export async function secondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** A runner that times `work`, which writes into a fresh folder in each round. */
export function timed(work: (out: string) => unknown): () => Promise<number> {
  return () => inScratchFolder((out) => secondsOf(() => work(out)));
}
