// The loss of detectors that answer with a set: each object is matched to queries of its own.
import { munkres } from "munkres";
import {
  area,
  type Box,
  center,
  intersection,
  type LabeledBox,
  scaleBox,
} from "../../boxes/box.js";
import { noGrad } from "../../tensor/autograd.js";
import { cat } from "../../tensor/operators.generated.js";
import { floatTensor, indexTensor, type Tensor } from "../../tensor/tensor.js";
import { repeated } from "../blocks/conv-block.js";
import { boxAt, boxTensor, cornersFrom, pairsOf, rowsOf } from "../candidates.js";
import type { Settled } from "../config.js";
import { DIVISOR, type Losses, type Target } from "../detector.js";
import { generalizedIou, plainIou, shortfall, withNwd } from "../losses/boxes.js";
import { focalLoss, targetsAt, varifocalLoss } from "../losses/classes.js";

/** One layer's answer, in float32. */
export interface Guess {
  /** [B, Q, classes] */
  logits: Tensor;
  /** [B, Q, 4]: centre and size, as shares of the image. */
  boxes: Tensor;
}

/** `box` is in shares of the image too. */
export interface Match {
  image: number;
  query: number;
  box: LabeledBox;
}

export interface SetLossSettings extends Settled {
  classLoss: "focal" | "varifocal";
}

const GAINS = { class: 2, distance: 5, overlap: 2 };

export function centerAndSize(box: Box): number[] {
  const { x, y } = center(box);
  return [x, y, box.x2 - box.x1, box.y2 - box.y1];
}

/** Targets in shares of a square window. */
export function inShares(targets: readonly Target[], window: number): Target[] {
  const shrink = <T extends Box>(box: T): T => scaleBox(box, 1 / window, 1 / window);
  return targets.map((target) => ({
    ...target,
    boxes: target.boxes.map(shrink),
    ignored: target.ignored.map(shrink),
  }));
}

function cornersOf({ boxes }: Guess): Tensor {
  return cornersFrom(...pairsOf(boxes));
}

function classCost(chances: Tensor): Tensor {
  const surprise = (chance: Tensor): Tensor => chance.add(1e-8).log().neg();
  const misses = shortfall(chances);
  const asObject = misses.square().mul(surprise(chances)).mul(0.25);
  return asObject.sub(chances.square().mul(surprise(misses)).mul(0.75));
}

function boxCost(guessed: Box, truth: Box): number {
  const [left, right] = [guessed.x1 - truth.x1, guessed.x2 - truth.x2];
  const [top, bottom] = [guessed.y1 - truth.y1, guessed.y2 - truth.y2];
  // Between the centres, and between the sizes.
  const distance =
    (Math.abs(left + right) + Math.abs(top + bottom)) / 2 +
    Math.abs(right - left) +
    Math.abs(bottom - top);
  const shared = intersection(guessed, truth);
  const union = area(guessed) + area(truth) - shared;
  const hull =
    (Math.max(guessed.x2, truth.x2) - Math.min(guessed.x1, truth.x1)) *
    (Math.max(guessed.y2, truth.y2) - Math.min(guessed.y1, truth.y1));
  const overlap = shared / union - (hull - union) / hull;
  return GAINS.distance * distance - GAINS.overlap * overlap;
}

/** The cheapest pairing of each image's objects, `copies` times each, with its queries. */
export function matchQueries(guess: Guess, targets: readonly Target[], copies: number): Match[] {
  const [, queries, classCount] = guess.logits.shape as [number, number, number];
  const [classCosts, corners] = noGrad(
    () =>
      [
        classCost(guess.logits.sigmoid()).mul(GAINS.class).floats(),
        cornersOf(guess).floats(),
      ] as const,
  );
  return targets.flatMap(({ boxes }, image) => {
    if (boxes.length === 0) return [];
    const guessed = repeated(queries, (query) => boxAt(corners, image * queries + query));
    const costs = boxes.map((box) =>
      guessed.map((each, query) => {
        const ofClass = classCosts[(image * queries + query) * classCount + box.classId]!;
        // A diverged network must reach its loss, which then is not finite.
        return ofClass + boxCost(each, box) || 0;
      }),
    );
    // Copies must not take the queries that other objects need.
    const rows = repeated(
      Math.max(1, Math.min(copies, Math.floor(queries / boxes.length))),
      () => costs,
    ).flat();
    return munkres(rows).map(([row, query]) => ({ image, query, box: boxes[row % boxes.length]! }));
  });
}

/** Each query's weight: its image's, or 0 where it is unmatched and points into an ignored region. */
function queryWeights(guess: Guess, targets: readonly Target[], rows: readonly number[]): number[] {
  const queries = guess.logits.size(1);
  const [matched, places] = [new Set(rows), guess.boxes.floats()];
  return repeated(targets.length * queries, (row) => {
    const { weight = 1, ignored } = targets[Math.floor(row / queries)]!;
    const [x, y] = [places[4 * row]!, places[4 * row + 1]!];
    const isIgnored =
      !matched.has(row) &&
      ignored.some(({ x1, y1, x2, y2 }) => x > x1 && x < x2 && y > y1 && y < y2);
    return isIgnored ? 0 : weight;
  });
}

/**
 * The losses of several layers, each a mean over its matches, summed. The layers go through as one
 * batch. `fixed` gives the matches of a layer where they are known beforehand.
 */
export function setLosses(
  layers: readonly Guess[],
  own: readonly Target[],
  settings: SetLossSettings,
  fixed?: readonly Match[],
): Losses {
  const guess = {
    logits: cat(layers.map(({ logits }) => logits)),
    boxes: cat(layers.map(({ boxes }) => boxes)),
  };
  const targets = layers.flatMap(() => own);
  const matches = fixed
    ? layers.flatMap((_, layer) =>
        fixed.map((match) => ({ ...match, image: layer * own.length + match.image })),
      )
    : matchQueries(guess, targets, settings.matches);
  const { logits } = guess;
  const { device } = logits;
  const rows = matches.map(({ image, query }) => image * logits.size(1) + query);
  const rowIds = indexTensor(rows, device);
  const weights = floatTensor(
    queryWeights(guess, targets, rows),
    [targets.length, logits.size(1), 1],
    device,
  ).div(Math.max(1, matches.length / layers.length));
  const overMatches = (values: Tensor): Tensor =>
    values.mul(rowsOf(weights, rowIds).reshape([-1])).sum();

  const matched = { logits, boxes: rowsOf(guess.boxes, rowIds) };
  const wanted = floatTensor(
    matches.flatMap(({ box }) => centerAndSize(box)),
    [matches.length, 4],
    device,
  );
  // NWD is measured in pixels.
  const predicted = cornersOf(matched).mul(settings.window);
  const truth = boxTensor(
    matches.map(({ box }) => box),
    device,
  ).mul(settings.window);
  const classIds = matches.map(({ box }, at) => rows[at]! * logits.size(2) + box.classId);
  const isPositive = targetsAt(logits, classIds);
  const classes =
    settings.classLoss === "focal"
      ? focalLoss(logits, isPositive).mul(GAINS.class)
      : varifocalLoss(
          logits,
          targetsAt(logits, classIds, plainIou(predicted, truth).detach()),
          isPositive,
        );
  return {
    [DIVISOR]: floatTensor([matches.length / layers.length], [], device),
    class: classes.mul(weights).sum(),
    distance: overMatches(matched.boxes.sub(wanted).abs().sumOver([1])).mul(GAINS.distance),
    overlap: overMatches(
      withNwd(shortfall(generalizedIou(predicted, truth)), predicted, truth, settings),
    ).mul(GAINS.overlap),
  };
}
