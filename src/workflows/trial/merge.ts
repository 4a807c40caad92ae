import { statSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { InputError } from "../../files/errors.js";
import type { Monitored } from "../../files/progress.js";
import { outcomeOf, spoiltShard } from "../shards/gather.js";
import type { ShardRecord } from "../shards/record.js";
import { readTrialInputs } from "./inputs.js";
import type { TrialOptions } from "./options.js";
import type { CacheFile } from "../photo-cache.js";
import type { TrialResult } from "./results.js";
import { shardCache, trialOutcomeSchema } from "./shard.js";
import { scoreTrial } from "./score.js";

/** Scores the trial from its shards' detections, which join the folder's cache. */
export async function mergeTrial(
  out: string,
  records: readonly ShardRecord[],
  monitor: Monitored,
): Promise<TrialResult> {
  const { options, fingerprint } = outcomeOf(out, records[0]!, trialOutcomeSchema);
  // Photos are cached by their paths from `out`, so it must be named as the shards named it.
  const named = String(options.out);
  const isSameFolder = (await realpath(out)) === (await realpath(named).catch(() => undefined));
  const repeated = { ...options, ...monitor, out: isSameFolder ? named : out };
  const inputs = await readTrialInputs(repeated as TrialOptions);
  const { settings, model } = inputs;
  if (model.fingerprint !== fingerprint) {
    throw new InputError(
      `${settings.model}: this model, or Plumule, has changed since the shards ran. Run them all again.`,
    );
  }
  const files = records.map((record): CacheFile => {
    const file = shardCache(out, record.shard, model);
    const { bytes } = outcomeOf(out, record, trialOutcomeSchema);
    if (statSync(file.path, { throwIfNoEntry: false })?.size !== bytes)
      throw spoiltShard(file.path, record.shard);
    return { ...file, readOnly: true };
  });
  return scoreTrial(inputs, {}, files);
}
