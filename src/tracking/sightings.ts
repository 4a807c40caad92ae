import { center, iou, type Box, type Detection, type Point } from "../boxes/box.js";
import { clamp } from "../lists/numbers.js";
import { PointGrid } from "./grid.js";

/** What a model's classes mean for a seed. */
export interface Staging {
  /** By class: 0 for ungerminated, 1 and up for the ordered stages, undefined for no seed at all. */
  stageOfClass: (number | undefined)[];
  /** Stages after germination. */
  stages: number;
  /** By class: the score from which the model counts an object. */
  thresholds: number[];
}

/** One object in one photo, whatever classes it was given. `x` and `y` are its box's centre. */
export interface Sighting extends Box, Point {
  /** By stage: the best score. */
  evidence: number[];
  /** The stage with the best score. */
  stage: number;
  /** The best score as a multiple of its class's threshold. From 1 up, the object is surely there. */
  strength: number;
}

/** Boxes of different classes that overlap this much are two opinions on one object. */
const SAME_OBJECT_IOU = 0.55;
/**
 * Thresholds are fitted to counting in single photos. That of a class which is always outscored can
 * end up near 0, and a high one would drop a seed that all the other photos vouch for.
 */
const THRESHOLD_RANGE = { least: 0.15, most: 0.45 };

/** The evidence for a stage that got no box at all. */
export const UNSEEN_EVIDENCE = 0.035;

export function isConfident(sighting: Sighting): boolean {
  return sighting.strength >= 1;
}

export function longSide(box: Box): number {
  return Math.max(box.x2 - box.x1, box.y2 - box.y1);
}

/** Merges each object's boxes into one sighting, best first. */
export function sightingsOf(detections: Iterable<Detection>, staging: Staging): Sighting[] {
  const { least, most } = THRESHOLD_RANGE;
  const thresholds = staging.thresholds.map((each) => clamp(each, least, most));
  const all: Sighting[] = [];
  const none = Array.from({ length: staging.stages + 1 }, () => UNSEEN_EVIDENCE);
  for (const detection of detections) {
    const { x1, y1, x2, y2, classId, score } = detection;
    const stage = staging.stageOfClass[classId];
    if (stage === undefined || !(x2 > x1 && y2 > y1)) continue;
    const strength = score / thresholds[classId]!;
    const evidence = none.slice();
    evidence[stage] = score;
    const { x, y } = center(detection);
    all.push({ x1, y1, x2, y2, x, y, evidence, strength, stage });
  }
  all.sort((a, b) => b.evidence[b.stage]! - a.evidence[a.stage]!);
  const grid = new PointGrid(all);
  const merged = new Array<boolean>(all.length).fill(false);
  return all.filter((sighting, index) => {
    if (merged[index]) return false;
    for (const other of grid.within(sighting, 0)) {
      const weaker = all[other]!;
      if (other <= index || merged[other] || iou(sighting, weaker) < SAME_OBJECT_IOU) continue;
      // Two boxes of one stage have already passed the detector's own suppression.
      if (weaker.stage === sighting.stage && isConfident(weaker)) continue;
      merged[other] = true;
      sighting.strength = Math.max(sighting.strength, weaker.strength);
      addEvidence(sighting, weaker, 1);
    }
    return true;
  });
}

export function addEvidence(to: Sighting, from: Sighting, weight: number): void {
  to.evidence[from.stage] = Math.max(to.evidence[from.stage]!, weight * from.evidence[from.stage]!);
}
