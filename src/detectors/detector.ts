import type { Box, Detection, LabeledBox, Size, TaughtBox } from "../boxes/box.js";
import type { Module } from "../nn/module.js";
import type { Tensor } from "../tensor/tensor.js";

/** What one image should teach, in its own pixels. */
export interface Target {
  /** A detector without the capability `doubt` takes each as sure. */
  boxes: TaughtBox[];
  /** Regions that are taught neither as objects nor as background. */
  ignored: Box[];
  /** Multiplies this image's losses; 1 if absent. */
  weight?: number;
  /** Weights as background: of each location of `dense`, or each sampled region of `regions`. */
  background?: ArrayLike<number>;
}

/** Keys the count of positives that losses were divided by, before its floor of 1. */
export const DIVISOR = Symbol("divisor");

/** Scalars by name, already weighted so that their sum is the loss. */
export type Losses = Record<string, Tensor> & { [DIVISOR]?: Tensor };

export interface FeatureMap {
  /** [B, C, H / stride, W / stride] */
  map: Tensor;
  stride: number;
}

export interface Level {
  channels: number;
  stride: number;
}

/** Images to feature maps, from the finest to the coarsest. */
export interface Backbone extends Module {
  levels: Level[];
  forward(images: Tensor): FeatureMap[];
}

/** All that a detector proposes, before any threshold or suppression, in float32. */
export interface Candidates {
  /** [B, N, 1 or classes, 4], corners in pixels. */
  boxes: Tensor;
  /** [B, N, classes] */
  scores: Tensor;
  size: Size;
}

/** Every location's prediction before suppression, in float32. */
export interface DenseOutputs {
  /** [B, locations, classes] */
  logits: Tensor;
  /** [B, locations, 4], corners in pixels. */
  boxes: Tensor;
  /** [B, locations, 1], where a branch of its own rates each location's box. */
  qualityLogits?: Tensor;
}

/** A second stage, which answers for any regions of the images of one pass. Lists go by image. */
export interface RegionHead {
  /** The regions that the loss learns from. Empty after a pass without targets. */
  sampled: Box[][];
  /** The probability that each region holds no object. */
  background(regions: Box[][]): number[][];
  /** Each region moved onto an object of its class. */
  refine(regions: LabeledBox[][]): Box[][];
}

/** Every detector takes images whose sides are multiples of this. */
export const SIDE_MULTIPLE = 32;

export function roundUpSide(side: number): number {
  return Math.max(1, Math.ceil(side / SIDE_MULTIPLE)) * SIDE_MULTIPLE;
}

/** Only a detector looks inside its `Out`, which is plain data so that scopes can return it. */
export interface Detector<Out = unknown> extends Module {
  /** `images` is [B, 3, H, W], RGB from 0 to 1. Targets serve detectors that sample by them. */
  forward(images: Tensor, targets?: Target[]): Out;
  loss(out: Out, targets: Target[]): Losses;
  /** Each image's boxes that score above `minScore`, best first, in bounds and without a cap. */
  decode(out: Out, minScore: number): Detection[][];
  /** After a forward pass without targets. It reads nothing back, so that it can be recorded. */
  candidates(out: Out): Candidates;
  /** For each image, whether a fixed number of queries or proposals may have run out. */
  crowded?(out: Out): boolean[];
  /** A name for each row of a tensor whose rows depend on the classes; undefined for any other. */
  rowNames(tensor: string, classes: readonly string[]): readonly string[] | undefined;
  features?(out: Out): FeatureMap[];
  dense?(out: Out): DenseOutputs;
  regions?(out: Out): RegionHead;
}
