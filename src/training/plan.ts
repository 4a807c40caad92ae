import { resizeBox, scaledPhoto, type ScaledPhoto, wholeOf } from "../augment/patch.js";
import type { Augmentation, Source } from "../augment/training-views.js";
import { area } from "../boxes/box.js";
import type { LabeledPhoto, Photo } from "../datasets/dataset.js";
import type { DetectorConfig } from "../detectors/config.js";
import { roundUpSide } from "../detectors/detector.js";
import { InputError } from "../files/errors.js";
import { DEFAULT_METHOD, type MethodConfig } from "../methods/config.js";
import type { Shot } from "../methods/method.js";
import { requireCompatible } from "../methods/pairs.js";
import { chooseDetector } from "./choose-detector.js";
import { defaultsFor, detectorConfig } from "./detector-defaults.js";
import { chooseDistillWeights, distilledConfig } from "./distilled.js";
import { type GivenRecipe, OPTIMIZER_DEFAULTS, type Recipe } from "./recipe.js";
import {
  chooseBatch,
  chooseCrop,
  chooseSize,
  chooseSpin,
  chooseZoom,
  objectSide,
} from "./scale.js";

/** The photos of a run, by what each is used for. */
export interface TrainingData {
  classes: string[];
  labeled: LabeledPhoto[];
  unlabeled: Photo[];
  /** Empty where the model goes unchecked. */
  validation: LabeledPhoto[];
  /** The labelled and unlabelled photos that may be frames of one scene. */
  series?: Shot[][];
}

/** A recipe applied to its data: everything in the pixels that the network sees. */
export interface Plan {
  recipe: Recipe;
  detector: DetectorConfig;
  /** For a method that trains a distilled student. */
  distilled?: DetectorConfig;
  augmentation: Augmentation;
  classes: string[];
  labeled: Source[];
  unlabeled: ScaledPhoto[];
  series: Shot[][];
  viewSide: number;
  /** Views of each labelled photo in an epoch, so that together they have about its area. */
  viewsPerPhoto: number;
  /** The longer side of the largest objects. */
  objectSide: number;
}

function chooseMethod(named: MethodConfig | undefined, { unlabeled }: TrainingData): MethodConfig {
  if (!named) return unlabeled.length > 0 ? DEFAULT_METHOD : { kind: "supervised" };
  if (named.kind === "supervised" || unlabeled.length > 0) return named;
  throw new InputError(
    `--method ${named.kind} learns from unlabelled photos, and there are none. ` +
      "Add some with --unlabeled DIR, or use --method supervised.",
  );
}

/** Chooses what the user left open. `tuned` is the detector of a model that the run starts from. */
export function completeRecipe(
  given: GivenRecipe,
  data: TrainingData,
  device: string,
  tuned?: DetectorConfig,
): Recipe {
  const chosen = chooseDetector(given, tuned);
  const method = chooseMethod(given.method, data);
  requireCompatible(method, chosen.detector);
  const distillWeights = chooseDistillWeights(given, { ...chosen, method }, tuned !== undefined);
  const family = defaultsFor(chosen.detector);
  const size = given.size ?? chooseSize(data.labeled);
  const crop = given.crop ?? tuned?.window ?? chooseCrop(data.labeled, size, family);
  const defaults = OPTIMIZER_DEFAULTS[given.optimizer];
  return {
    ...given,
    ...chosen,
    method,
    ...(distillWeights && { distillWeights }),
    size,
    crop,
    batch: given.batch ?? chooseBatch(viewSideOf({ size, crop }), device, family),
    learningRate: given.learningRate ?? defaults.learningRate ?? family.learningRate,
    weightDecay: given.weightDecay ?? defaults.weightDecay,
  };
}

/** Under this, the coarsest level has one cell, and a single view gives batch norm no spread. */
const SMALLEST_VIEW = 64;

function viewSideOf({ size, crop }: Pick<Recipe, "size" | "crop">): number {
  return Math.max(SMALLEST_VIEW, roundUpSide(crop === "none" ? size : crop));
}

function sourceOf(original: LabeledPhoto, size: number): Source {
  const photo = scaledPhoto(original, size);
  const boxes = original.boxes.map((box) => resizeBox(box, original, photo));
  return {
    photo,
    region: wholeOf(photo),
    boxes: boxes.filter(({ crowd }) => !crowd),
    ignored: boxes.filter(({ crowd }) => crowd),
  };
}

export function planTraining(recipe: Recipe, data: TrainingData): Plan {
  const labeled = data.labeled.map((photo) => sourceOf(photo, recipe.size));
  const viewSide = viewSideOf(recipe);
  const meanArea = labeled.reduce((sum, { region }) => sum + area(region), 0) / labeled.length;
  return {
    recipe,
    detector: detectorConfig(recipe, data.classes.length, viewSide),
    distilled: distilledConfig(recipe, data.classes.length, viewSide),
    augmentation: {
      ...recipe.augment,
      zoom: recipe.augment.zoom ?? chooseZoom(data.labeled, recipe.size),
      spin: recipe.augment.spin ?? chooseSpin(data.labeled),
      filters: recipe.augment.filters ?? (recipe.detector === "rtdetr-soilcuc" ? 0.01 : 0),
    },
    classes: data.classes,
    labeled,
    unlabeled: data.unlabeled.map((photo) => scaledPhoto(photo, recipe.size)),
    series: data.series ?? [],
    viewSide,
    viewsPerPhoto: Math.max(1, Math.round(meanArea / viewSide ** 2)),
    objectSide: objectSide(data.labeled, recipe.size, 0.99),
  };
}

export function stepsInEpochs({ labeled, viewsPerPhoto, recipe }: Plan, epochs: number): number {
  return Math.ceil((epochs * labeled.length * viewsPerPhoto) / recipe.batch);
}
