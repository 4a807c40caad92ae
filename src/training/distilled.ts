// The part of a recipe that concerns KD-SSGD's distilled student.
import type { DetectorConfig } from "../detectors/config.js";
import { InputError } from "../files/errors.js";
import { requireCompatible } from "../methods/pairs.js";
import { detectorConfig, publishedBackbone, settingsFor } from "./detector-defaults.js";
import type { GivenRecipe, Recipe } from "./recipe.js";

const NARROWER = { share: 0.5, leastWidth: 1 / 16 };

type Network = Pick<Recipe, "detector" | "network">;

/** A named detector takes those of the student's settings that it has. */
function distilledNetwork({
  detector,
  network,
  distill,
}: Network & Pick<Recipe, "distill">): Network {
  if (distill) return { detector: distill, network: settingsFor(distill, network) };
  const width = Math.max(NARROWER.leastWidth, (network.width ?? 1) * NARROWER.share);
  return { detector, network: { ...network, width } };
}

/**
 * What the distilled student starts from; undefined where the method has none. `isTuned` says that
 * the student starts from a whole model, which fits no other network.
 */
export function chooseDistillWeights(
  { distill, distillWeights, weights }: GivenRecipe,
  student: Network & Pick<Recipe, "method">,
  isTuned: boolean,
): string | undefined {
  if (student.method.kind !== "kd-ssgd") {
    if (!distill && !distillWeights) return undefined;
    throw new InputError(
      `Only --method kd-ssgd trains a distilled student. Name that method, or leave out ${distill ? "--distill" : "distillWeights"}.`,
    );
  }
  const { detector, network } = distilledNetwork({ ...student, distill });
  requireCompatible(student.method, detector);
  if (distillWeights) return distillWeights;
  const published = publishedBackbone(detector, network);
  if (!published || weights === "none") return "none";
  const sharesBackbone = published === publishedBackbone(student.detector, student.network);
  return weights && sharesBackbone && !isTuned ? weights : published;
}

export function distilledConfig(
  recipe: Recipe,
  classCount: number,
  viewSide: number,
): DetectorConfig | undefined {
  const { distillWeights: weights } = recipe;
  if (!weights) return undefined;
  const { detector, network } = distilledNetwork(recipe);
  // Statistics that were never learnt must not be frozen, whatever the student's are.
  const settings = weights === "none" ? { ...network, frozenNorm: false } : network;
  return detectorConfig({ detector, network: settings, weights }, classCount, viewSide);
}
