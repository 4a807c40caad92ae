import { z } from "zod";

const share = z.number().min(0).max(1);

const teaching = {
  /** The share of the run that uses labels alone. */
  burnIn: share.default(0.5),
  /** The share of each batch that is unlabelled afterwards. */
  unlabeledShare: share.default(0.5),
  /** Multiplies the losses of unlabelled views. */
  weight: z.number().min(0).default(1),
};

const meanTeacher = z.strictObject({
  kind: z.literal("mean-teacher"),
  ...teaching,
  burnIn: share.default(0.3),
  /** Teacher boxes from this score on become labels. */
  minScore: share.default(0.35),
});

const weedTeacher = z.strictObject({
  kind: z.literal("weed-teacher"),
  ...teaching,
  /** Calibration aims at this many pseudo-labels for each label on a labelled photo. */
  countRatio: z.number().positive().default(1.5),
  /** Calibration stays between these, however few or many boxes that leaves. */
  lowestThreshold: share.default(0.1),
  highestThreshold: share.default(0.9),
  /**
   * Not in the paper: an object gets one label at most, by its score averaged over the views.
   * Doubtful boxes are taught neither as objects nor as background.
   */
  cautious: z.boolean().default(false),
  /** Not in the paper: the burn-in goes on until the teacher has this mAP50 on the labelled photos. */
  leastFit: share.default(0),
  fusionIou: share.default(0.7),
  /** The shares of pseudo-labelled views that are mosaics, and blends. */
  mosaic: share.default(0.5),
  mixup: share.default(0.5),
});

export const methodSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("supervised") }),
  meanTeacher,
  weedTeacher,
]);

export type MethodConfig = z.output<typeof methodSchema>;
export type MethodName = MethodConfig["kind"];
export type MeanTeacherConfig = z.output<typeof meanTeacher>;
export type WeedTeacherConfig = z.output<typeof weedTeacher>;

export const methodNames = methodSchema.options.map(({ shape }) => shape.kind.value);

/**
 * For a run that names no method. A teacher that has not mastered the labels, or that is made to
 * find the labelled photos' mix of classes in every other photo, teaches its own mistakes.
 */
export const DEFAULT_METHOD: MethodConfig = weedTeacher.parse({
  kind: "weed-teacher",
  cautious: true,
  leastFit: 0.8,
  burnIn: 0.2,
  countRatio: 1,
  lowestThreshold: 0.3,
  highestThreshold: 0.5,
  mosaic: 0.25,
  mixup: 0.25,
});
