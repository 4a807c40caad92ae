import { area, iou, distance } from "../boxes/box.js";
import { sumOf } from "../lists/numbers.js";
import { PointGrid } from "./grid.js";
import type { Sighting } from "./sightings.js";
import { placeAtEdges, placeInside, type Expectation } from "./track.js";

export interface Match {
  expected: Expectation;
  sighting: Sighting;
  /** How well the two suit each other, from 0 to 1. */
  affinity: number;
  /** How far, in seed diameters, the seed would have to move to lie against the box's edges. */
  offset: number;
}

export interface Assignment {
  /** At most one for each track and each sighting. */
  matches: Match[];
  /** Further boxes around a seed that already has one, such as one with and one without its root. */
  seconds: Match[];
  unexplained: Sighting[];
}

/** How far a seed may stick out of its box, in seed diameters. */
const MAX_OVERHANG = 0.65;
/** A box that suits a neighbour this much better is not passed on to a seed that was missed. */
const RUNNER_UP_SHARE = 0.55;
const SECOND_BOX_OVERHANG = 0.3;
const LEAST_AFFINITY = 0.03;

interface Candidate extends Match {
  trackIndex: number;
  sightingIndex: number;
  overhang: number;
}

/** The tracks that a box may belong to, best first. */
function candidatesFor(
  sighting: Sighting,
  sightingIndex: number,
  expectations: readonly Expectation[],
  nearby: readonly number[],
): Candidate[] {
  const candidates: Candidate[] = [];
  let least = LEAST_AFFINITY;
  for (const trackIndex of nearby) {
    const expected = expectations[trackIndex]!;
    const overhang = distance(expected, placeInside(expected, sighting)) / expected.size;
    if (overhang > MAX_OVERHANG) continue;
    const offset = distance(expected, placeAtEdges(expected, sighting)) / expected.size;
    const filled = Math.min(1, area(sighting) / (4 * expected.halfWidth * expected.halfHeight));
    const affinity =
      (1 - (overhang / MAX_OVERHANG) ** 2 * 0.8) *
      (0.5 + 0.5 / (1 + 16 * offset * offset)) *
      (0.2 + 0.8 * iou(expected.outline, sighting)) *
      Math.sqrt(filled) *
      // A faint box around the seed alone must not keep it from a clear one that has its root too.
      Math.min(1, 0.7 * sighting.strength, 0.4 + 0.3 * sighting.strength) *
      // A speck seen once must not take a box from a seed that has been there all along.
      (0.4 + 0.15 * Math.min(4, expected.track.confidentSightings));
    if (affinity < least) continue;
    least = Math.max(least, RUNNER_UP_SHARE * affinity);
    candidates.push({ expected, sighting, affinity, offset, trackIndex, sightingIndex, overhang });
  }
  if (candidates.length < 2) return candidates;
  return candidates.filter(({ affinity }) => affinity >= least).sort(byFallingAffinity);
}

function byFallingAffinity(a: Match, b: Match): number {
  return b.affinity - a.affinity;
}

/** Gives each track the box that suits it best, the clearest pairs first. */
export function assign(
  expectations: readonly Expectation[],
  sightings: readonly Sighting[],
): Assignment {
  const grid = new PointGrid(expectations);
  const margin = sumOf(expectations, ({ size }) => size / 2 / expectations.length);
  const choices = sightings.map((sighting, index) =>
    candidatesFor(sighting, index, expectations, grid.within(sighting, margin)),
  );
  const claims = new Array<number>(expectations.length).fill(0);
  for (const candidates of choices) for (const { trackIndex } of candidates) claims[trackIndex]!++;
  // Most pairs have no rival, and need no sorting.
  const uncontested: Candidate[] = [];
  const contested: Candidate[] = [];
  for (const candidates of choices) {
    for (const each of candidates) {
      (candidates.length + claims[each.trackIndex]! > 2 ? contested : uncontested).push(each);
    }
  }

  const isTrackTaken = new Array<boolean>(expectations.length).fill(false);
  const isSightingTaken = new Array<boolean>(sightings.length).fill(false);
  const matches = uncontested.concat(contested.sort(byFallingAffinity)).filter((candidate) => {
    const { trackIndex, sightingIndex } = candidate;
    if (isTrackTaken[trackIndex] || isSightingTaken[sightingIndex]) return false;
    return (isTrackTaken[trackIndex] = isSightingTaken[sightingIndex] = true);
  });
  const seconds: Match[] = [];
  const unexplained: Sighting[] = [];
  sightings.forEach((sighting, index) => {
    if (isSightingTaken[index]) return;
    const best = choices[index]![0];
    if (best && best.overhang < SECOND_BOX_OVERHANG) seconds.push(best);
    else unexplained.push(sighting);
  });
  return { matches, seconds, unexplained };
}
