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

/** For methods whose teacher labels afresh on every step, and so can begin sooner. */
const teachingEveryStep = { ...teaching, burnIn: share.default(0.3) };

const calibrating = {
  /** Calibration aims at this many pseudo-labels for each label on a labelled photo. */
  countRatio: z.number().positive().default(1.5),
  /** Calibration stays between these, however few or many boxes that leaves. */
  lowestThreshold: share.default(0.1),
  highestThreshold: share.default(0.9),
  /** The views that are fused. */
  flips: z.int().min(1).max(4).default(4),
  fusionIou: share.default(0.7),
};

const meanTeacher = z.strictObject({
  kind: z.literal("mean-teacher"),
  ...teachingEveryStep,
  /** Teacher boxes from this score on become labels. The default depends on the teacher's scores. */
  minScore: share.optional(),
});

const softTeacher = z.strictObject({
  kind: z.literal("soft-teacher"),
  ...teachingEveryStep,
  /** From this score on a box teaches its class. The default depends on the kind of scores. */
  minScore: share.optional(),
  /** From this score on a box teaches its sides, if they are steady. The same holds. */
  candidateScore: share.optional(),
  /** Sides are steady if jittered copies, once refined, differ by under this share of the box. */
  mostSpread: share.default(0.02),
});

const denseTeacher = z.strictObject({
  kind: z.literal("dense-teacher"),
  ...teachingEveryStep,
  /** The share of the run, after the burn-in, over which the weight rises from 0. */
  ramp: share.default(0.1),
  /** At least this share of a batch's locations learn the teacher's outputs. */
  locationShare: share.default(0.01),
  /** Not in the paper: or this many for each object that the labels' density promises, if more. */
  locationsPerObject: z.number().min(0).default(25),
});

const efficientTeacher = z.strictObject({
  kind: z.literal("efficient-teacher"),
  ...teachingEveryStep,
  /** Boxes under this score are background. */
  lowThreshold: share.default(0.1),
  /** Boxes from this score on are labels, until each class has a fitted threshold of its own. */
  highThreshold: share.default(0.6),
  /** The shares of pseudo-labelled views that are mosaics, and that have patches erased. */
  mosaic: share.default(0.5),
  erase: share.default(0.5),
});

const smallTeacher = z.strictObject({
  kind: z.literal("small-teacher"),
  ...teaching,
  ...calibrating,
  /** How much of the teacher the student replaces between the burn-in and the run's end. */
  teacherDrift: z.number().min(0).lt(1).default(0.1),
});

const weedTeacher = z.strictObject({
  kind: z.literal("weed-teacher"),
  ...teaching,
  ...calibrating,
  /**
   * Not in the paper: an object gets one label at most, by its score averaged over the views.
   * Doubtful boxes teach only their own score.
   */
  cautious: z.boolean().default(false),
  /** Not in the paper: the burn-in goes on until the teacher has this `fitOf` the labelled photos. */
  leastFit: share.default(0),
  /** Not in the paper: and until the student has been shown a labelled object this many times. */
  leastShowings: z.number().min(0).default(0),
  /** The shares of pseudo-labelled views that are mosaics, and blends. */
  mosaic: share.default(0.5),
  mixup: share.default(0.5),
});

const kdSsgd = z.strictObject({
  kind: z.literal("kd-ssgd"),
  ...teachingEveryStep,
  /** The distilled student's boxes are fused with the teacher's. */
  fusion: z.boolean().default(true),
  /** The distilled student learns the student's feature maps. */
  featureDistillation: z.boolean().default(true),
  /** The four branches of the loss are weighted by their uncertainty and their pace. */
  adaptiveWeights: z.boolean().default(true),
  /** Fused boxes from this score on become labels. The default depends on the kind of scores. */
  minScore: share.optional(),
});

/**
 * A teacher that has not mastered the labels, or that is made to find as many objects as they
 * promise, teaches its own mistakes. So it waits, and calibration may only hold a class back.
 */
const patientTeacher = weedTeacher.extend({
  kind: z.literal("patient-teacher"),
  cautious: z.boolean().default(true),
  leastFit: share.default(0.8),
  leastShowings: z.number().min(0).default(25),
  flips: calibrating.flips.default(2),
  burnIn: share.default(0.2),
  countRatio: calibrating.countRatio.default(0.8),
  lowestThreshold: share.default(0.3),
  mosaic: share.default(0.25),
  mixup: share.default(0.25),
  /** The frames of a time-lapse are labelled together, by following each object through them. */
  time: z.boolean().default(true),
  /** The share of labelled views that may take the colours of a new domain. */
  recolor: share.default(0.75),
});

export const methodSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("supervised") }),
  meanTeacher,
  softTeacher,
  denseTeacher,
  efficientTeacher,
  smallTeacher,
  weedTeacher,
  kdSsgd,
  patientTeacher,
]);

export type MethodConfig = z.output<typeof methodSchema>;
export type MeanTeacherConfig = z.output<typeof meanTeacher>;
export type SoftTeacherConfig = z.output<typeof softTeacher>;
export type DenseTeacherConfig = z.output<typeof denseTeacher>;
export type EfficientTeacherConfig = z.output<typeof efficientTeacher>;
export type SmallTeacherConfig = z.output<typeof smallTeacher>;
export type WeedTeacherConfig = z.output<typeof weedTeacher>;
export type KdSsgdConfig = z.output<typeof kdSsgd>;
export type PatientTeacherConfig = z.output<typeof patientTeacher>;
export type CalibrationConfig = Pick<WeedTeacherConfig, keyof typeof calibrating> & {
  cautious?: boolean;
};

/** For a run that names no method. */
export const DEFAULT_METHOD: MethodConfig = patientTeacher.parse({ kind: "patient-teacher" });
