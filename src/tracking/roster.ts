import { distance, grown, shareInside } from "../boxes/box.js";
import { mean, orderStatistic } from "../lists/numbers.js";
import type { Followed } from "./follow.js";
import { PointGrid } from "./grid.js";
import { joinSeedlings } from "./seedlings.js";
import { isConfident, longSide } from "./sightings.js";
import type { Track } from "./track.js";

export interface Roster {
  seeds: Track[];
  /** Convincing tracks that were left out because the tray holds no more than was sown. */
  surplus: number;
}

interface Ranked {
  track: Track;
  /** From 0 to 1. */
  credibility: number;
}

type OffshootTest = (track: Track, reach: number) => boolean;

/** A track is a seed from this credibility up, and may fill a place on the sheet from half of it. */
const CREDIBLE = 0.5;
/** How far from its track's end a seed is looked for, in diameters. */
const MAX_MOVE = 6;
/** How far beyond a seedling's box its root may come up again, in diameters. */
const ROOT_REACH = 2.5;
const TOUCHING = 0.25;
/** An object that scores under this share of what its dish's seeds do may be debris. */
const SEEDLIKE_SCORE = 0.85;

/** The frames in which every seed that lies in the open should have been seen at least once. */
function openingFrames(frames: number): number {
  return Math.min(Math.ceil(frames / 2), Math.max(3, Math.ceil(frames / 10)));
}

/** The share of the frames from `from` up to `to` in which the model would have counted it. */
function presence(track: Track, from: number, to: number): number {
  let confident = 0;
  for (let at = 0; at < track.frames.length && track.frames[at]! < to; at++) {
    if (track.frames[at]! >= from && isConfident(track.sightings[at]!)) confident++;
  }
  return confident / Math.max(1, to - from);
}

function startsSprouted(track: Track): boolean {
  const first = track.sightings.slice(0, 3);
  return first.filter(({ stage }) => stage > 0).length > first.length / 2;
}

/** Joins each track that starts late to one that ended just then nearby: the seed was moved. */
function joinMoved(tracks: readonly Track[], frames: number): Track[] {
  const isSteady = (track: Track): boolean =>
    track.confidentSightings >= Math.min(3, frames / 3) &&
    presence(track, track.firstFrame, track.lastFrame + 1) >= CREDIBLE;
  const steady = tracks.filter(isSteady);
  const grid = new PointGrid(steady.map(({ body }) => ({ x: body.x, y: body.y })));
  const heirs = new Map<Track, Track>();
  for (const late of steady) {
    let nearest: Track | undefined;
    let reach = MAX_MOVE * late.size;
    for (const index of grid.near(late.origin, reach)) {
      const ended = heirs.get(steady[index]!) ?? steady[index]!;
      const pause = late.firstFrame - ended.lastFrame;
      const apart = distance(ended.body, late.origin);
      if (ended.firstFrame >= late.firstFrame || pause < 1 || pause > 3 || apart >= reach) continue;
      // A neighbour's root that grows over a seed is not that seed germinating.
      if (startsSprouted(late) !== ended.sprouted > 0.5 && apart > 1.5 * late.size) continue;
      [nearest, reach] = [ended, apart];
    }
    if (!nearest) continue;
    nearest.absorb(late);
    heirs.set(late, nearest);
  }
  return tracks.filter((track) => !heirs.has(track));
}

/** Tells whether a track began on, or within `reach` diameters of, a seedling that was there. */
function offshootTest({ tracks, poses }: Followed): OffshootTest {
  const seedlings = tracks.filter((track) => track.confidentSightings >= 2);
  const grid = new PointGrid(seedlings.map(({ body }) => body));
  const longest = orderStatistic(
    seedlings.map(({ sightings }) => longSide(sightings.at(-1)!)),
    0.95,
  );
  return (track, reach) => {
    const start = track.sightings[0]!;
    return grid.near(track.origin, longest + (reach + 1) * track.size).some((index) => {
      const parent = seedlings[index]!;
      if (parent.firstFrame >= track.firstFrame) return false;
      if (parent.sightings[parent.sightingUpTo(track.firstFrame)]!.stage === 0) return false;
      const zone = grown(parent.boxIn(track.firstFrame, poses), reach * parent.size);
      return shareInside(start, zone) > 0.5;
    });
  };
}

