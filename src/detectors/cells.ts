import type { Box, Size } from "../boxes/box.js";
import { sumOf } from "../lists/numbers.js";
import { cat } from "../tensor/operators.generated.js";
import { floatTensor, type Tensor } from "../tensor/tensor.js";
import type { FeatureMap, Target } from "./detector.js";

export interface LevelShape {
  stride: number;
  rows: number;
  columns: number;
}

export function shapesOf(features: readonly FeatureMap[]): LevelShape[] {
  return features.map(({ map, stride }) => ({ stride, rows: map.size(2), columns: map.size(3) }));
}

/** The number of each level's first cell. */
export function firstCells(levels: readonly LevelShape[]): number[] {
  return levels.map((_, at) => sumOf(levels.slice(0, at), ({ rows, columns }) => rows * columns));
}

/** Maps of [B, C, H, W] as one list of cells, [B, cells, C], in the order of `CellGrid`. */
export function listCells(maps: readonly Tensor[]): Tensor {
  const lists = maps.map((map) =>
    map.permute([0, 2, 3, 1]).reshape([map.size(0), -1, map.size(1)]),
  );
  return cat(lists, { dim: 1 });
}

/** The cells of all levels, numbered level by level and row by row, through a batch's images. */
export class CellGrid {
  /** Per image. */
  readonly count: number;
  readonly imageSize: Size;
  readonly finestStride: number;

  /** A cell's centre lies `offset` strides from its top left corner. */
  constructor(
    readonly levels: readonly LevelShape[],
    private readonly offset = 0.5,
  ) {
    const { stride, rows, columns } = levels[0]!;
    this.count = levels.reduce((sum, level) => sum + level.rows * level.columns, 0);
    this.imageSize = { width: columns * stride, height: rows * stride };
    this.finestStride = stride;
  }

  /** The cells of one image whose centres lie strictly inside `box`, which may differ by level. */
  inside(image: number, box: Box | ((level: LevelShape) => Box | undefined)): number[] {
    const cells = [];
    let start = image * this.count;
    for (const level of this.levels) {
      const { stride, rows, columns } = level;
      const {
        x1 = 0,
        y1 = 0,
        x2 = 0,
        y2 = 0,
      } = (typeof box === "function" ? box(level) : box) ?? {};
      const first = (edge: number): number =>
        Math.max(0, Math.floor(edge / stride + 1 - this.offset));
      const [right, bottom] = [x2 / stride - this.offset, y2 / stride - this.offset];
      for (let row = first(y1); row < rows && row < bottom; row++) {
        for (let column = first(x1); column < columns && column < right; column++) {
          cells.push(start + row * columns + column);
        }
      }
      start += rows * columns;
    }
    return cells;
  }

  /** A cell's centre and stride in pixels, and the index of its level. */
  at(number: number): { x: number; y: number; stride: number; level: number } {
    let [cell, level] = [number % this.count, 0];
    for (; ; level++) {
      const { stride, rows, columns } = this.levels[level]!;
      if (cell < rows * columns) {
        const [column, row] = [cell % columns, Math.floor(cell / columns)];
        return {
          x: (column + this.offset) * stride,
          y: (row + this.offset) * stride,
          stride,
          level,
        };
      }
      cell -= rows * columns;
    }
  }

  /** The numbers of the first image's cells. */
  all(): number[] {
    return Array.from({ length: this.count }, (_, cell) => cell);
  }

  /** [N, 5]: each cell's centre twice over (x, y, x, y), then its stride, in pixels. */
  geometry(cells: readonly number[], device: string): Tensor {
    const values = new Float32Array(cells.length * 5);
    cells.forEach((cell, at) => {
      const { x, y, stride } = this.at(cell);
      values[at * 5] = values[at * 5 + 2] = x;
      values[at * 5 + 1] = values[at * 5 + 3] = y;
      values[at * 5 + 4] = stride;
    });
    return floatTensor(values, [cells.length, 5], device);
  }

  /**
   * Each cell's weight in a loss: its image's. Unless the cell is `claimed`, that is multiplied by
   * the least `background` of its locations, and is 0 in an ignored region.
   */
  weights(targets: readonly Target[], claimed: readonly number[]): Float32Array {
    const weights = new Float32Array(targets.length * this.count);
    targets.forEach(({ weight = 1, ignored, background = [] }, image) => {
      weights.fill(weight, image * this.count, (image + 1) * this.count);
      for (let at = 0; at < background.length; at++) {
        const cell = image * this.count + Math.floor((at * this.count) / background.length);
        weights[cell] = Math.min(weights[cell]!, weight * background[at]!);
      }
      for (const region of ignored)
        for (const cell of this.inside(image, region)) weights[cell] = 0;
    });
    for (const cell of claimed) weights[cell] = targets[Math.floor(cell / this.count)]!.weight ?? 1;
    return weights;
  }
}

/** Splits `CellGrid.geometry` into centres, and each corner's move outwards by a stride: [N, 4] each. */
export function cellAxes(geometry: Tensor): { centers: Tensor; perStride: Tensor } {
  const outward = floatTensor([-1, -1, 1, 1], [4], geometry.device);
  return { centers: geometry.narrow(1, 0, 4), perStride: geometry.narrow(1, 4, 1).mul(outward) };
}

/** Corners in pixels from each side's distance to its cell's centre, in strides: [..., N, 4]. */
export function boxesAround(distances: Tensor, geometry: Tensor): Tensor {
  const { centers, perStride } = cellAxes(geometry);
  return centers.add(distances.mul(perStride));
}
