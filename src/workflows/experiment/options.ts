import { basename, dirname, parse, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../../files/errors.js";
import type { Monitored } from "../../files/progress.js";
import { readSettingsFile } from "../../files/settings-file.js";
import type { RuntimeOptions } from "../../tensor/runtime.js";
import { runtimeFields } from "../engine-options.js";
import { parseOptions } from "../options.js";
import { type Shard, shardField } from "../shards/shard.js";
import { type Arm, armsOf } from "./arms.js";
import { type CheckedFile, type ExperimentFile, fileSchema, replaceableFields } from "./file.js";
import { findExperimentFile } from "./protocols.js";

/** The options that a file has too take the place of the file's. */
export interface PlanOptions
  extends Pick<ExperimentFile, keyof typeof replaceableFields>, RuntimeOptions, Monitored {
  /** A YAML file, a shipped protocol's name, or what such a file would hold. */
  config: string | ExperimentFile;
  /** Scales the experiment to about this wall time, for all its runs together. */
  minutes?: number;
}

export interface ExperimentOptions extends PlanOptions {
  out: string;
}

const optionsSchema = z.strictObject({
  config: z.union([z.string().min(1), z.looseObject({})]),
  out: z.string().min(1).optional(),
  minutes: z.number().positive().optional(),
  ...replaceableFields,
  ...runtimeFields,
  ...shardField,
});

const DEFAULT_SEEDS = [0, 1, 2];

/** An experiment's file under the command's options. Paths are absolute. */
export interface Design {
  /** Names the file in messages. */
  source: string;
  title: string;
  file: CheckedFile;
  arms: Arm[];
  data: string[];
  unlabeled: string[];
  test?: string;
  /** Fractions and list files. */
  labeled: (number | string)[];
  seeds: number[];
  totalMinutes?: number;
  runtime: RuntimeOptions;
  shard?: Shard;
}

/** An entry of `labeled`, as the tables name it. */
export function labelsName(labels: number | string): string {
  return typeof labels === "string"
    ? basename(labels)
    : `${Number((100 * labels).toPrecision(6))}%`;
}

export async function readDesign(options: Omit<PlanOptions, keyof Monitored>): Promise<Design> {
  const { config, minutes, device, precision, shard, ...flags } = parseOptions(
    optionsSchema,
    options,
  );
  const path = typeof config === "string" ? await findExperimentFile(config) : undefined;
  const source = typeof config === "string" ? config : "config";
  const file = parseOptions(fileSchema, path ? await readSettingsFile(path) : config, source);
  const folder = path ? dirname(path) : ".";
  const located = <T>(key: keyof typeof flags, item: T): T | string =>
    typeof item === "string" ? resolve(flags[key] ? "." : folder, item) : item;
  const pathsOf = (key: "data" | "unlabeled"): string[] =>
    (flags[key] ?? file[key] ?? []).map((item) => located(key, item));
  const [data, unlabeled] = [pathsOf("data"), pathsOf("unlabeled")];
  if (data.length === 0) {
    throw new InputError(
      `${source}: this experiment names no data. Add --data with your data set.`,
    );
  }
  if (file.needsUnlabeled && unlabeled.length === 0) {
    throw new InputError(
      `${source}: this experiment needs further photos without labels. Add --unlabeled with their folder.`,
    );
  }
  return {
    source,
    title: file.title ?? (path ? parse(path).name : "Experiment"),
    file,
    arms: armsOf(file, { source, folder, isFullScale: minutes === undefined }),
    data,
    unlabeled,
    test: located("test", flags.test ?? file.test),
    labeled: (flags.labeled ?? file.labeled ?? [1]).map((item) => located("labeled", item)),
    seeds: flags.seeds ?? file.seeds ?? DEFAULT_SEEDS,
    totalMinutes: minutes,
    runtime: { device, precision },
    shard,
  };
}
