import type { Box } from "./box.js";

/** Up to this many boxes, one cell that holds them all is faster than a grid. */
const FEW_BOXES = 24;

interface Axis {
  cells: number;
  cellOf: (position: number) => number;
}

/** Cells as long as the boxes' root mean square, so that all boxes together cover O(n) cells. */
function axis(boxes: readonly Box[], low: "x1" | "y1", high: "x2" | "y2"): Axis {
  let [start, end, squares] = [Infinity, -Infinity, 0];
  for (const box of boxes) {
    start = Math.min(start, box[low]);
    end = Math.max(end, box[high]);
    squares += (box[high] - box[low]) ** 2;
  }
  const fitting = (end - start) / Math.sqrt(squares / boxes.length);
  const cells = Math.max(1, Math.floor(Math.min(fitting, Math.sqrt(boxes.length))) || 1);
  const scale = cells / (end - start);
  return {
    cells,
    cellOf: (position) =>
      Math.min(cells - 1, Math.max(0, Math.floor((position - start) * scale))) || 0,
  };
}

const WHOLE_AXIS: Axis = { cells: 1, cellOf: () => 0 };

/** Finds the boxes that may overlap a given one without looking at all the others. */
export class BoxGrid {
  private readonly x: Axis;
  private readonly y: Axis;
  private readonly cells: (number[] | undefined)[];

  /** Starts empty, with cells that suit `expected`. */
  constructor(expected: readonly Box[]) {
    const few = expected.length <= FEW_BOXES;
    this.x = few ? WHOLE_AXIS : axis(expected, "x1", "x2");
    this.y = few ? WHOLE_AXIS : axis(expected, "y1", "y2");
    this.cells = new Array<undefined>(this.x.cells * this.y.cells).fill(undefined);
  }

  /** A grid that holds each of `boxes` under its index. */
  static of(boxes: readonly Box[]): BoxGrid {
    const grid = new BoxGrid(boxes);
    boxes.forEach((box, index) => grid.add(index, box));
    return grid;
  }

  add(id: number, box: Box): void {
    this.someCell(box, (cell) => {
      (this.cells[cell] ??= []).push(id);
      return false;
    });
  }

  /** Whether `test` holds for a box near this one. It may be asked about one id several times. */
  some(box: Box, test: (id: number) => boolean): boolean {
    return this.someCell(box, (cell) => this.cells[cell]?.some(test) ?? false);
  }

  /** The ids, each once and in rising order, of the boxes near this one that pass `test`. */
  filter(box: Box, test: (id: number) => boolean): number[] {
    const found: number[] = [];
    this.some(box, (id) => {
      if (test(id)) found.push(id);
      return false;
    });
    return found.length > 1 ? [...new Set(found)].sort((a, b) => a - b) : found;
  }

  private someCell(box: Box, visit: (cell: number) => boolean): boolean {
    const left = this.x.cellOf(box.x1);
    const right = this.x.cellOf(box.x2);
    const bottom = this.y.cellOf(box.y2);
    for (let row = this.y.cellOf(box.y1); row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        if (visit(row * this.x.cells + column)) return true;
      }
    }
    return false;
  }
}
