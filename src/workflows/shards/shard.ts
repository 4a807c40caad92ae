import { resolve } from "node:path";
import { z } from "zod";

/** One of the parts of a job array. `index` counts from 1. */
export interface Shard {
  index: number;
  count: number;
}

const MOST_SHARDS = 1_000_000;

export const shardField = {
  /** `I/N`: do only part I of N, counted from 1. `merge` joins the parts. */
  shard: z
    .string()
    .transform((text, context): Shard => {
      const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text.trim())?.slice(1).map(Number) ?? [];
      if (index >= 1 && index <= count && count <= MOST_SHARDS) return { index, count };
      const message = `"${text}" is no shard. Write I/N with I from 1 to N, such as 3/16.`;
      context.addIssue({ code: "custom", message });
      return z.NEVER;
    })
    .optional(),
};

/** As the user writes it: `3/16`. */
export function shardText({ index, count }: Shard): string {
  return `${index}/${count}`;
}

/** As it stands in file names: `3-of-16`. */
export function shardName({ index, count }: Shard): string {
  return `${index}-of-${count}`;
}

export function shardsFolder(out: string): string {
  return resolve(out, ".shards");
}

/** Where a shard keeps its lock, its record and what only `merge` reads. No other shard writes there. */
export function shardFolder(out: string, shard: Shard): string {
  return resolve(shardsFolder(out), shardName(shard));
}

/** A shard's photos or runs, and those of the shards before it. */
export interface Share<Item = string> {
  earlier: readonly Item[];
  own: readonly Item[];
}

/** Shares are consecutive, so that their results join in the order of the whole list. */
export function shareOf<Item>(items: readonly Item[], { index, count }: Shard): Share<Item> {
  const start = Math.floor(((index - 1) * items.length) / count);
  const end = Math.floor((index * items.length) / count);
  return { earlier: items.slice(0, start), own: items.slice(start, end) };
}
