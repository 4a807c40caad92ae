// What suits each family in a run of minutes. The published values are for days on GPUs.
import {
  type DetectorConfig,
  type Family,
  familyOf,
  type Network,
  resNetDepth,
  settingsOf,
  settle,
} from "../detectors/config.js";
import type { DetectorName } from "../detectors/names.js";

export interface FamilyDefaults {
  /** AdamW's peak rate. */
  learningRate: number;
  /** Of the pixels in a step of YOLO. A heavy network learns more from more, smaller steps. */
  stepShare: number;
  /** A crop's least side, in pixels and in long objects. A DETR's crop is also its search window. */
  crop: { pixels: number; objects: number };
}

const DENSE_CROP = { pixels: 128, objects: 1 };
const WINDOW_CROP = { pixels: 160, objects: 2 };

const DEFAULTS: Record<Family, FamilyDefaults> = {
  sprout: { learningRate: 2e-3, stepShare: 0.5, crop: DENSE_CROP },
  yolo: { learningRate: 3e-3, stepShare: 1, crop: DENSE_CROP },
  fcos: { learningRate: 5e-4, stepShare: 0.5, crop: DENSE_CROP },
  "faster-rcnn": { learningRate: 5e-4, stepShare: 0.5, crop: DENSE_CROP },
  rtdetr: { learningRate: 6e-4, stepShare: 0.5, crop: WINDOW_CROP },
  "deformable-detr": { learningRate: 3e-4, stepShare: 0.25, crop: WINDOW_CROP },
};

/** At the small ones' rate, a wide and deep YOLO stalls. */
const HEAVY_YOLO = { ...DEFAULTS.yolo, learningRate: 5e-4, stepShare: 0.5 };

/** A DETR gets a query for each square of this side in its window. */
const QUERY_SIDE = 20;

export function defaultsFor(detector: DetectorName): FamilyDefaults {
  return /^yolo.*[mlxc]$/.test(detector) ? HEAVY_YOLO : DEFAULTS[familyOf(detector)];
}

/** Of the learning rate, for a backbone that starts from `weights`. */
export function backboneRateShare(weights = "none"): number {
  return weights === "none" ? 1 : 0.3;
}

/** Those of another detector's settings that `detector` has too. */
export function settingsFor(detector: DetectorName, other: Network): Network {
  const own: string[] = settingsOf(detector);
  return Object.fromEntries(Object.entries(other).filter(([key]) => own.includes(key)));
}

/** The ImageNet weights that fit a detector's backbone, by their name on Hugging Face. */
export function publishedBackbone(
  detector: DetectorName,
  { width = 1 }: Network,
): string | undefined {
  const fits = width === 1 && !["yolo", "rtdetr"].includes(familyOf(detector));
  return fits ? `timm/resnet${resNetDepth(detector)}.a1_in1k` : undefined;
}

/** Every setting that applies is spelt out, so that a model outlives a change of defaults. */
export function detectorConfig(
  {
    detector: name,
    network,
    weights,
  }: { detector: DetectorName; network: Network; weights: string },
  classCount: number,
  viewSide: number,
): DetectorConfig {
  const settled = settle({
    queries: Math.min(300, Math.max(30, Math.round((viewSide / QUERY_SIDE) ** 2))),
    matches: 3,
    ...(weights === "none" && { frozenNorm: false }),
    ...{ ...network, name, classCount },
  });
  const settings = settingsOf(name);
  return {
    ...Object.fromEntries(settings.map((setting) => [setting, settled[setting]])),
    ...{ name, classCount, ...(settings.includes("queries") && { window: viewSide }) },
  };
}
