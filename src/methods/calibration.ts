import type { Labels, Source } from "../augment/training-views.js";
import {
  area,
  type Box,
  type Detection,
  type LabeledBox,
  SIZE_BANDS,
  withSizeBand,
} from "../boxes/box.js";
import { fuseBoxes } from "../boxes/fusion.js";
import { nonMaxSuppression } from "../boxes/nms.js";
import type { CalibrationConfig } from "./config.js";
import type { MethodContext } from "./method.js";

const CANDIDATES = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
/** Boxes that overlap by more than this, of whatever class, are taken for one object. */
export const SAME_OBJECT = { iou: 0.5, acrossClasses: true };
/** Boxes from this score on are doubtful, where they are not labels. */
export const DOUBTFUL_SCORE = 0.1;

type Grouping = Pick<CalibrationConfig, "cautious">;

/**
 * The boxes of a group share a threshold. It is a class or, when cautious, a band of size within
 * one: large objects score higher, and would crowd the small ones out of the labels.
 */
function groupOf(box: LabeledBox, { cautious }: Grouping): number {
  return cautious ? box.classId * SIZE_BANDS + withSizeBand(box).sizeBand! : box.classId;
}

/** One region's labels at any thresholds, which are by group. */
export type LabelsAt = (thresholds: readonly number[]) => Labels;

/**
 * From a region's detections under each test-time view. A doubtful box that is merely ignored
 * creeps up in score until it is counted, so a detector that `heedsDoubt` learns the box's own score.
 */
export function pseudoLabels(
  views: Detection[][],
  { cautious, fusionIou }: CalibrationConfig,
  heedsDoubt: boolean,
): LabelsAt {
  const objects = cautious && nonMaxSuppression(fuseBoxes(views, SAME_OBJECT), SAME_OBJECT);
  return (thresholds) => {
    const isSure = (box: Detection): boolean =>
      box.score >= thresholds[groupOf(box, { cautious })]!;
    if (!objects) {
      // As in the paper: thresholds apply before fusion, and the fused boxes are not filtered again.
      const sure = views.map((boxes) => boxes.filter(isSure));
      return { boxes: fuseBoxes(sure, { iou: fusionIou }), ignored: [] };
    }
    const sure = objects.filter(isSure);
    const doubtful = objects.filter((box) => !isSure(box) && box.score >= DOUBTFUL_SCORE);
    if (!heedsDoubt) return { boxes: sure, ignored: doubtful };
    const chances = doubtful.map((box) => ({ ...box, chance: box.score }));
    return { boxes: [...sure, ...chances], ignored: [] };
  };
}

/** Doubtful boxes are no labels. */
export function sureLabels({ boxes }: Pick<Labels, "boxes">): Labels["boxes"] {
  return boxes.filter(({ chance }) => chance === undefined);
}

/** Each group's labels per pixel, which is their count per photo made to hold for parts of photos. */
export function densities(
  regions: readonly Pick<Source, "region" | "boxes">[],
  classCount: number,
  grouping: Grouping = {},
): number[] {
  const pixels = regions.reduce((sum, { region }) => sum + area(region), 0);
  const counts = new Array<number>(classCount * (grouping.cautious ? SIZE_BANDS : 1)).fill(0);
  for (const box of regions.flatMap(sureLabels)) counts[groupOf(box, grouping)]!++;
  return counts.map((count) => count / pixels);
}

/**
 * For each group, the threshold that makes fused boxes about `countRatio` times as dense as the
 * labels are. Of equally good thresholds the highest wins.
 */
export function calibrate(
  regions: readonly { region: Box; labelsAt: LabelsAt }[],
  { labeled, classes }: Pick<MethodContext, "labeled" | "classes">,
  settings: CalibrationConfig,
): number[] {
  const { countRatio, lowestThreshold: lowest, highestThreshold: highest } = settings;
  const candidates = [lowest, ...CANDIDATES.filter((value) => value > lowest && value <= highest)];
  const known = densities(labeled, classes.length, settings);
  const reached = candidates.map((candidate) => {
    const thresholds = known.map(() => candidate);
    const found = regions.map(({ region, labelsAt }) => ({ region, ...labelsAt(thresholds) }));
    return densities(found, classes.length, settings);
  });
  return known.map((density, group) => {
    const misses = reached.map((byGroup) => Math.abs(byGroup[group]! - countRatio * density));
    return candidates[misses.lastIndexOf(Math.min(...misses))]!;
  });
}
