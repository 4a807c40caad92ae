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
  /** Calibration takes no lower threshold, however few boxes that leaves. */
  lowestThreshold: share.default(0.1),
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
