import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { lowestThreshold } from "../../evaluation/counted.js";
import { version } from "../../files/version.js";
import type { DamagedPhoto, DetectedPhoto } from "../../inference/detect-photos.js";
import { readModelCard, type ModelCard } from "../../inference/model-card.js";
import type { TrialSettings } from "./options.js";

/** What a trial needs of a model. The engine is loaded only if `detect` is called. */
export interface TrialModel {
  name: string;
  card: ModelCard;
  /** Changes with anything that changes the detections. */
  fingerprint: string;
  /** In the order given. `earlier` photos are another shard's, and only help to choose the scale. */
  detect: (
    paths: string[],
    earlier?: readonly string[],
  ) => AsyncIterable<DetectedPhoto | DamagedPhoto>;
}

/** Boxes far too faint to count still tell the state of a seed that is being followed. */
const FAINTEST_SCORE = 0.08;

export async function openModel(settings: TrialSettings): Promise<TrialModel> {
  const { model, size, device, precision, onProgress, signal } = settings;
  const card = await readModelCard(model);
  const minScore = Math.min(FAINTEST_SCORE, lowestThreshold(card));
  const fingerprint = createHash("sha256")
    .update(await readFile(model))
    .update(JSON.stringify([version, minScore, size ?? card.size, precision]))
    .digest("hex")
    .slice(0, 16);
  return {
    name: basename(model),
    card,
    fingerprint,
    async *detect(paths, earlier = []) {
      const { detectShare } = await import("../shards/detect-share.js");
      const options = { minScore, size, device, precision, onProgress, signal };
      yield* detectShare(model, { earlier, own: paths }, options);
    },
  };
}

export function detectionsCacheName({ fingerprint }: TrialModel): string {
  return `detections-${fingerprint}`;
}
