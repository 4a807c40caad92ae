import { orderStatistic, smallest, sum } from "../lists/numbers.js";
import { countedDetections } from "./counted.js";
import { FOUND_IOU, IGNORED, matchDetections, type ScoredPhoto } from "./matching.js";

/** For a model that found nothing to judge it by. */
const DEFAULT_THRESHOLD = 0.25;
const CANDIDATES = Array.from({ length: 94 }, (_, at) => (at + 2) / 100);
/** A count that is 10% off costs about as much as 1.25 points of F1. */
const BIAS_WEIGHT = 0.25;
/** Thresholds within this of the best merit are as good as it. */
const PLATEAU = 0.01;
/** Counts within this many Poisson deviations are as good as each other. */
const COUNT_SLACK = 0.5;
/** A class with this many objects trusts its own curve as much as that of all classes together. */
const PRIOR_OBJECTS = 10;
/**
 * No class goes under this share of the threshold that suits all classes together. One that is
 * always outscored would otherwise fill its count with whatever faint boxes are left.
 */
export const LEAST_SHARE = 0.5;

/** On photos that a model learnt from, a class leaves the shared threshold only to gain this much. */
const CLEAR_GAIN = 0.05;
/** There, a threshold also moves by up to this factor, to count its class right. */
const MOST_NUDGE = 4 / 3;
/** This share of the right detections score under a sure one. */
const SURE_FROM = 0.9;

/** `counted` and `right` hold the detections at or above each candidate. */
interface Tally {
  objects: number;
  counted: number[];
  right: number[];
}

function emptyTally(): Tally {
  return { objects: 0, counted: CANDIDATES.map(() => 0), right: CANDIDATES.map(() => 0) };
}

function merits({ objects, counted, right }: Tally): number[] {
  return counted.map(
    (count, at) =>
      (2 * right[at]! - BIAS_WEIGHT * Math.abs(count - objects)) / Math.max(1, count + objects),
  );
}

/** Of these indices of candidates, those that count about best. */
function countingBest(indices: number[], { objects, counted }: Tally): number[] {
  const miss = (at: number): number => Math.abs(counted[at]! - objects);
  const tolerated = smallest(indices, miss) + Math.max(1, COUNT_SLACK * Math.sqrt(objects));
  return indices.filter((at) => miss(at) <= tolerated);
}

/** Of the candidates with about the best merit, the indices of those that count about best. */
function plateauOf(merit: number[], tally: Tally): number[] {
  const best = Math.max(...merit);
  const good = [...CANDIDATES.keys()].filter((at) => merit[at]! >= best - PLATEAU);
  return countingBest(good, tally);
}

/** The index nearest to `from` that counts about as well as any within a nudge of it. */
function nudged(from: number, tally: Tally): number {
  const distance = (at: number): number => Math.abs(Math.log(CANDIDATES[at]! / CANDIDATES[from]!));
  const near = [...CANDIDATES.keys()].filter((at) => distance(at) <= Math.log(MOST_NUDGE));
  return countingBest(near, tally).sort((a, b) => distance(a) - distance(b))[0]!;
}

function middleOf(plateau: number[]): number {
  return plateau[plateau.length >> 1]!;
}

interface Curves {
  byClass: Tally[];
  pooled: Tally;
  /** Of the detections that found an object. */
  rightScores: number[];
}

function curvesOf(photos: readonly ScoredPhoto[], classCount: number): Curves {
  const byClass = Array.from({ length: classCount }, emptyTally);
  const [pooled, rightScores] = [emptyTally(), [] as number[]];
  const lowest = byClass.map(() => CANDIDATES[0]!);
  for (const { truth, detections } of photos) {
    for (const { classId, crowd } of truth) if (!crowd) byClass[classId]!.objects++;
    const ranked = countedDetections(detections, { thresholds: lowest });
    const matches = matchDetections(ranked, truth, [FOUND_IOU]);
    ranked.forEach(({ score, classId }, rank) => {
      if (matches[rank] === IGNORED) return;
      if (matches[rank]! >= 0) rightScores.push(score);
      for (const { counted, right } of [byClass[classId]!, pooled]) {
        for (let at = 0; at < CANDIDATES.length && score >= CANDIDATES[at]!; at++) {
          counted[at]!++;
          if (matches[rank]! >= 0) right[at]!++;
        }
      }
    });
  }
  pooled.objects = sum(byClass.map(({ objects }) => objects));
  return { byClass, pooled, rightScores };
}

/**
 * For each class, the score threshold with the best F1, leaning towards unbiased counts.
 *
 * Where the photos are not `unseen`, the model knows their objects, and the gap under those scores
 * says little of new ones. The threshold is then half a sure score, which stands for an even chance,
 * unless that loses known objects. A difference between classes moves doubtful objects from one to
 * another, so a class leaves that threshold only where it is miscounted even on these photos.
 */
export function chooseThresholds(
  photos: readonly ScoredPhoto[],
  classCount: number,
  { unseen = true } = {},
): number[] {
  const { byClass, pooled, rightScores } = curvesOf(photos, classCount);
  if (rightScores.length === 0) return byClass.map(() => DEFAULT_THRESHOLD);
  const together = merits(pooled);
  const evenChance = orderStatistic(rightScores, SURE_FROM) / 2;
  const even = Math.max(
    0,
    CANDIDATES.findLastIndex((score) => score <= evenChance),
  );
  const plateau = plateauOf(together, pooled);
  const shared = unseen ? middleOf(plateau) : Math.min(even, plateau.at(-1)!);
  return byClass.map((tally) => {
    // A class that was never found has a curve that only rewards false detections.
    const trust = tally.right[0] === 0 ? 0 : tally.objects / (tally.objects + PRIOR_OBJECTS);
    const blended = merits(tally).map((own, at) => trust * own + (1 - trust) * together[at]!);
    const own = middleOf(plateauOf(blended, tally));
    const differs = unseen || (own < shared && blended[own]! - blended[shared]! > CLEAR_GAIN);
    const chosen = differs ? own : tally.right[0] === 0 ? shared : nudged(shared, tally);
    return Math.max(CANDIDATES[chosen]!, LEAST_SHARE * CANDIDATES[shared]!);
  });
}
