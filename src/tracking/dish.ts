import type { Detection, Point } from "../boxes/box.js";
import { orderStatistic } from "../lists/numbers.js";
import { chanceReached, findChangePoints, type ChangePoint, type Look } from "./change-point.js";
import type { Clarity } from "./clarity.js";
import { followObjects } from "./follow.js";
import { murkyPhotos, obstructedPhotos, type GapReason } from "./gaps.js";
import type { Circle } from "./pose.js";
import { chooseSeeds } from "./roster.js";
import { isConfident, sightingsOf, type Sighting, type Staging } from "./sightings.js";
import type { Track } from "./track.js";

/** One photo of a dish. */
export interface Frame {
  /** Since sowing. */
  hours: number;
  /** Absent where the photo could not be read. */
  detections?: Iterable<Detection>;
  clarity?: Clarity;
}

/** When a seed reached a stage, in hours since sowing. */
export interface Outcome {
  status: "germinated" | "ungerminated" | "lost";
  /** The last time at which it was seen short of the stage; 0 if it never was. */
  after: number;
  /** The first time at which it was seen to have reached it. */
  by?: number;
  /** From 0 to 1: how surely the status is right and the time within one photo. */
  confidence: number;
}

/** `x` and `y` are in the pixels of the dish's first usable photo. */
export interface TrackedSeed extends Point {
  /** One per ordered stage. The first is germination. */
  outcomes: Outcome[];
  /** Where the seed itself lies in the photo `used[look]`, whether or not it was detected there. */
  placeAt: (look: number) => Circle;
}

export interface TrackedDish {
  seeds: TrackedSeed[];
  /** The frames that the outcomes rest on, as indices into those given. */
  used: number[];
  gaps: { frame: number; reason: GapReason }[];
  /** Whether seeds were taken to be unseen until they emerge. */
  soil: boolean;
  /** Seedlings beyond the number sown, which were left out. */
  surplus: number;
}

export interface DishSettings extends Staging {
  /** By default, a dish is soil if it starts out nearly empty and never shows its seeds. */
  soil?: boolean;
  sown?: number;
}

/** A run of misses at the end that is less likely than this means that the seed is gone. */
const LOST_CHANCE = 0.01;
/** In soil, no box at all is the evidence against emergence; it weighs as much as this score. */
const BARE_SOIL_EVIDENCE = 0.15;

function looksLikeSoil(photos: readonly Sighting[][]): boolean {
  const confident = photos.map((sightings) => sightings.filter(isConfident));
  const counts = confident.map(({ length }) => length);
  const unsprouted = confident.map((each) => each.filter(({ stage }) => stage === 0).length);
  const start = orderStatistic(counts.slice(0, Math.min(3, Math.ceil(counts.length / 4))), 0.5);
  return Math.max(start, orderStatistic(unsprouted, 0.95)) < 0.4 * orderStatistic(counts, 0.95);
}

export function looksAt(track: Track, stage: number, soil: boolean): Look[] {
  const doubt = soil && stage === 1 ? BARE_SOIL_EVIDENCE : 0;
  const seen = track.frames.map((frame, at) => ({
    frame,
    reached: chanceReached(track.sightings[at]!.evidence, stage, doubt),
  }));
  if (!soil) return seen;
  const bare = chanceReached([], stage, BARE_SOIL_EVIDENCE);
  return [
    ...Array.from({ length: track.firstFrame }, (_, frame) => ({ frame, reached: bare })),
    ...seen,
  ];
}

function outcomeOf(
  looks: readonly Look[],
  hours: readonly number[],
  { index, confidence }: ChangePoint,
): Outcome {
  const timeOf = (look: Look | undefined): number => (look ? hours[look.frame]! : 0);
  if (index < looks.length) {
    const [after, by] = [timeOf(looks[index - 1]), timeOf(looks[index])];
    // A seed that was out of sight just then deserves a look, however clear the other photos are.
    const unseen = looks[index]!.frame - (looks[index - 1]?.frame ?? -1) - 1;
    return { status: "germinated", after, by, confidence: confidence * (unseen > 2 ? 0.7 : 1) };
  }
  const last = looks.at(-1)!;
  const misses = hours.length - 1 - last.frame;
  const missRate = 1 - (looks.length + 0.5) / (last.frame + 2);
  return misses >= 2 && missRate ** misses < LOST_CHANCE
    ? { status: "lost", after: timeOf(last), confidence: confidence / 2 }
    : { status: "ungerminated", after: hours.at(-1)!, confidence };
}

/** A later stage cannot be reached before an earlier one. */
function inStageOrder(outcomes: Outcome[]): Outcome[] {
  for (let stage = 1; stage < outcomes.length; stage++) {
    const earlier = outcomes[stage - 1]!;
    if ((outcomes[stage]!.by ?? Infinity) < (earlier.by ?? Infinity)) outcomes[stage] = earlier;
  }
  return outcomes;
}

/** Follows the seeds of one dish through its frames, which are in time order, and times each. */
export function trackDish(frames: readonly Frame[], settings: DishSettings): TrackedDish {
  const gaps: TrackedDish["gaps"] = [];
  let used = frames.map((_, frame) => frame);
  const leaveOut = (reasonOf: (frame: number, at: number) => GapReason | undefined): void => {
    used = used.filter((frame, at) => {
      const reason = reasonOf(frame, at);
      if (reason) gaps.push({ frame, reason });
      return !reason;
    });
  };
  leaveOut((frame) => (frames[frame]!.detections ? undefined : "unreadable"));
  const murky = murkyPhotos(used.flatMap((frame) => frames[frame]!.clarity ?? []));
  if (murky.length === used.length) leaveOut((_, at) => murky[at]);

  const sightings = frames.map(({ detections = [] }) => sightingsOf(detections, settings));
  const usable = (): Sighting[][] => used.map((frame) => sightings[frame]!);
  const soil = settings.soil ?? looksLikeSoil(usable());
  const counts = usable().map((each) => each.filter(isConfident).length);
  const obstructed = obstructedPhotos(counts, soil);
  leaveOut((_, at) => (obstructed[at] ? "seeds hidden" : undefined));
  const followed = followObjects(usable(), soil);
  const matched = new Set(followed.photos);
  leaveOut((_, at) => (matched.has(at) ? undefined : "not matched"));

  const { seeds, surplus } = chooseSeeds(followed, soil, settings.sown);
  const hours = used.map((frame) => frames[frame]!.hours);
  const byStage = Array.from({ length: settings.stages }, (_, earlier) => {
    const looks = seeds.map((track) => looksAt(track, earlier + 1, soil));
    return findChangePoints(looks, hours).map((point, seed) =>
      outcomeOf(looks[seed]!, hours, point),
    );
  });
  return {
    seeds: seeds.map((track, index) => ({
      ...track.origin,
      outcomes: inStageOrder(byStage.map((outcomes) => outcomes[index]!)),
      placeAt: (look) => track.placeIn(look, followed.poses),
    })),
    used,
    gaps: gaps.sort((a, b) => a.frame - b.frame),
    soil,
    surplus,
  };
}
