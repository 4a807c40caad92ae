// Task-aligned assignment (Feng et al. 2021), over only the pairs of a box and a cell inside it.
// The host lists the pairs and knows every tensor's size, so nothing is read back from the device.
import { type Box, center } from "../../boxes/box.js";
import { DType } from "../../tensor/dtype.js";
import { arange, zeros } from "../../tensor/operators.generated.js";
import { floatTensor, indexTensor, type Tensor } from "../../tensor/tensor.js";
import type { Target } from "../detector.js";
import { completeIou } from "../losses/boxes.js";
import type { CellGrid } from "../cells.js";
import { boxesFrom, type HeadOutput, sideLogitsAt } from "./decode.js";

const CELLS_PER_BOX = 10;
const SCORE_POWER = 0.5;
const OVERLAP_POWER = 6;
/**
 * Keeps a division finite. An untrained head's boxes are 120 px across, so a small object's alignment
 * lies far under the usual 1e-9, which would leave it no weight in the loss, and the head stalled.
 */
const LEAST_ALIGNMENT = 1e-30;

/** One entry for each pair of a true box and a cell inside it, box after box. */
export interface Pairs {
  cells: number[];
  boxIds: number[];
  /** Into the flattened class logits. */
  logitIds: number[];
  /** Four for each box. */
  corners: number[];
  /** The first `CELLS_PER_BOX` positions of each box's run. */
  leading: number[];
}

/** The cells that learn a box. One that several boxes picked appears once for each, with a share. */
export interface Positives {
  cells: Tensor;
  logitIds: Tensor;
  /** [N, 5], as `CellGrid.geometry` gives it. */
  geometry: Tensor;
  /** [N, 4] */
  boxes: Tensor;
  /** [N]: each one's box, counted through the batch's images. */
  boxIds: Tensor;
  /** [N]: how many boxes picked the cell. Its share is one over this. */
  claims: Tensor;
  /** [N]: the class score to learn, times the share. */
  quality: Tensor;
  /** [N]: its box's best overlap, which is the score that the best cell learns. */
  fit: Tensor;
}

/** A side under one stride may hold no cell's centre, so it reaches out to two strides. */
function reach(box: Box, stride: number): Box {
  const { x, y } = center(box);
  return {
    ...box,
    ...(box.x2 - box.x1 < stride && { x1: x - stride, x2: x + stride }),
    ...(box.y2 - box.y1 < stride && { y1: y - stride, y2: y + stride }),
  };
}

export function listPairs(grid: CellGrid, targets: Target[], classCount: number): Pairs {
  const pairs: Pairs = { cells: [], boxIds: [], logitIds: [], corners: [], leading: [] };
  targets.forEach(({ boxes }, image) => {
    for (const box of boxes) {
      grid.inside(image, reach(box, grid.finestStride)).forEach((cell, rank) => {
        if (rank < CELLS_PER_BOX) pairs.leading.push(pairs.cells.length);
        pairs.cells.push(cell);
        pairs.boxIds.push(pairs.corners.length / 4);
        pairs.logitIds.push(cell * classCount + box.classId);
      });
      pairs.corners.push(box.x1, box.y1, box.x2, box.y2);
    }
  });
  return pairs;
}

/** For each value, the reduction of all values with the same key. Keys are below `keyCount`. */
function overGroup(values: Tensor, keys: Tensor, keyCount: number, reduce: string): Tensor {
  return zeros([keyCount], { dtype: values.dtype, device: values.device })
    .scatterReduce(0, keys, values, reduce, { includeSelf: false })
    .indexSelect(0, keys);
}

export function assign(out: HeadOutput, pairs: Pairs): Positives {
  const { device } = out.classLogits;
  const cellCount = out.classLogits.size(0) * out.grid.count;
  const boxCount = pairs.corners.length / 4;
  const cells = indexTensor(pairs.cells, device);
  const boxIds = indexTensor(pairs.boxIds, device);
  const logitIds = indexTensor(pairs.logitIds, device);
  const geometry = out.grid.geometry(pairs.cells, device);
  const boxes = floatTensor(pairs.corners, [boxCount, 4], device).indexSelect(0, boxIds);

  const predicted = boxesFrom(sideLogitsAt(out, cells), geometry);
  // A diverged network must give a loss that is not finite, rather than an index out of range.
  const overlap = completeIou(boxes, predicted).nanToNum().clamp({ min: 0 });
  const score = out.classLogits.reshape([-1]).indexSelect(0, logitIds).float().sigmoid();
  const alignment = score.pow(SCORE_POWER).mul(overlap.pow(OVERLAP_POWER));

  // Two stable sorts order each box's run by falling alignment, and leave the runs in place.
  const byAlignment = alignment.argsort(true, { descending: true });
  const ranked = byAlignment.indexSelect(0, boxIds.indexSelect(0, byAlignment).argsort(true));
  const picks = ranked.indexSelect(0, indexTensor(pairs.leading, device));

  // A cell that several boxes picked goes to the box that it overlaps most.
  const pickedCells = cells.indexSelect(0, picks);
  const claims = overGroup(picks.float().fill_(1), pickedCells, cellCount, "sum");
  const isClosest = overlap.eq(overGroup(overlap, cells, cellCount, "amax"));
  const ids = arange(pairs.cells.length, { dtype: DType.int64, device });
  const closest = overGroup(isClosest.where(ids, pairs.cells.length), cells, cellCount, "amin");
  const winners = claims.gt(1).where(closest.indexSelect(0, picks), picks);

  const won = (values: Tensor): Tensor => values.indexSelect(0, winners);
  const boxBest = (values: Tensor): Tensor => overGroup(won(values), won(boxIds), boxCount, "amax");
  const fit = boxBest(overlap);
  const quality = won(alignment).mul(fit).div(boxBest(alignment).add(LEAST_ALIGNMENT));
  return {
    cells: pickedCells,
    logitIds: won(logitIds),
    geometry: won(geometry),
    boxes: won(boxes),
    boxIds: won(boxIds),
    claims,
    fit,
    quality: quality.div(claims),
  };
}
