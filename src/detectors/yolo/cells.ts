import type { Box, Size } from "../../boxes/box.js";
import { floatTensor, type Tensor } from "../../tensor/tensor.js";

interface Level {
  stride: number;
  rows: number;
  columns: number;
}

/** The cells of all levels, numbered level by level and row by row, through a batch's images. */
export class CellGrid {
  /** Per image. */
  readonly count: number;
  readonly imageSize: Size;
  readonly finestStride: number;

  constructor(private readonly levels: readonly Level[]) {
    const { stride, rows, columns } = levels[0]!;
    this.count = levels.reduce((sum, level) => sum + level.rows * level.columns, 0);
    this.imageSize = { width: columns * stride, height: rows * stride };
    this.finestStride = stride;
  }

  /** The cells of one image whose centres lie strictly inside `box`. */
  inside(image: number, box: Box): number[] {
    const cells = [];
    let start = image * this.count;
    for (const { stride, rows, columns } of this.levels) {
      const first = (edge: number): number => Math.max(0, Math.floor(edge / stride + 0.5));
      const [right, bottom] = [box.x2 / stride - 0.5, box.y2 / stride - 0.5];
      for (let row = first(box.y1); row < rows && row < bottom; row++) {
        for (let column = first(box.x1); column < columns && column < right; column++) {
          cells.push(start + row * columns + column);
        }
      }
      start += rows * columns;
    }
    return cells;
  }

  /** [N, 5]: each cell's centre twice over (x, y, x, y), then its stride, in pixels. */
  geometry(cells: ArrayLike<number>, device: string): Tensor {
    const values = new Float32Array(cells.length * 5);
    for (let at = 0; at < cells.length; at++) {
      let cell = cells[at]! % this.count;
      for (const { stride, rows, columns } of this.levels) {
        if (cell >= rows * columns) {
          cell -= rows * columns;
          continue;
        }
        values[at * 5] = values[at * 5 + 2] = ((cell % columns) + 0.5) * stride;
        values[at * 5 + 1] = values[at * 5 + 3] = (Math.floor(cell / columns) + 0.5) * stride;
        values[at * 5 + 4] = stride;
        break;
      }
    }
    return floatTensor(values, [cells.length, 5], device);
  }
}
