import { z } from "zod";

/** Sums over the regions of photos that were pseudo-labelled. */
export const tallySchema = z.object({
  /** The regions' area, in photos. */
  photos: z.number(),
  /** By class. */
  labels: z.array(z.number()),
  /** Where labels are hidden: the pseudo-labels that match one or none, and the labels missed. */
  right: z.number(),
  wrong: z.number(),
  missed: z.number(),
});
export type Tally = z.output<typeof tallySchema>;

export interface PseudoLabelScores {
  /** By class. */
  perPhoto: number[];
  /** Against hidden labels, at IoU 0.5; null without any. */
  precision: number | null;
  recall: number | null;
}

export function added(a: Tally, b: Tally): Tally {
  return {
    photos: a.photos + b.photos,
    labels: a.labels.map((count, classId) => count + b.labels[classId]!),
    right: a.right + b.right,
    wrong: a.wrong + b.wrong,
    missed: a.missed + b.missed,
  };
}

/** Of stretches of a run taken together; undefined where they had no pseudo-labelled views. */
export function scorePseudoLabels(
  stretches: readonly { tally?: Tally }[],
): PseudoLabelScores | undefined {
  const tallies = stretches.flatMap(({ tally }) => tally ?? []);
  if (tallies.length === 0) return undefined;
  const { photos, labels, right, wrong, missed } = tallies.reduce(added);
  const shareRight = (others: number): number | null =>
    right + others > 0 ? right / (right + others) : null;
  return {
    perPhoto: labels.map((count) => count / photos),
    precision: shareRight(wrong),
    recall: shareRight(missed),
  };
}
