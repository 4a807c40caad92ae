import { type Box, iou, shareInside, type TaughtBox } from "../../boxes/box.js";
import type { Random } from "../../random/random.js";
import type { Target } from "../detector.js";

export interface SamplingRule {
  /** A reference is a positive from the first overlap on, and a negative under the second. */
  positiveIou: number;
  negativeIou: number;
  /** The references that overlap a true box most are positives, however little that is. */
  keepsBest: boolean;
  count: number;
  positiveShare: number;
}

/** An anchor or proposal to learn from. A negative has no `truth`. */
export interface Sample {
  index: number;
  reference: Box;
  truth?: TaughtBox;
}

/** Equal overlaps differ by rounding. */
const TIE = 1 - 1e-6;

/** Matches one image's references to its true boxes, and draws positives and then negatives. */
export function drawSamples(
  references: readonly Box[],
  { boxes, ignored }: Target,
  rule: SamplingRule,
  random: Random,
): Sample[] {
  const best = new Float64Array(references.length);
  const owners = new Array<TaughtBox | undefined>(references.length);
  const isBest = new Uint8Array(references.length);
  const overlaps = new Float64Array(references.length);
  for (const box of boxes) {
    let most = 0;
    references.forEach((reference, at) => {
      const overlap = (overlaps[at] = iou(reference, box));
      if (overlap > best[at]!) [best[at], owners[at]] = [overlap, box];
      most = Math.max(most, overlap);
    });
    if (!rule.keepsBest || most === 0) continue;
    overlaps.forEach((overlap, at) => overlap >= most * TIE && (isBest[at] = 1));
  }
  const [positives, negatives]: [number[], number[]] = [[], []];
  references.forEach((reference, at) => {
    if (best[at]! >= rule.positiveIou || isBest[at]) positives.push(at);
    else if (
      best[at]! < rule.negativeIou &&
      !ignored.some((region) => shareInside(reference, region) > 0.5)
    )
      negatives.push(at);
  });
  const taken = random.sample(positives, Math.floor(rule.count * rule.positiveShare));
  return [
    ...taken.map((index) => ({ index, reference: references[index]!, truth: owners[index] })),
    ...random
      .sample(negatives, rule.count - taken.length)
      .map((index) => ({ index, reference: references[index]! })),
  ];
}
