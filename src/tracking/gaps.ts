import { orderStatistic } from "../lists/numbers.js";
import type { Clarity } from "./clarity.js";

export type GapReason = "unreadable" | "dark" | "fogged" | "seeds hidden" | "not matched";

const DARK_SHARE = 0.35;
const FOGGED_SHARE = 0.45;
const HIDDEN_SHARE = 0.5;
/** Seeds may really be taken out or overgrown, so a fall that lasts to the end must be sudden. */
const HIDDEN_TO_THE_END_SHARE = 0.15;

/** Marks the photos that are much darker or hazier than the dish's others. */
export function murkyPhotos(photos: readonly Clarity[]): (GapReason | undefined)[] {
  const usualBrightness = orderStatistic(
    photos.map(({ brightness }) => brightness),
    0.8,
  );
  const isDark = ({ brightness }: Clarity): boolean => brightness < DARK_SHARE * usualBrightness;
  const details = photos.filter((photo) => !isDark(photo)).map(({ detail }) => detail);
  // Seedlings add edges, so late photos set no standard for early ones.
  const early = details.slice(0, Math.ceil(details.length / 4));
  const usualDetail = Math.min(orderStatistic(details, 0.6), orderStatistic(early, 0.75));
  return photos.map((photo) => {
    if (isDark(photo)) return "dark";
    return photo.detail < FOGGED_SHARE * usualDetail ? "fogged" : undefined;
  });
}

/** Marks the photos that show far fewer seeds than those before and after, as under a hand. */
export function obstructedPhotos(counts: readonly number[], soil: boolean): boolean[] {
  const usual = orderStatistic(counts, 0.75);
  const mostAfter = new Array<number>(counts.length).fill(0);
  for (let at = counts.length - 2; at >= 0; at--) {
    mostAfter[at] = Math.max(mostAfter[at + 1]!, counts[at + 1]!);
  }
  let mostBefore = soil ? 0 : usual;
  let latest = mostBefore;
  return counts.map((count, at) => {
    const before = Math.min(usual, mostBefore);
    mostBefore = Math.max(mostBefore, count);
    // Before many seedlings are up, a stray box or two says nothing of the photos that follow.
    const isObstructed =
      !(soil && before < 4) &&
      (count < HIDDEN_SHARE * Math.min(before, mostAfter[at]!) ||
        count < HIDDEN_TO_THE_END_SHARE * Math.min(usual, latest));
    if (!isObstructed) latest = count;
    return isObstructed;
  });
}
