// Time as a teacher. In a time-lapse an object stays put and its class only moves on, so its track
// fills in missed boxes, drops flickering ones, corrects classes and carries the user's labels.
import type { Labels } from "../augment/training-views.js";
import {
  area,
  boundsOf,
  type Box,
  byFallingScore,
  type Detection,
  iou,
  shareInside,
} from "../boxes/box.js";
import { orderStatistic, sumOf } from "../lists/numbers.js";
import { findChangePoints, oddsReached } from "../tracking/change-point.js";
import { looksAt } from "../tracking/dish.js";
import { type Followed, followObjects, showSameSeeds } from "../tracking/follow.js";
import { isConfident, type Sighting, sightingsOf, type Staging } from "../tracking/sightings.js";
import { joinSeedlings } from "../tracking/seedlings.js";
import type { Track } from "../tracking/track.js";

/** One photo of a series. */
export interface Frame {
  /** In any unit. */
  time: number;
  /** The teacher's or, with a score of 1, the user's. */
  detections: Detection[];
  isLabeled: boolean;
}

export const LEAST_FRAMES = 4;
/** An object is seen in this share of the frames from its first to its last. */
const STEADY_SHARE = 0.6;
/** And it is confident in this share of those. */
const CONFIDENT_SHARE = 0.25;
/** In a time-lapse, such objects make this share of the confident boxes. */
const FOLLOWED_SHARE = 0.6;
/** A stage has begun to show where its score has these odds, and this many times the usual ones. */
const ONSET = { odds: 0.1, rise: 1.5 };
const SAME_PLACE_IOU = 0.3;
/** The teacher's box differs from the user's by this little where the object has not changed. */
const UNCHANGED_IOU = 0.8;
/** Of a box's area. */
const LEAST_GROWTH = 1.3;
/** A box with this share of its seed cuts it. With less, the seed has been pushed along. */
const CUT_SEED = { least: 0.3, most: 0.9 };

/** Following objects through unrelated photos is slow, so three pairs of neighbours are tried first. */
function mayBeOneScene(photos: Sighting[][]): boolean {
  if (photos.length < LEAST_FRAMES) return false;
  const verdicts = [1, photos.length >> 1, photos.length - 1].map((at) =>
    showSameSeeds(photos[at - 1]!, photos[at]!),
  );
  return verdicts.includes(true) || !verdicts.includes(false);
}

function isSteady({ frames, firstFrame, lastFrame }: Track): boolean {
  return frames.length >= Math.max(LEAST_FRAMES, STEADY_SHARE * (lastFrame - firstFrame + 1));
}

/** A crumb is as steady as a seed, but seldom scores like one. */
function isConvincing({ frames: seen, confidentSightings }: Track, frames: Frame[]): boolean {
  return (
    seen.some((frame) => frames[frame]!.isLabeled) ||
    confidentSightings >= Math.max(2, CONFIDENT_SHARE * seen.length)
  );
}

/**
 * A model that was shown long roots is late to see short ones. So from the look at which it is sure,
 * this walks back to where the evidence first rose above the seed's own usual.
 */
function onsetOf({ sightings }: Track, stage: number, sure: number): number {
  if (sure === sightings.length) return sure;
  const odds = sightings.map(({ evidence }) => oddsReached(evidence, stage));
  const usual = orderStatistic(odds.slice(0, sure), 0.25);
  const least = Math.max(ONSET.odds, ONSET.rise * usual);
  return odds.findLastIndex((each, at) => at < sure && each < least) + 1;
}

/** For each track and stage, the first frame from which it has reached that stage. */
function stageStarts(tracks: Track[], frames: Frame[], stages: number): number[][] {
  const times = frames.map(({ time }) => time);
  const byStage = Array.from({ length: stages }, (_, earlier) => {
    const stage = earlier + 1;
    const looks = tracks.map((track) => looksAt(track, stage, false));
    return findChangePoints(looks, times).map(({ index }, at) => {
      const track = tracks[at]!;
      let start = track.frames[onsetOf(track, stage, index)] ?? Infinity;
      // The user's word holds for all later frames, or for all earlier ones.
      track.frames.forEach((frame, look) => {
        if (!frames[frame]!.isLabeled) return;
        const isReached = track.sightings[look]!.stage >= stage;
        start = isReached ? Math.min(start, frame) : Math.max(start, frame + 1);
      });
      return start;
    });
  });
  return tracks.map((_, at) => byStage.map((starts) => starts[at]!));
}

/**
 * Where most seeds grow once they germinate, those that never do. A speck beside a seed passes for
 * a root in every frame, and teaching that would make the teacher sure of it.
 */
function stalledAmong(tracks: Track[], starts: number[][]): Set<Track> {
  const growths = tracks.flatMap((track, at) => {
    const first = track.frames.findIndex((frame) => frame >= starts[at]![0]!);
    if (first < 1 || track.frames.length - first < LEAST_FRAMES) return [];
    const areas = track.sightings.map(area);
    const bare = orderStatistic(areas.slice(0, first), 0.5);
    return [{ track, hasGrown: Math.max(...areas.slice(first)) > LEAST_GROWTH * bare }];
  });
  const stalled = growths.filter(({ hasGrown }) => !hasGrown).map(({ track }) => track);
  return new Set(2 * stalled.length < growths.length ? stalled : []);
}

