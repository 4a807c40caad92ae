import { commonFolder } from "../../datasets/write.js";
import { InputError } from "../../files/errors.js";
import { withFolderLock } from "../../files/lock.js";
import { findPhotos, kindOf, markOutputFolder } from "../../photos/find.js";
import type { Circle } from "../../tracking/pose.js";
import type { TrialContext } from "./context.js";
import { DesignSheet } from "./design-sheet.js";
import { Detections, type CachedPhoto } from "./detections.js";
import { readRegions } from "./dishes.js";
import { germinationTrial } from "./germination.js";
import { Messages } from "./messages.js";
import { openModel, type TrialModel } from "./model.js";
import { settleTrialOptions, type TrialOptions } from "./options.js";
import type { TrialExtras } from "./outputs.js";
import { PhotoCache } from "./photo-cache.js";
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

/** `trial` with additions to the report, and optionally a stand-in for the model file. */
export async function runTrial(
  options: TrialOptions,
  extras: TrialExtras,
  standIn?: TrialModel,
): Promise<TrialResult> {
  const settings = settleTrialOptions(options);
  const { out } = settings;
  if ((await kindOf(out)) === "file")
    throw new InputError(`${out}: this is a file. Give a folder for the results.`);
  const messages = new Messages(settings.onProgress);
  const model = standIn ?? (await openModel(settings));
  const design = settings.design
    ? await DesignSheet.read(settings.design, settings, messages)
    : undefined;
  const regions = settings.regions ? await readRegions(settings.regions) : undefined;
  const paths = await findPhotos(settings.photos);

  return withFolderLock(out, async () => {
    await markOutputFolder(out);
    return PhotoCache.using(
      out,
      `detections-${model.fingerprint}`,
      (cache: PhotoCache<CachedPhoto>) =>
        PhotoCache.using(out, "rims", (rims: PhotoCache<Circle[]>) => {
          const detections = new Detections(model, cache);
          return score(
            paths,
            {
              settings,
              root: commonFolder(paths),
              model,
              design,
              regions,
              detections,
              rims,
              messages,
            },
            extras,
          );
        }),
    );
  });
}

/** Scores a time-lapse, a one-look trial or a weed survey, and writes its tables and report. */
export function trial(options: TrialOptions): Promise<TrialResult> {
  return runTrial(options, {});
}
