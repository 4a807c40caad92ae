import { type DetectorConfig, type Network, settingsOf } from "../detectors/config.js";
import { InputError } from "../files/errors.js";
import { publishedBackbone, settingsFor } from "./detector-defaults.js";
import type { GivenRecipe, Recipe } from "./recipe.js";

/** The default where there are no ImageNet weights to start from. */
export const FROM_SCRATCH = "yolov8n";

/** `tuned` is the detector of a model that the run starts from. */
export function chooseDetector(
  given: Pick<GivenRecipe, "detector" | "network" | "weights">,
  tuned?: DetectorConfig,
): Pick<Recipe, "detector" | "network" | "weights"> {
  const isOpen = !given.detector && (given.network.width ?? 1) === 1;
  const weights = given.weights ?? ((isOpen && process.env.PLUMULE_WEIGHTS) || undefined);
  const detector =
    given.detector ?? tuned?.name ?? (isOpen && weights !== "none" ? "sprout" : FROM_SCRATCH);
  const settings = settingsOf(detector);
  const foreign = Object.keys(given.network).filter(
    (key) => !settings.includes(key as keyof Network),
  );
  if (foreign.length > 0) {
    throw new InputError(
      `${detector} has no network setting ${foreign.join(" or ")}. It has: ${settings.join(", ")}.`,
    );
  }
  const network = { ...settingsFor(detector, tuned ?? {}), ...given.network };
  return {
    detector,
    network,
    weights: weights ?? publishedBackbone(detector, network) ?? "none",
  };
}
