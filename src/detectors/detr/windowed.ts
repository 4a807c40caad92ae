// A DETR's boxes, positions and number of queries are all relative to its input, so it works only at
// the size that it trained on. A photo of any other size is searched in overlapping windows of it.
import { PADDING_GREY } from "../../augment/render.js";
import type { Box, Detection, Size } from "../../boxes/box.js";
import { chunksOf } from "../../lists/group.js";
import { Module } from "../../nn/module.js";
import { noGrad } from "../../tensor/autograd.js";
import { cat } from "../../tensor/operators.generated.js";
import { scope } from "../../tensor/scope.js";
import { floatTensor, type Tensor } from "../../tensor/tensor.js";
import { repeated } from "../blocks/conv-block.js";
import { areCrowded, boxTensor, cornersFrom, decodeCandidates, pairsOf } from "../candidates.js";
import type { Settled } from "../config.js";
import type { Candidates, Detector, FeatureMap, Losses, Target } from "../detector.js";
import { type Guess, inShares, type Match, setLosses, type SetLossSettings } from "./set-loss.js";

/** Windows share at least this much of their side, so that an object as long is whole in one. */
const OVERLAP = 1 / 3;
/** Both windows answer for centres this many pixels past a seam; suppression keeps one. */
const SEAM_SLACK = 6;
const PIXELS_AT_ONCE = 2 * 640 * 640;

export interface Guesses {
  /** The last is the answer, and the others are trained too. */
  layers: Guess[];
  denoised?: { layers: Guess[]; matches: Match[] };
  features: FeatureMap[];
}

interface Window {
  x: number;
  y: number;
  /** It answers for the objects whose centres lie here. */
  core: Box;
}

export interface SetOutput extends Guesses {
  /** The guesses go window by window, and through the images within each. */
  windows: Window[];
  size: Size;
}

function spansOver(length: number, side: number): { start: number; from: number; to: number }[] {
  const steps = Math.max(0, Math.ceil((length - side) / (side * (1 - OVERLAP))));
  const startOf = (at: number): number =>
    at === 0 ? 0 : Math.round((at * (length - side)) / steps);
  const seam = (at: number): number => (startOf(at - 1) + startOf(at) + side) / 2;
  return repeated(steps + 1, (at) => ({
    start: startOf(at),
    from: at === 0 ? -1 : seam(at) - SEAM_SLACK,
    to: at === steps ? length + 1 : seam(at + 1) + SEAM_SLACK,
  }));
}

function planWindows({ width, height }: Size, side: number): Window[] {
  return spansOver(height, side).flatMap((y) =>
    spansOver(width, side).map((x) => ({
      x: x.start,
      y: y.start,
      core: { x1: x.from, y1: y.from, x2: x.to, y2: y.to },
    })),
  );
}

export abstract class WindowedDetector extends Module implements Detector<SetOutput> {
  protected abstract readonly classLoss: SetLossSettings["classLoss"];

  constructor(protected readonly config: Settled) {
    super();
  }

  /** `windows` is [B, 3, window, window], and targets are in shares of it. */
  protected abstract guess(windows: Tensor, targets?: Target[]): Guesses;

  abstract rowNames(tensor: string, classes: readonly string[]): readonly string[] | undefined;

  forward(images: Tensor, targets?: Target[]): SetOutput {
    if (targets) return this.#search(images, targets);
    return this.repeatable("all", images, (input) => this.#search(input));
  }

  #search(images: Tensor, targets?: Target[]): SetOutput {
    const { window: side } = this.config;
    const size = { width: images.size(3), height: images.size(2) };
    const windows = planWindows(size, side);
    return scope(() => {
      const lacking = [0, Math.max(0, side - size.width), 0, Math.max(0, side - size.height)];
      const padded = lacking.some(Boolean)
        ? images.pad(lacking, { value: PADDING_GREY / 255 })
        : images;
      if (windows.length === 1)
        return { ...this.guess(padded, targets && inShares(targets, side)), windows, size };
      if (targets) throw new RangeError(`This detector trains on views of at most ${side} px.`);
      const atOnce = Math.max(1, Math.floor(PIXELS_AT_ONCE / side ** 2 / images.size(0)));
      const answers = chunksOf(windows, atOnce).map((some) =>
        scope(() =>
          this.guess(
            cat(some.map(({ x, y }) => padded.narrow(2, y, side).narrow(3, x, side))),
          ).layers.at(-1)!,
        ),
      );
      const last = {
        logits: cat(answers.map(({ logits }) => logits)),
        boxes: cat(answers.map(({ boxes }) => boxes)),
      };
      return { layers: [last], features: [], windows, size };
    });
  }

  loss({ layers, denoised }: SetOutput, targets: Target[]): Losses {
    const settings = { ...this.config, classLoss: this.classLoss };
    const shares = inShares(targets, settings.window);
    return scope(() => {
      const losses = setLosses(layers, shares, settings);
      if (!denoised) return losses;
      const parts = Object.values(setLosses(denoised.layers, shares, settings, denoised.matches));
      return { ...losses, denoising: parts.reduce((total, part) => total.add(part)) };
    });
  }

  /** [windows * B, Q, C] to [B, windows, Q, C] */
  #byImage(values: Tensor, windows: number): Tensor {
    return values.reshape([windows, -1, values.size(1), values.size(2)]).transpose(0, 1);
  }

  candidates({ layers, windows, size }: SetOutput): Candidates {
    const { logits, boxes } = layers.at(-1)!;
    const { device } = logits;
    const [shares, sizes] = pairsOf(this.#byImage(boxes, windows.length).mul(this.config.window));
    const centers = shares.add(
      floatTensor(
        windows.flatMap(({ x, y }) => [x, y]),
        [windows.length, 1, 2],
        device,
      ),
    );
    const [low, high] = pairsOf(
      boxTensor(
        windows.map(({ core }) => core),
        device,
      ).unsqueeze(1),
    );
    const isInCore = low
      .sub(centers)
      .maximum(centers.sub(high))
      .amax({ dim: [3], keepdim: true })
      .neg()
      .gt(0)
      .float();
    const scores = this.#byImage(logits, windows.length).sigmoid().mul(isInCore);
    return {
      boxes: cornersFrom(centers, sizes).reshape([scores.size(0), -1, 1, 4]),
      scores: scores.reshape([scores.size(0), -1, scores.size(3)]),
      size,
    };
  }

  decode(out: SetOutput, minScore: number): Detection[][] {
    return noGrad(() => decodeCandidates(this.candidates(out), minScore));
  }

  crowded({ layers, windows }: SetOutput): boolean[] {
    const { logits } = layers.at(-1)!;
    return noGrad(() => {
      const scores = this.#byImage(logits, windows.length).sigmoid();
      return areCrowded(scores.reshape([scores.size(0), -1, scores.size(3)]), logits.size(1));
    });
  }

  /** Empty for an image that took several windows. */
  features(out: SetOutput): FeatureMap[] {
    return out.features;
  }
}
