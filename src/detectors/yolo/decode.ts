import { area, clipBox, type Detection } from "../../boxes/box.js";
import { nonMaxSuppression } from "../../boxes/nms.js";
import { noGrad } from "../../tensor/autograd.js";
import { DType } from "../../tensor/dtype.js";
import { arange } from "../../tensor/operators.generated.js";
import { floatTensor, indexTensor, type Tensor } from "../../tensor/tensor.js";
import type { DenseOutputs } from "../detector.js";
import { BINS, type HeadOutput } from "./head.js";

const SUPPRESSION_IOU = 0.5;

/** The logits of the given cells, in float32: [N, 4, BINS]. */
export function sideLogitsAt({ sideLogits }: HeadOutput, cells: Tensor): Tensor {
  return sideLogits
    .reshape([-1, 4 * BINS])
    .indexSelect(0, cells)
    .float()
    .reshape([-1, 4, BINS]);
}

export function binValues(device: string): Tensor {
  return arange(BINS, { dtype: DType.float32, device });
}

/** Splits `CellGrid.geometry` into centres, and the move of each corner for one bin: [N, 4] each. */
export function cellAxes(geometry: Tensor): { centers: Tensor; perBin: Tensor } {
  const outward = floatTensor([-1, -1, 1, 1], [4], geometry.device);
  return { centers: geometry.narrow(1, 0, 4), perBin: geometry.narrow(1, 4, 1).mul(outward) };
}

/** Corners in pixels, [N, 4], from each side's expected distance. */
export function boxesFrom(sideLogits: Tensor, geometry: Tensor): Tensor {
  const { centers, perBin } = cellAxes(geometry);
  return centers.add(sideLogits.softmax(2).matmul(binValues(geometry.device)).mul(perBin));
}

function boxesAt(out: HeadOutput, cells: number[]): Tensor {
  const { device } = out.sideLogits;
  return boxesFrom(sideLogitsAt(out, indexTensor(cells, device)), out.grid.geometry(cells, device));
}

export function decodeDense(out: HeadOutput): DenseOutputs {
  const images = out.classLogits.size(0);
  const cells = Array.from({ length: images * out.grid.count }, (_, cell) => cell);
  return { logits: out.classLogits.float(), boxes: boxesAt(out, cells).reshape([images, -1, 4]) };
}

/** Decodes boxes only where a class scores above `minScore`. */
export function decodeDetections(out: HeadOutput, minScore: number): Detection[][] {
  const { classLogits, grid } = out;
  const classCount = classLogits.size(2);
  const { hits, scores, corners } = noGrad(() => {
    const all = classLogits.float().reshape([-1]).sigmoid();
    const above = all.gt(minScore).nonzero().reshape([-1]);
    const hits = above.integers();
    const cells = Array.from(hits, (hit) => Math.floor(hit / classCount));
    return {
      hits,
      scores: all.indexSelect(0, above).floats(),
      corners: boxesAt(out, cells).floats(),
    };
  });
  const found = Array.from({ length: classLogits.size(0) }, (): Detection[] => []);
  hits.forEach((hit, at) => {
    const corner = (side: number): number => corners[at * 4 + side]!;
    const box = clipBox(
      {
        x1: corner(0),
        y1: corner(1),
        x2: corner(2),
        y2: corner(3),
        classId: hit % classCount,
        score: scores[at]!,
      },
      grid.imageSize,
    );
    if (area(box) > 0) found[Math.floor(hit / classCount / grid.count)]!.push(box);
  });
  return found.map((boxes) => nonMaxSuppression(boxes, { iou: SUPPRESSION_IOU }));
}
