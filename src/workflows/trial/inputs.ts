import { InputError } from "../../files/errors.js";
import { findPhotos, kindOf } from "../../photos/find.js";
import type { TrialContext } from "./context.js";
import { DesignSheet } from "./design-sheet.js";
import { readRegions } from "./dishes.js";
import { Messages } from "./messages.js";
import { openModel, type TrialModel } from "./model.js";
import { settleTrialOptions, type TrialOptions } from "./options.js";

export interface TrialInputs extends Pick<
  TrialContext,
  "settings" | "model" | "design" | "regions" | "messages"
> {
  paths: string[];
}

/** Reads and checks what a trial was given, before anything is written. */
export async function readTrialInputs(
  options: TrialOptions,
  standIn?: TrialModel,
): Promise<TrialInputs> {
  const settings = settleTrialOptions(options);
  if ((await kindOf(settings.out)) === "file")
    throw new InputError(`${settings.out}: this is a file. Give a folder for the results.`);
  const messages = new Messages(settings.onProgress);
  const model = standIn ?? (await openModel(settings));
  const design = settings.design
    ? await DesignSheet.read(settings.design, settings, messages)
    : undefined;
  const regions = settings.regions ? await readRegions(settings.regions) : undefined;
  return { settings, model, design, regions, messages, paths: await findPhotos(settings.photos) };
}
