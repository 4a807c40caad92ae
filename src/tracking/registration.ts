import { area, distance } from "../boxes/box.js";
import { assign, type Assignment, type Match } from "./assignment.js";
import { guessPoses } from "./pose-search.js";
import { fitPose, toPhoto, zoomOf, type Pose } from "./pose.js";
import { isConfident, longSide, type Sighting } from "./sightings.js";
import { placeAtEdges, type Track } from "./track.js";

export interface Registration extends Assignment {
  pose: Pose;
  /** About the number of seeds that are exactly where the pose puts them. */
  support: number;
}

/** How the photo before turned out. `fit` is its support as a share of the seeds. */
export interface Previous {
  pose: Pose;
  fit: number;
}

const MAX_ROUNDS = 5;
/** How far the seeds move, in diameters, under a pose that has settled and under a sudden move. */
const SETTLED = 0.08;
const SUDDEN = 0.2;
/** Where the support falls below this share of the last photo's, the dish may have been moved. */
const DOUBTFUL_SHARE = 0.6;
/** Two points fit any other two that are as far apart. */
const SEEDS_FOR_SEARCH = 3;

function closeness(offset: number, tolerance: number): number {
  const root = 1 / (1 + (offset * offset) / (tolerance * tolerance));
  return root * root;
}

function supportOf(matches: readonly Match[]): number {
  let support = 0;
  for (const { expected, sighting, offset } of matches) {
    const wentBack = expected.track.sprouted > 0.7 && sighting.stage === 0;
    // The edges of a long seedling's box are too unsteady to place its seed exactly.
    const tolerance = 0.25 + (0.1 * longSide(expected.outline)) / expected.size;
    support += closeness(offset, tolerance) * Math.min(1, sighting.strength) * (wentBack ? 0.3 : 1);
  }
  return support;
}

function refit(matches: readonly Match[], prior: Pose): Pose {
  const pairs = matches.map(({ expected, sighting, offset }) => {
    const bodyShare = Math.min(1, (4 * expected.halfWidth * expected.halfHeight) / area(sighting));
    return {
      from: expected.track.body,
      to: placeAtEdges(expected, sighting),
      weight: closeness(offset, 0.6) * bodyShare ** 2 * Math.min(1, sighting.strength),
    };
  });
  return fitPose(pairs, prior, 1.5 * (matches[0]?.expected.track.size ?? 0));
}

/** Whether the seeds lie within `diameters` of the same places under both poses, on average. */
function isNear(tracks: readonly Track[], a: Pose, b: Pose, diameters: number): boolean {
  let slack = 0;
  for (const { body, size } of tracks) {
    slack += diameters * size * zoomOf(a) - distance(toPhoto(a, body), toPhoto(b, body));
  }
  return slack >= 0;
}

/** Matches and refits in turn, from a pose that is roughly right. */
function settle(
  tracks: readonly Track[],
  sightings: readonly Sighting[],
  start: Pose,
): Registration {
  for (let round = 1, pose = start; ; round++) {
    const expectations = tracks.map((track) => track.expectAt(pose));
    const assignment = assign(expectations, sightings);
    const fitted = refit(assignment.matches, pose);
    if (isNear(tracks, pose, fitted, SETTLED) || round === MAX_ROUNDS) {
      return { ...assignment, pose: fitted, support: supportOf(assignment.matches) };
    }
    pose = fitted;
  }
}

/**
 * Finds where the dish lies in a photo and which box belongs to which track. `landmarks` are the
 * tracks that should be in view. The dish is taken to have drifted at most, unless a nudge or a
 * turn explains clearly more of them.
 */
export function register(
  tracks: readonly Track[],
  landmarks: readonly Track[],
  sightings: readonly Sighting[],
  { pose: prior, fit }: Previous,
): Registration {
  const drifted = settle(tracks, sightings, prior);
  const confident = sightings.filter(isConfident);
  const possible = Math.min(landmarks.length, confident.length);
  if (possible < SEEDS_FOR_SEARCH) return drifted;
  // Seeds sown in rows also fit well one row further on, so any sudden move is checked.
  const isSudden = !isNear(landmarks, prior, drifted.pose, SUDDEN);
  const enough = DOUBTFUL_SHARE * Math.max(0.5, fit) * possible;
  if (drifted.support >= enough && !isSudden) return drifted;

  // Such rows fit under several turns as well, of which the smallest is the likeliest.
  const merit = ({ support, pose }: Registration): number => {
    const turn = Math.atan2(pose.sin, pose.cos) - Math.atan2(prior.sin, prior.cos);
    return support * (0.96 + 0.04 * Math.cos(turn));
  };
  const bestOf = (current: Registration, guesses: Pose[]): Registration => {
    const moved = guesses
      .map((guess) => settle(tracks, sightings, guess))
      .reduce((best, next) => (merit(next) > merit(best) ? next : best));
    const isClearlyBetter =
      merit(moved) > 1.08 * current.support + 1 && moved.support > Math.max(2, 0.35 * possible);
    return isClearlyBetter ? moved : current;
  };
  const nudged = bestOf(drifted, guessPoses(landmarks, confident, prior, false));
  if (nudged.support >= 1.25 * enough) return nudged;
  return bestOf(nudged, guessPoses(landmarks, confident, prior, true));
}