/** Seeds in the open are there from the start. What turns up later is mould, a droplet or a root. */
function credibilityInTheOpen(track: Track, frames: number, isOffshoot: () => boolean): number {
  const opening = openingFrames(frames);
  const throughout = presence(track, 0, frames);
  if (track.firstFrame < opening) {
    const early = presence(track, 0, Math.min(frames, 2 * opening));
    return startsSprouted(track) && isOffshoot() ? 0.4 * throughout : Math.max(early, throughout);
  }
  const sinceFound = presence(track, track.firstFrame, Math.max(frames, track.firstFrame + 3));
  if (startsSprouted(track)) return sinceFound * (isOffshoot() ? 0.2 : 0.45);
  // Only a seed goes on to germinate.
  return track.sprouted > 0.7 ? sinceFound : Math.max(0.7 * throughout, 0.4 * sinceFound);
}

/** The mean score of its first sightings, when the seeds of a dish still look alike. */
function earlyScore({ sightings }: Track, frames: number): number {
  const early = sightings.slice(0, 2 * openingFrames(frames));
  return mean(early.map(({ evidence, stage }) => evidence[stage]!));
}

/**
 * A crumb passes the threshold in every photo, but with a far lower score than the seeds, and it
 * never sprouts. Seeds that touch score low too, so only objects that lie alone are doubted.
 */
function doubtDebris(ranked: Ranked[], frames: number): Ranked[] {
  const credible = ranked.flatMap(({ track, credibility }) =>
    credibility >= CREDIBLE ? [track] : [],
  );
  if (credible.length === 0) return ranked;
  const usual = orderStatistic(
    credible.map((track) => earlyScore(track, frames)),
    0.5,
  );
  const grid = new PointGrid(credible.map(({ origin }) => origin));
  return ranked.map(({ track, credibility }) => {
    const hasGrown = track.sprouted > 0.5 && track.confidentSightings > 0.75 * frames;
    const isCrowded = grid
      .near(track.origin, (1 + TOUCHING) * track.size)
      .some((at) => credible[at] !== track);
    if (hasGrown || isCrowded) return { track, credibility };
    const likeness = Math.min(1, earlyScore(track, frames) / usual / SEEDLIKE_SCORE);
    // It may still fill a place on the sheet that nothing else does.
    const least = Math.min(credibility, CREDIBLE / 2);
    return { track, credibility: Math.max(least, credibility * likeness ** 2) };
  });
}

/** Among seeds that all start small, a long "seedling" that never grows is a rim or a fibre. */
function rankInTheOpen(
  tracks: readonly Track[],
  frames: number,
  isOffshoot: OffshootTest,
): Ranked[] {
  const byPresence = tracks.map((track) => ({
    track,
    credibility: credibilityInTheOpen(track, frames, () => isOffshoot(track, ROOT_REACH)),
  }));
  const ranked = doubtDebris(byPresence, frames);
  const credible = ranked.filter(({ credibility }) => credibility >= CREDIBLE);
  const unsprouted = credible.filter(({ track }) => !startsSprouted(track));
  if (unsprouted.length < 0.75 * credible.length) return ranked;
  const lengthAt = (track: Track, index: number): number => longSide(track.sightings.at(index)!);
  const seedLength = orderStatistic(
    unsprouted.map(({ track }) => lengthAt(track, 0)),
    0.5,
  );
  return ranked.filter(({ track }) => {
    const isLong = startsSprouted(track) && lengthAt(track, 0) > 2 * seedLength;
    return !isLong || lengthAt(track, -1) > 1.4 * lengthAt(track, 0);
  });
}

