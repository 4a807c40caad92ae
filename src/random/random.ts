import { createHash } from "node:crypto";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plusFromState } from "pure-rand/generator/xoroshiro128plus";
import type { RandomGenerator } from "pure-rand/types/RandomGenerator";

/**
 * A seeded random stream. Different keys give independent streams, so `new Random(seed, "crop",
 * step)` can be rebuilt at any step and no generator state needs saving.
 */
export class Random {
  private readonly generator: RandomGenerator;

  constructor(...key: (number | string)[]) {
    const digest = createHash("sha256").update(JSON.stringify(key)).digest();
    this.generator = xoroshiro128plusFromState([0, 4, 8, 12].map((at) => digest.readInt32LE(at)));
  }

  /** From `low` up to, but excluding, `high`. */
  uniform(low = 0, high = 1): number {
    return low + (high - low) * uniformFloat64(this.generator);
  }

  /** Uniform in the logarithm, as suits scale factors. */
  logUniform(low: number, high: number): number {
    return Math.exp(this.uniform(Math.log(low), Math.log(high)));
  }

  /** One of 0 to `count - 1`. */
  integer(count: number): number {
    return Math.floor(this.uniform(0, count));
  }

  chance(probability: number): boolean {
    return this.uniform() < probability;
  }

  normal(mean = 0, deviation = 1): number {
    const radius = Math.sqrt(-2 * Math.log(1 - this.uniform()));
    return mean + deviation * radius * Math.cos(2 * Math.PI * this.uniform());
  }

  pick<T>(items: readonly T[]): T {
    if (items.length === 0) throw new RangeError("Cannot pick from an empty list.");
    return items[this.integer(items.length)]!;
  }

  /** At most `count` of the items, each once. */
  sample<T>(items: readonly T[], count: number): T[] {
    const pool = [...items];
    return pool.slice(0, count).map((_, at) => {
      const other = at + this.integer(pool.length - at);
      [pool[at], pool[other]] = [pool[other]!, pool[at]!];
      return pool[at];
    });
  }

  shuffled<T>(items: readonly T[]): T[] {
    const result = [...items];
    for (let last = result.length - 1; last > 0; last--) {
      const other = this.integer(last + 1);
      [result[last], result[other]] = [result[other]!, result[last]!];
    }
    return result;
  }
}