function corners({ x1, y1, x2, y2 }: Box): Box {
  return { x1, y1, x2, y2 };
}

/** The best detection of a class that holds `box` and is not far larger. */
function boxOfClass(detections: Detection[], classId: number, box: Box): Box | undefined {
  const fits = (each: Detection): boolean =>
    each.classId === classId && shareInside(box, each) > 0.7 && iou(box, each) > 0.15;
  return byFallingScore(detections.filter(fits))[0];
}

/** A weak teacher boxes a young seedling by its root, and would go on to count its seed as well. */
function holding(seedling: Box, seed: Box): Box {
  const cover = shareInside(seed, seedling);
  if (cover < CUT_SEED.least || cover > CUT_SEED.most) return seedling;
  return boundsOf(
    [seedling, seed].flatMap(({ x1, y1, x2, y2 }) => [
      { x: x1, y: y1 },
      { x: x2, y: y2 },
    ]),
  );
}

/** The boxes that the user drew around a track at one stage, as they would lie in `frame`. Nearest first. */
function drawnBoxes(
  track: Track,
  { frame, stage }: { frame: number; stage: number },
  frames: Frame[],
  { poses }: Followed,
): Box[] {
  return track.frames
    .filter((each, look) => frames[each]!.isLabeled && track.sightings[look]!.stage === stage)
    .toSorted((a, b) => Math.abs(a - frame) - Math.abs(b - frame))
    .map((each) => track.boxIn(frame, poses, each));
}

/** Whether the user left its place unlabelled in the midst of its track. */
function isDisowned(track: Track, frames: Frame[], { poses }: Followed): boolean {
  return frames.some(
    ({ isLabeled, detections }, frame) =>
      isLabeled &&
      frame > track.firstFrame &&
      frame < track.lastFrame &&
      detections.every((label) => iou(label, track.boxIn(frame, poses)) < SAME_PLACE_IOU),
  );
}

/**
 * The labels of each frame, which are in time order. They are undefined for a frame that does not
 * match the others, and for all where the photos are no time-lapse. `staging` gives each class a
 * stage of its own.
 */
export function labelsFromTracks(all: Frame[], staging: Staging): (Labels | undefined)[] {
  const sighted = all.map(({ detections }) => sightingsOf(detections, staging));
  const result: (Labels | undefined)[] = all.map(() => undefined);
  if (!mayBeOneScene(sighted)) return result;
  const followed = followObjects(sighted, false);
  const frames = followed.photos.map((at) => all[at]!);
  const steady = followed.tracks.filter(isSteady);
  const confident = sighted.flat().filter(isConfident).length;
  if (sumOf(steady, (track) => track.confidentSightings) <= FOLLOWED_SHARE * confident)
    return result;

  const explained = new Set<Sighting>(steady.flatMap(({ sightings }) => sightings));
  const objects = joinSeedlings(steady, followed.poses).filter(
    (track) => !isDisowned(track, frames, followed),
  );
  const starts = stageStarts(objects, frames, staging.stages);
  const stalled = stalledAmong(objects, starts);
  followed.photos.forEach((photo, frame) => {
    const strays = sighted[photo]!.filter((each) => isConfident(each) && !explained.has(each));
    const labels: Labels = { boxes: [], ignored: strays.map(corners) };
    objects.forEach((track, at) => {
      const seen = track.sightings[track.frames.indexOf(frame)];
      const box = corners(seen ?? track.boxIn(frame, followed.poses));
      // Before and after its track it may be hidden, or missed.
      const isThere = frame >= track.firstFrame && frame <= track.lastFrame;
      if (!isThere || !isConvincing(track, frames)) return void labels.ignored.push(box);
      const stage = starts[at]!.filter((start) => start <= frame).length;
      if (stage > 0 && stalled.has(track)) return void labels.ignored.push(box);
      const classId = staging.stageOfClass.indexOf(stage);
      // A box of another class may lack the root, or have one too many.
      const own =
        seen?.stage === stage ? seen : boxOfClass(frames[frame]!.detections, classId, box);
      const lastBare = Math.min(...starts[at]!) - 1;
      const wasBare = stage > 0 && lastBare >= track.firstFrame;
      const whole =
        own && wasBare ? holding(own, track.boxIn(frame, followed.poses, lastBare)) : own;
      const found = whole ?? box;
      const drawn = drawnBoxes(track, { frame, stage }, frames, followed).find(
        (each) => iou(each, found) >= UNCHANGED_IOU,
      );
      const isLoose = !own && !drawn;
      labels.boxes.push({ ...corners(drawn ?? found), classId, ...(isLoose && { isLoose }) });
    });
    result[photo] = labels;
  });
  return result;
}
