import { z } from "zod";
import { tallySchema } from "../evaluation/pseudo-labels.js";

const moment = { step: z.int(), progress: z.number(), seconds: z.number() };

const stretchSchema = z.object({
  ...moment,
  /** Means over the steps since the entry before. */
  losses: z.record(z.string(), z.number()),
  /** Mean boxes in a pseudo-labelled view; null while there are no such views. */
  pseudoLabels: z.number().nullable(),
  tally: tallySchema.optional(),
});
const examSchema = z.object({ ...moment, map: z.number(), map50: z.number() });

export const historySchema = z.object({
  stretches: z.array(stretchSchema),
  exams: z.array(examSchema),
  /** The exam of the weights that are kept. */
  best: examSchema.nullable(),
  /** How often a loss was not finite and the student went back to its average. */
  setbacks: z.int(),
});

export type History = z.output<typeof historySchema>;
export type Stretch = z.output<typeof stretchSchema>;
export type ExamRecord = z.output<typeof examSchema>;

/** Averages steps until they are taken as one stretch of the history. */
export class RunningMeans {
  #sums = new Map<string, number>();
  #steps = 0;
  #pseudo = { views: 0, boxes: 0 };

  get isEmpty(): boolean {
    return this.#steps === 0;
  }

  add(losses: Record<string, number>, pseudoLabeled: readonly { boxes: unknown[] }[]): void {
    this.#steps++;
    for (const [name, loss] of Object.entries(losses)) {
      this.#sums.set(name, (this.#sums.get(name) ?? 0) + loss);
    }
    this.#pseudo.views += pseudoLabeled.length;
    for (const { boxes } of pseudoLabeled) this.#pseudo.boxes += boxes.length;
  }

  take(): Pick<Stretch, "losses" | "pseudoLabels"> {
    const { views, boxes } = this.#pseudo;
    const losses = Object.fromEntries(
      [...this.#sums].map(([name, sum]) => [name, sum / this.#steps]),
    );
    [this.#sums, this.#steps, this.#pseudo] = [
      new Map<string, number>(),
      0,
      { views: 0, boxes: 0 },
    ];
    return { losses, pseudoLabels: views > 0 ? boxes / views : null };
  }
}

/** A fit to the training labels that falls under this share of its peak is a collapse. */
const COLLAPSE_SHARE = 0.8;

/**
 * Whether the weights just examined should replace the kept ones. On unseen photos the best score
 * wins. On training photos a closer fit is not a better model, so the latest wins unless it collapsed.
 */
export function deservesKeeping(
  exam: ExamRecord,
  { exams, best }: History,
  unseen: boolean,
): boolean {
  if (!best) return true;
  if (unseen) return exam.map + exam.map50 >= best.map + best.map50;
  return exam.map50 >= COLLAPSE_SHARE * Math.max(...exams.map(({ map50 }) => map50));
}
