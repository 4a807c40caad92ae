import { commonFolder } from "../../datasets/layout.js";
import { withFolderLock } from "../../files/lock.js";
import { markOutputFolder } from "../../photos/find.js";
import type { Circle } from "../../tracking/pose.js";
import type { TrialContext } from "./context.js";
import { Detections, type CachedPhoto } from "./detections.js";
import { germinationTrial } from "./germination.js";
import { readTrialInputs, type TrialInputs } from "./inputs.js";
import { detectionsCacheName, type TrialModel } from "./model.js";
import type { TrialOptions } from "./options.js";
import type { TrialExtras } from "./outputs.js";
import { type CacheFile, PhotoCache } from "../photo-cache.js";
import { seriesOf, unitsOf } from "./plan.js";
import type { TrialResult } from "./results.js";
import { surveyPlots } from "./survey.js";

async function score(
  paths: string[],
  context: TrialContext,
  extras: TrialExtras,
): Promise<TrialResult> {
  const { design, detections, messages } = context;
  const series = seriesOf(paths, context);
  const { notes, ...result } = design?.isSurvey
    ? await surveyPlots(unitsOf(series, context), design, context, extras)
    : await germinationTrial(series, context, extras);
  notes.forEach((text) => messages.note(text));
  result.analysis.warnings.forEach((text) => messages.warn(text));
  return {
    ...result,
    photos: paths.length,
    newPhotos: detections.newPhotos,
    notes: messages.notes,
    warnings: messages.warnings,
  };
}

/** `shardCaches` hold detections that join those cached in the folder. */
export function scoreTrial(
  { paths, ...inputs }: TrialInputs,
  extras: TrialExtras,
  shardCaches: readonly CacheFile[] = [],
): Promise<TrialResult> {
  const { model, settings } = inputs;
  const { out } = settings;
  return withFolderLock(out, async () => {
    await markOutputFolder(out);
    const name = detectionsCacheName(model);
    return PhotoCache.using(out, name, async (cache: PhotoCache<CachedPhoto>) => {
      for (const file of shardCaches) {
        await PhotoCache.usingFile(file, (own: PhotoCache<CachedPhoto>) => cache.absorb(own));
      }
      return PhotoCache.using(out, "rims", (rims: PhotoCache<Circle[]>) => {
        const detections = new Detections(model, cache);
        return score(paths, { ...inputs, root: commonFolder(paths), detections, rims }, extras);
      });
    });
  });
}

/** `trial` with additions to the report, and optionally a stand-in for the model file. */
export async function runTrial(
  options: TrialOptions,
  extras: TrialExtras,
  standIn?: TrialModel,
): Promise<TrialResult> {
  return scoreTrial(await readTrialInputs(options, standIn), extras);
}
