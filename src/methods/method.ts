import type { ScaledPhoto } from "../augment/patch.js";
import type { PhotoStore } from "../augment/photo-store.js";
import type { Augmentation, Source, TrainingView } from "../augment/training-views.js";
import type { DetectorConfig } from "../detectors/config.js";
import type { Detector, Losses } from "../detectors/detector.js";
import type { Module } from "../nn/module.js";
import type { Random } from "../random/random.js";
import type { Runtime } from "../tensor/runtime.js";
import type { Tensor } from "../tensor/tensor.js";

/** A photo's place in its series, which is in time order. */
export interface Shot {
  path: string;
  /** In any unit. */
  time: number;
}

/** What a method may use, fixed for the run. */
export interface MethodContext {
  student: Detector;
  /** The running average of the student, in inference mode. */
  teacher: Detector;
  /** For a method that builds networks of its own: the student's, and its distilled student's. */
  networks: { student: DetectorConfig; distilled?: DetectorConfig };
  runtime: Runtime;
  store: PhotoStore;
  labeled: readonly Source[];
  unlabeled: readonly ScaledPhoto[];
  /** The photos that may be frames of one scene. */
  series: readonly Shot[][];
  classes: readonly string[];
  seed: number;
  /** Views in a step, and their side in pixels. */
  batch: number;
  viewSide: number;
  augmentation: Augmentation;
}

export interface Step {
  /** From 0. */
  index: number;
  /** The share of the budget that is spent. Schedules follow this, so they fit any run's length. */
  progress: number;
  /** Exact under a budget of steps, and an estimate under one of time. */
  plannedSteps: number;
  /** The same on every run with this seed, resumed or not. */
  random: Random;
}

/** The student's forward pass of one step. The labelled views come first. */
export interface Pass {
  views: readonly TrainingView[];
  labeledCount: number;
  images: Tensor;
  output: unknown;
}

/**
 * What a semi-supervised method adds to the one loop. Supervised training adds nothing.
 *
 * Every rank draws the same views and passes only its share to `losses`. So a method's state may
 * depend on what `views` computes, on its modules and on what it observes, and on nothing else.
 */
export interface Method<Saved = unknown> {
  /** Trained beside the student, and checkpointed and disposed by the loop. */
  modules?: Record<string, Module>;
  /** The one of `modules` that the run also saves as a model. */
  distilled?: Detector;
  /**
   * Views with their targets that take the place of as many labelled ones, so that one forward
   * pass serves both. Periodic passes over photos belong here, since it may await.
   */
  views?(step: Step): Promise<TrainingView[]>;
  /** Changes how the step's labelled views look. */
  restyle?(step: Step, labeled: TrainingView[]): Promise<TrainingView[]>;
  /** Further losses. Runs inside the step's scope, with gradients. */
  losses?(step: Step, pass: Pass): Losses;
  /** Replaces the plain sum of all losses, the detector's included. */
  total?(step: Step, losses: Losses): Tensor;
  /**
   * Hears each step's losses, averaged over all ranks, in the order of the steps. On a GPU it hears
   * them up to eight steps late.
   */
  observe?(losses: Record<string, number>): void;
  /** JSON from which `restore` continues exactly. */
  save?(): Saved;
  restore?(saved: Saved): void;
}

/** How many of a step's views are unlabelled. At least one stays labelled. */
export function unlabeledCount({ batch }: MethodContext, share: number): number {
  return Math.min(batch - 1, Math.max(1, Math.round(batch * share)));
}
