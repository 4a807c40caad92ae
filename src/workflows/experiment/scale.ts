// The budget that every run gets: the file's own, or an equal share of `--minutes`.
import { counted, sentences } from "../../report/format.js";
import { figure } from "../../stats/wording.js";
import type { GivenRecipe } from "../../training/recipe.js";
import { DEFAULT_MINUTES } from "../train/options.js";
import type { Design } from "./options.js";

export interface Scale {
  budget: { minutes: number } | { steps: number } | { epochs: number };
  /** Multiplies the width of every network. */
  width: number;
  mostTestPhotos: number;
}

/** Of a run's time. Scoring takes the rest. */
const TRAINING_SHARE = 0.8;
/** With less time than this, a published network makes too few steps on a CPU to learn anything. */
const FULL_WIDTH_SECONDS = 120;
const LEAST_WIDTH = 1 / 16;
/** A published network scores about a photo a second on a CPU. */
const TEST_PHOTOS = { least: 30, perSecond: 0.25 };

export function scaleOf({ file, totalMinutes, arms }: Design, runCount: number): Scale {
  const whole = { width: 1, mostTestPhotos: Infinity };
  if (totalMinutes === undefined) {
    const { steps, epochs, minutes = DEFAULT_MINUTES } = file;
    return { ...whole, budget: steps ? { steps } : epochs ? { epochs } : { minutes } };
  }
  const budget = { minutes: (TRAINING_SHARE * totalMinutes) / runCount };
  if (!file.shrink) return { ...whole, budget };
  const seconds = (60 * totalMinutes) / runCount;
  // A step's cost goes with the square of the width.
  const halvings = Math.max(0, Math.ceil(Math.log2(FULL_WIDTH_SECONDS / seconds) / 2));
  const hasOwnWeights = arms.some(({ recipe }) => (recipe.weights ?? "none") !== "none");
  return {
    budget,
    width: hasOwnWeights ? 1 : Math.max(LEAST_WIDTH, 0.5 ** halvings),
    mostTestPhotos: Math.max(TEST_PHOTOS.least, Math.floor(seconds * TEST_PHOTOS.perSecond)),
  };
}

export function narrowed(recipe: GivenRecipe, { width: factor }: Scale): GivenRecipe {
  if (factor === 1) return recipe;
  const width = Math.max(LEAST_WIDTH, (recipe.network.width ?? 1) * factor);
  return { ...recipe, network: { ...recipe.network, width } };
}

export function describeBudget({ budget }: Scale): string {
  if ("steps" in budget) return counted(budget.steps, "step");
  if ("epochs" in budget) return counted(budget.epochs, "epoch");
  const { minutes } = budget;
  return minutes < 1
    ? counted(Number(figure(minutes * 60)), "second")
    : counted(Number(figure(minutes)), "minute");
}

/** How a scaled experiment departs from its file; empty where only its time does. */
export function describeShrinking({ file, totalMinutes }: Design, scale: Scale): string {
  const { width, mostTestPhotos } = scale;
  const hasFullScale = [file, ...file.detectors, ...file.methods].some((own) => own.fullScale);
  return sentences([
    totalMinutes !== undefined &&
      hasFullScale &&
      "To fit the time given, Plumule's settings for short runs replace the full-scale ones.",
    width < 1 && `Networks have 1/${1 / width} of their width, and start from random weights.`,
    mostTestPhotos < Infinity && `At most ${mostTestPhotos} test photos are scored.`,
  ]);
}
