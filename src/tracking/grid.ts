import { boundsOf, type Box, type Point } from "../boxes/box.js";

/** Finds the points inside a box without looking at all of them. */
export class PointGrid {
  private readonly left: number;
  private readonly top: number;
  private readonly cell: number;
  private readonly side: number;
  /** A linked list per cell: its first point, and each point's successor, or -1. */
  private readonly first: number[];
  private readonly next: number[];

  constructor(private readonly points: readonly Point[]) {
    const { x1, y1, x2, y2 } = boundsOf(points);
    this.left = x1;
    this.top = y1;
    this.side = Math.ceil(Math.sqrt(points.length));
    this.cell = Math.max(x2 - x1, y2 - y1, 1) / this.side;
    this.first = new Array<number>(this.side ** 2).fill(-1);
    this.next = points.map(({ x, y }, index) => {
      const cell = this.step(y - y1) * this.side + this.step(x - x1);
      const successor = this.first[cell]!;
      this.first[cell] = index;
      return successor;
    });
  }

  /** The indices of the points in the box grown by `margin` on every side. */
  within(box: Box, margin: number): number[] {
    const found: number[] = [];
    const x1 = box.x1 - margin;
    const y1 = box.y1 - margin;
    const x2 = box.x2 + margin;
    const y2 = box.y2 + margin;
    if (this.side === 0) return found;
    const firstColumn = this.step(x1 - this.left);
    const lastColumn = this.step(x2 - this.left);
    const lastRow = this.step(y2 - this.top);
    for (let row = this.step(y1 - this.top); row <= lastRow; row++) {
      for (let column = firstColumn; column <= lastColumn; column++) {
        for (let at = this.first[row * this.side + column]!; at >= 0; at = this.next[at]!) {
          const { x, y } = this.points[at]!;
          if (x >= x1 && x <= x2 && y >= y1 && y <= y2) found.push(at);
        }
      }
    }
    return found;
  }

  /** The indices of the points no farther than `reach` from this one along either axis. */
  near({ x, y }: Point, reach: number): number[] {
    return this.within({ x1: x, y1: y, x2: x, y2: y }, reach);
  }

  private step(offset: number): number {
    return Math.max(0, Math.min(this.side - 1, Math.floor(offset / this.cell)));
  }
}
