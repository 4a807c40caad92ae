import { DType } from "../../tensor/dtype.js";
import { arange } from "../../tensor/operators.generated.js";
import type { Tensor } from "../../tensor/tensor.js";
import { rowsOf } from "../candidates.js";
import { boxesAround, type CellGrid } from "../cells.js";

/** Each side's distance from its cell's centre is a distribution over 0 to 15 strides. */
export const BINS = 16;

export interface HeadOutput {
  /** [B, cells, 4 * BINS]: left, top, right, bottom. */
  sideLogits: Tensor;
  /** [B, cells, classes] */
  classLogits: Tensor;
  grid: CellGrid;
}

/** The logits of the given cells, in float32: [N, 4, BINS]. */
export function sideLogitsAt({ sideLogits }: HeadOutput, cells: Tensor): Tensor {
  return rowsOf(sideLogits, cells).reshape([-1, 4, BINS]);
}

export function binValues(device: string): Tensor {
  return arange(BINS, { dtype: DType.float32, device });
}

/** Corners in pixels, [..., N, 4], from each side's expected distance. */
export function boxesFrom(sideLogits: Tensor, geometry: Tensor): Tensor {
  return boxesAround(sideLogits.softmax(-1).matmul(binValues(geometry.device)), geometry);
}
