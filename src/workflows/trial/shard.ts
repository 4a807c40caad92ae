// A trial's time goes into the model, so that is all that a shard runs. Following seeds and the
// statistics need every photo of a dish, and are left to the merge.
import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { digestOf } from "../../files/digest.js";
import { markOutputFolder } from "../../photos/find.js";
import { asFlags, runShard } from "../shards/record.js";
import { type Shard, shardFolder, shardText, shareOf } from "../shards/shard.js";
import { type CachedPhoto, Detections } from "./detections.js";
import { readTrialInputs } from "./inputs.js";
import { detectionsCacheName, type TrialModel } from "./model.js";
import type { TrialOptions, TrialSettings } from "./options.js";
import { cacheFile, type CacheFile, PhotoCache } from "../photo-cache.js";

export interface TrialShardResult {
  kind: "shard";
  /** Such as `3/16`. */
  shard: string;
  /** This shard's photos, and those of them that the model had to look at. */
  photos: number;
  newPhotos: number;
}

export const trialOutcomeSchema = z.object({
  /** Those of `trial`, which checks them. */
  options: z.record(z.string(), z.unknown()),
  fingerprint: z.string(),
  /** Of the shard's cache. */
  bytes: z.int(),
});

export function shardCache(out: string, shard: Shard, model: TrialModel): CacheFile {
  return { path: join(shardFolder(out, shard), `${detectionsCacheName(model)}.bin`), base: out };
}

/** The options for the merge, which may run in another folder and on a node with other devices. */
function optionsToRepeat(options: TrialOptions, settings: TrialSettings): Record<string, unknown> {
  const files = (["model", "out", "design", "times", "regions", "corrections"] as const).map(
    (name) => [name, settings[name] && resolve(settings[name])] as const,
  );
  const ownOptions = ["shard", "device", "onProgress", "signal"];
  return {
    ...Object.fromEntries(Object.entries(options).filter(([name]) => !ownOptions.includes(name))),
    ...Object.fromEntries(files),
    photos: settings.photos.map((path) => resolve(path)),
  };
}

/** Leaves out the photos that an earlier merge or whole run in `out` has seen. */
async function unseenPhotos(
  paths: readonly string[],
  out: string,
  model: TrialModel,
): Promise<readonly string[]> {
  const file = { ...cacheFile(out, detectionsCacheName(model)), readOnly: true };
  if (!existsSync(file.path)) return paths;
  return PhotoCache.usingFile(file, (cache: PhotoCache<CachedPhoto>) =>
    paths.filter((path) => !cache.get(path)),
  );
}

export async function runTrialShard(given: TrialOptions): Promise<TrialShardResult> {
  const { settings, model, paths } = await readTrialInputs(given);
  const { out } = settings;
  const shard = settings.shard!;
  const options = optionsToRepeat(given, settings);
  const job = {
    ...asFlags({ ...options, photos: undefined, model: undefined }),
    model: model.fingerprint,
    "photo list": digestOf(paths),
  };
  const { earlier, own } = shareOf(paths, shard);
  await markOutputFolder(out);
  const { newPhotos } = await runShard(out, { shard, command: "trial", job }, async () => {
    const file = shardCache(out, shard, model);
    const unseen = await unseenPhotos(own, out, model);
    return PhotoCache.usingFile(file, async (cache: PhotoCache<CachedPhoto>) => {
      const detections = new Detections(model, cache);
      await detections.update(unseen, earlier);
      const { size: bytes } = statSync(file.path);
      return { options, fingerprint: model.fingerprint, bytes, newPhotos: detections.newPhotos };
    });
  });
  return { kind: "shard", shard: shardText(shard), photos: own.length, newPhotos };
}
