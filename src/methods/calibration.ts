import type { Source } from "../augment/training-views.js";
import { area, type Box, type Detection } from "../boxes/box.js";
import { fuseBoxes } from "../boxes/fusion.js";

/** One region's detections under each test-time view, in the photo's own orientation. */
export interface Sighting {
  region: Box;
  views: Detection[][];
}

export interface CalibrationSettings {
  countRatio: number;
  lowestThreshold: number;
  fusionIou: number;
}

const CANDIDATES = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];

/** Thresholds apply before fusion, and the fused boxes are not filtered again. */
export function fuseViews(
  { views }: Sighting,
  thresholds: readonly number[],
  iou: number,
): Detection[] {
  const confident = views.map((boxes) =>
    boxes.filter((box) => box.score >= thresholds[box.classId]!),
  );
  return fuseBoxes(confident, { iou });
}

/** Each class's boxes per pixel, which is their count per photo made to hold for parts of photos. */
export function densities(
  regions: readonly Pick<Source, "region" | "boxes">[],
  classCount: number,
): number[] {
  const pixels = regions.reduce((sum, { region }) => sum + area(region), 0);
  const counts = new Array<number>(classCount).fill(0);
  for (const { boxes } of regions) for (const { classId } of boxes) counts[classId]!++;
  return counts.map((count) => count / pixels);
}

/**
 * For each class, the threshold that makes fused boxes about `countRatio` times as dense as the
 * labels are. Of equally good thresholds the highest wins.
 */
export function calibrate(
  sightings: readonly Sighting[],
  labeledDensities: readonly number[],
  { countRatio, lowestThreshold, fusionIou }: CalibrationSettings,
): number[] {
  const candidates = [lowestThreshold, ...CANDIDATES.filter((value) => value > lowestThreshold)];
  const reached = candidates.map((candidate) => {
    const thresholds = labeledDensities.map(() => candidate);
    const fused = sightings.map((sighting) => ({
      region: sighting.region,
      boxes: fuseViews(sighting, thresholds, fusionIou),
    }));
    return densities(fused, labeledDensities.length);
  });
  return labeledDensities.map((density, classId) => {
    const misses = reached.map((byClass) => Math.abs(byClass[classId]! - countRatio * density));
    return candidates[misses.lastIndexOf(Math.min(...misses))]!;
  });
}