/** A seedling that has emerged stays, whereas a crumb of soil is mistaken for one now and then. */
function credibilityInSoil(track: Track, frames: number): number {
  const start = track.frames[track.sightings.findIndex(isConfident)];
  if (start === undefined) return 0;
  const lasting = Math.min(frames, start + 2 * openingFrames(frames));
  // In a long series, a box in the very last photo alone is more often false than new.
  const end = Math.max(lasting, start + Math.min(3, Math.ceil(frames / 15)));
  return Math.max(presence(track, start, end), presence(track, start, Math.max(end, frames)));
}

function gapToNearest(track: Track, others: readonly Track[], grid: PointGrid): number {
  for (let reach = 4 * track.size; ; reach *= 2) {
    const near = grid.near(track.origin, reach).map((index) => others[index]!);
    const gap = near.reduce(
      (least, other) =>
        other === track ? least : Math.min(least, distance(other.origin, track.origin)),
      Infinity,
    );
    if (gap <= reach || near.length === others.length) return gap;
  }
}

/**
 * In soil, only its place tells a root that comes up again from a neighbouring seedling. Where the
 * other seedlings are evenly spaced, those `suspects` that stand far closer are roots.
 */
function rootsAmong(suspects: readonly Track[], others: readonly Track[]): Set<Track> {
  const grid = new PointGrid(others.map(({ origin }) => origin));
  const gaps = others.map((track) => gapToNearest(track, others, grid));
  const spacing = orderStatistic(gaps, 0.5);
  const isEven =
    others.length >= Math.max(4, suspects.length) && orderStatistic(gaps, 0.1) > 0.8 * spacing;
  return new Set(
    suspects.filter((track) => isEven && gapToNearest(track, others, grid) < spacing / 2),
  );
}

function rankInSoil(tracks: readonly Track[], frames: number, isOffshoot: OffshootTest): Ranked[] {
  const lasting = tracks
    .map((track) => ({ track, credibility: credibilityInSoil(track, frames) }))
    .filter(({ track, credibility }) => credibility >= CREDIBLE && !isOffshoot(track, TOUCHING));
  const all = lasting.map(({ track }) => track);
  const suspects = new Set(all.filter((track) => isOffshoot(track, ROOT_REACH)));
  const roots = rootsAmong(
    [...suspects],
    all.filter((track) => !suspects.has(track)),
  );
  return lasting
    .filter(({ track }) => !roots.has(track))
    .map(({ track, credibility }) => ({
      track,
      // Should more come up than were sown, suspects are the first to go.
      credibility: suspects.has(track) ? (credibility + CREDIBLE) / 2 : credibility,
    }));
}

/** Decides which tracks are seeds. `sown`, where known, settles the doubtful ones. */
export function chooseSeeds(followed: Followed, soil: boolean, sown: number | undefined): Roster {
  const frames = followed.photos.length;
  const tracks = joinMoved(joinSeedlings(followed.tracks, followed.poses), frames);
  const isOffshoot = offshootTest({ ...followed, tracks });
  const ranked = (soil ? rankInSoil : rankInTheOpen)(tracks, frames, isOffshoot);
  ranked.sort((a, b) => b.credibility - a.credibility);
  const from = (least: number): number => ranked.filter((r) => r.credibility >= least).length;
  const credible = from(CREDIBLE);
  let count = credible;
  if (sown !== undefined && soil) count = Math.min(credible, sown);
  // What is plainly there outranks the sheet, since seeds are miscounted at sowing too.
  else if (sown !== undefined) count = Math.max(from(0.8), Math.min(sown, from(CREDIBLE / 2)));
  return {
    seeds: ranked.slice(0, count).map(({ track }) => track),
    surplus: soil ? credible - count : 0,
  };
}
