import { sumOf } from "../lists/numbers.js";
import { UNSEEN_EVIDENCE } from "./sightings.js";

/** What one look at a seed says about its having reached a stage. */
export interface Look {
  frame: number;
  /** From 0 to 1, by the scores in this photo alone. */
  reached: number;
}

export interface ChangePoint {
  /** The first look at which the stage is reached; the number of looks if it never is. */
  index: number;
  /** From 0 to 1: how surely the outcome is right, to within one look. */
  confidence: number;
}

const PRIOR_REACHED = 0.7;
/** A stage that shows for this many looks, and this share of all, stands even if it fades later. */
const LASTING_LOOKS = 3;
const LASTING_SHARE = 0.08;
/** The last looks, which no later ones confirm, and the looks needed to know what to expect there. */
const CLOSING_LOOKS = 3;
const LOOKS_FOR_PACE = 16;

/** The evidence for `stage` or a later one, over that for the earlier ones. */
export function oddsReached(evidence: readonly number[], stage: number, doubt = 0): number {
  let earlier = Math.max(UNSEEN_EVIDENCE, doubt);
  let later = UNSEEN_EVIDENCE;
  for (let each = 0; each < evidence.length; each++) {
    if (each < stage) earlier = Math.max(earlier, evidence[each]!);
    else later = Math.max(later, evidence[each]!);
  }
  return later / earlier;
}

export function chanceReached(evidence: readonly number[], stage: number, doubt = 0): number {
  const against = 1 / oddsReached(evidence, stage, doubt);
  return 1 / (1 + against * against * against);
}

/**
 * How often single looks contradict their neighbours in both directions. No seed does that, so it
 * measures the detector's blunders on this dish.
 */
function blunderRate(seeds: readonly (readonly Look[])[]): number {
  let blunders = 0.25;
  let total = 10;
  for (const looks of seeds) {
    for (let at = 1; at + 1 < looks.length; at++) {
      const here = looks[at]!.reached > 0.5;
      if (here !== looks[at - 1]!.reached > 0.5 && here !== looks[at + 1]!.reached > 0.5)
        blunders++;
      total++;
    }
  }
  return Math.min(0.2, blunders / total);
}

/**
 * The one step from "not yet" to "reached" that best explains all looks at a seed. `hours` gives
 * each frame's time, and `blunders` the chance that a look is wrong whatever its scores.
 * `closingOdds` caps the prior odds of a step at each of the last looks.
 */
function findChangePoint(
  looks: readonly Look[],
  hours: readonly number[],
  blunders: number,
  closingOdds = Infinity,
): ChangePoint {
  const count = looks.length;
  const oneLook = Math.log((1 - blunders) / blunders);
  const fading = oneLook * Math.max(LASTING_LOOKS, LASTING_SHARE * count);
  // gain[i]: the log-likelihood of a step at look i, over that of no step. A root can sink into
  // the soil or be lost in a tangle, so at the price `fading` the later looks are disregarded.
  const gain = new Float64Array(count + 1);
  let best = count - 1;
  for (let at = count - 1; at >= 0; at--) {
    const chance = blunders + (1 - 2 * blunders) * looks[at]!.reached;
    gain[at] = Math.log(chance / (1 - chance)) + Math.max(gain[at + 1]!, -fading);
    if (gain[at]! > gain[best]!) best = at;
  }

  // Beforehand, a step is as likely in any hour as in any other.
  const span = hours.at(-1)! - hours[0]!;
  const top = Math.max(0, gain[best] ?? 0);
  let anywhere = 0;
  let nearBest = 0;
  for (let at = 0; at < count; at++) {
    if (gain[at]! < top - 30) continue;
    const waited = at === 0 ? 0 : hours[looks[at]!.frame]! - hours[looks[at - 1]!.frame]!;
    const share = Math.max(span > 0 ? waited / span : 0, 1 / hours.length);
    const isClosing = looks[at]!.frame >= hours.length - CLOSING_LOOKS;
    const prior = Math.min(
      PRIOR_REACHED * share,
      isClosing ? closingOdds * (1 - PRIOR_REACHED) : 1,
    );
    const weight = prior * Math.exp(gain[at]! - top);
    anywhere += weight;
    if (Math.abs(at - best) <= 1) nearBest += weight;
  }
  const never = (1 - PRIOR_REACHED) * Math.exp(-top);
  const index = anywhere > never && top > 0 ? best : count;
  const posterior = (index < count ? nearBest : never) / (anywhere + never);
  // Looks are not independent, so many half-hearted ones must not add up to certainty.
  const agreement = sumOf(looks, ({ reached }, at) => (at < index ? 1 - reached : reached));
  return { index, confidence: (posterior * agreement) / Math.max(1, count) };
}

/**
 * The change point of each of a dish's seeds. Where the dish has long stopped germinating, a seed
 * needs clearer evidence to count as germinated in the very last photos.
 */
export function findChangePoints(
  seeds: readonly (readonly Look[])[],
  hours: readonly number[],
): ChangePoint[] {
  const blunders = blunderRate(seeds);
  const first = seeds.map((looks) => findChangePoint(looks, hours, blunders));
  if (hours.length < LOOKS_FOR_PACE) return first;
  const to = hours.length - CLOSING_LOOKS;
  const from = Math.floor(0.7 * to);
  const stepFrames = first.map(({ index }, seed) => seeds[seed]![index]?.frame ?? Infinity);
  const steps = stepFrames.filter((frame) => frame >= from && frame < to).length;
  const waits = sumOf(stepFrames, (frame) => Math.max(0, Math.min(frame, to) - from));
  const closingOdds = (steps + 0.3) / (waits + 20);
  return first.map((point, seed) =>
    stepFrames[seed]! < to ? point : findChangePoint(seeds[seed]!, hours, blunders, closingOdds),
  );
}
