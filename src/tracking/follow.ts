import { iou, distance } from "../boxes/box.js";
import { PointGrid } from "./grid.js";
import { UNMOVED, type Pose } from "./pose.js";
import { register, type Previous, type Registration } from "./registration.js";
import { addEvidence, isConfident, longSide, type Sighting } from "./sightings.js";
import { Track } from "./track.js";

export interface Followed {
  tracks: Track[];
  /** The photos that could be matched, as indices into those given. Tracks count frames in these. */
  photos: number[];
  /** By frame. */
  poses: Pose[];
}

/** A weaker box can continue a track but not start one. */
const BIRTH_STRENGTH = 0.6;
/** A track that is confident this often is kept for good; others end after as many misses. */
const ESTABLISHED = 3;
/** How far a seed can roll between two photos and keep its track, in diameters. */
const MAX_JUMP = 2;
/** A photo in which fewer of the seeds are found again shows something else. */
const LEAST_MATCHED_SHARE = 0.35;
const SEEDS_TO_TELL = 5;
const START: Previous = { pose: UNMOVED, fit: 1 };

/** Whether two photos show the same seeds, or undefined where they hold too few to tell. */
export function showSameSeeds(a: readonly Sighting[], b: readonly Sighting[]): boolean | undefined {
  const tracks = a.filter(isConfident).map((sighting) => new Track(0, sighting, UNMOVED));
  const counts = [tracks.length, b.filter(isConfident).length];
  if (Math.max(...counts) < SEEDS_TO_TELL) return undefined;
  return register(tracks, tracks, b, START).support > 0.55 * Math.max(...counts);
}

/** Gives seeds that just vanished the like boxes that just appeared beside them. */
function followJumps(
  vanished: readonly Track[],
  appeared: Set<Sighting>,
  frame: number,
  pose: Pose,
): void {
  if (vanished.length === 0 || appeared.size === 0) return;
  const boxes = [...appeared].filter(isConfident);
  const grid = new PointGrid(boxes);
  for (const track of vanished) {
    const expected = track.expectAt(pose);
    const reach = MAX_JUMP * expected.size;
    const near = grid
      .within(expected.outline, reach)
      .map((index) => boxes[index]!)
      .filter((box) => {
        const growth = longSide(box) / longSide(expected.outline);
        const isAlike = growth > 0.7 && growth < 1.4 && box.stage > 0 === track.sprouted > 0.5;
        return isAlike && appeared.has(box) && distance(box, expected) < reach;
      });
    if (near.length !== 1) continue;
    track.jump(frame, near[0]!, pose);
    appeared.delete(near[0]!);
  }
}

function extendTracks({ matches, seconds, pose }: Registration, frame: number): void {
  for (const { expected, sighting } of matches) expected.track.see(frame, sighting, expected, pose);
  for (const { expected, sighting } of seconds) {
    const { track } = expected;
    const first = track.sightings.at(-1)!;
    if (track.lastFrame === frame) addEvidence(first, sighting, Math.sqrt(iou(first, sighting)));
  }
}

function followFrom(photos: readonly Sighting[][], start: number, soil: boolean): Followed {
  const followed: Followed = { tracks: [], photos: [], poses: [] };
  let previous = START;
  for (let photo = start; photo < photos.length; photo++) {
    const sightings = photos[photo]!;
    const frame = followed.photos.length;
    const landmarks = followed.tracks.filter(
      (track) =>
        frame - track.lastFrame <= ESTABLISHED &&
        track.confidentSightings >= Math.min(ESTABLISHED, (frame - track.firstFrame + 1) / 2),
    );
    const found = register(followed.tracks, landmarks, sightings, previous);
    const possible = Math.min(landmarks.length, sightings.filter(isConfident).length);
    if (possible >= SEEDS_TO_TELL && found.matches.length < LEAST_MATCHED_SHARE * possible)
      continue;

    extendTracks(found, frame);
    const appeared = new Set(found.unexplained);
    // In soil, a box beside a seedling that was missed is more likely to be a new seedling.
    const vanished = soil ? [] : landmarks.filter(({ lastFrame }) => lastFrame < frame);
    followJumps(vanished, appeared, frame, found.pose);
    followed.tracks = followed.tracks.filter(
      (track) =>
        track.confidentSightings >= ESTABLISHED ||
        frame - track.lastFrame < ESTABLISHED + 2 * track.confidentSightings,
    );
    for (const sighting of appeared) {
      if (sighting.strength < BIRTH_STRENGTH) continue;
      followed.tracks.push(new Track(frame, sighting, found.pose));
    }
    followed.photos.push(photo);
    followed.poses.push(found.pose);
    previous = { pose: found.pose, fit: possible > 0 ? Math.min(1, found.support / possible) : 1 };
  }
  return followed;
}

/** Follows every object through a dish's photos, which are in time order. */
export function followObjects(photos: readonly Sighting[][], soil: boolean): Followed {
  const followed = followFrom(photos, 0, soil);
  // Where nothing matches the opening photos, it is they that are odd: the seeds were still being
  // laid out.
  const next = (followed.photos.at(-1) ?? 0) + 1;
  if (followed.photos.length >= photos.length / 4) return followed;
  const restarted = followFrom(photos, next, soil);
  return restarted.photos.length > followed.photos.length ? restarted : followed;
}
