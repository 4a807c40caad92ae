import { z } from "zod";
import { parseDateTime } from "../../files/dates.js";
import { parseDuration } from "../../files/durations.js";
import { messageOf } from "../../files/errors.js";
import type { Monitored } from "../../files/progress.js";
import { inferenceFields } from "../engine-options.js";
import { parseOptions } from "../options.js";
import { shardField } from "../shards/shard.js";
import { statsOptionsShape } from "../stats-options.js";

const path = z.string().min(1);
const names = z.array(z.string().min(1));

function readWith<T>(parse: (text: string) => T | undefined, advice: string): z.ZodType<T, string> {
  return z.string().transform((text, context) => {
    let message = `"${text}" cannot be read. ${advice}`;
    try {
      const value = parse(text);
      if (value !== undefined) return value;
    } catch (error) {
      message = messageOf(error);
    }
    context.addIssue({ code: "custom", message });
    return z.NEVER;
  });
}

const schema = z
  .strictObject({
    /** A folder, or several folders and photos. */
    photos: z.union([path.transform((one) => [one]), z.array(path).min(1)]),
    model: path,
    out: path,
    /** A CSV or xlsx sheet with a row per dish or plot. */
    design: path.optional(),
    /** The classes that mean germinated, earliest stage first. `a+b` is one stage. */
    germinated: names.min(1).optional(),
    /** Classes that are neither seeds nor plants to count. */
    ignore: names.default([]),
    /** In a survey, the classes that are the crop. */
    crop: names.optional(),
    /** The time from one frame number to the next, such as `30m`. */
    interval: readWith(
      (text) => parseDuration(text) || undefined,
      "Write it like 30m, 2h or 1d.",
    ).optional(),
    /** A sheet with the columns `photo` and `time`. */
    times: path.optional(),
    /** A date and time, or how long before the first photo, such as `2h`. */
    sown: readWith(
      (text) =>
        parseDateTime(text) ??
        (/^\d+:\d\d/.test(text) ? undefined : parseDuration(text.replace(/^-/, ""))),
      'Write it like "2024-03-25 14:30", or as the time before the first photo, like 2h.',
    ).optional(),
    /** Seeds per dish, where no sheet says. */
    seeds: z.int().positive().max(1e6).optional(),
    /** Whether seeds are unseen until they emerge. By default, the photos tell. */
    soil: z.boolean().optional(),
    /** Every photo shows other seeds, and a dish's photos are added up. */
    oneLook: z.boolean().optional(),
    /** Dishes in each photo. By default they are found. */
    dishes: z.int().positive().max(1000).optional(),
    /** A sheet that says where in the photo each dish lies. */
    regions: path.optional(),
    /** By default, `corrections.csv` in `out`. */
    corrections: path.optional(),
    /** Film strips of this many of the least certain seeds, or a page of them for every dish. */
    strips: z.union([z.int().min(0).max(200), z.literal("all")]).default(12),
    ...shardField,
    ...inferenceFields,
    ...statsOptionsShape,
  })
  .refine(
    (o) => o.design ?? !(o.by ?? o.block),
    "--by and --block name columns of a --design sheet.",
  )
  .refine((o) => !(o.regions && o.dishes), "Give --regions or --dishes, not both.");

export type TrialOptions = Omit<z.input<typeof schema>, "shard"> & Monitored;
/** With `shard`, such as `3/16`, only that share of the photos goes through the model. */
export type TrialShardOptions = TrialOptions & { shard: string };
export type TrialSettings = z.output<typeof schema> & Monitored;

export function settleTrialOptions({ onProgress, signal, ...given }: TrialOptions): TrialSettings {
  return { ...parseOptions(schema, given), onProgress, signal };
}
