// The index arithmetic of Winograd's F(4, 3). A map is a list of rows, one for each pixel of the batch.
import { LRUCache } from "lru-cache";

/** A tile gives 4x4 outputs from 6x6 inputs, by way of as many points. */
const [GIVEN, TAKEN] = [4, 6];
export const POINTS = TAKEN ** 2;

/** A transform along both axes at once: its Kronecker product with itself. */
function squared(rows: number[][]): number[][] {
  return rows.flatMap((a) => rows.map((b) => a.flatMap((p) => b.map((q) => p * q))));
}

// prettier-ignore
export const TRANSFORMS = {
  input: squared([
    [4, 0, -5, 0, 1, 0], [0, -4, -4, 1, 1, 0], [0, 4, -4, -1, 1, 0],
    [0, -2, -1, 2, 1, 0], [0, 2, -1, -2, 1, 0], [0, 4, 0, -5, 0, 1],
  ]),
  kernel: squared([
    [1 / 4, 0, 0], [-1 / 6, -1 / 6, -1 / 6], [-1 / 6, 1 / 6, -1 / 6],
    [1 / 24, 1 / 12, 1 / 6], [1 / 24, -1 / 12, 1 / 6], [0, 0, 1],
  ]),
  output: squared([
    [1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1],
  ]),
};

/** Sums of weighted rows, as `embeddingBag` takes them. */
export interface Bags {
  rows: Int32Array;
  weights: Float32Array;
  /** Where each sum's terms begin. */
  starts: Int32Array;
}

/** Each sum weighs by one line of `matrix` the rows that `rowOf` gives its columns; -1 is padding. */
function bagsOf(
  count: number,
  matrix: number[][],
  lineOf: (sum: number) => number,
  rowOf: (sum: number, column: number) => number,
): Bags {
  const terms = matrix.map((line) => [...line.keys()].filter((column) => line[column] !== 0));
  const most = count * Math.max(...terms.map(({ length }) => length));
  const [rows, weights] = [new Int32Array(most), new Float32Array(most)];
  const starts = new Int32Array(count);
  let end = 0;
  for (let sum = 0; sum < count; sum++) {
    starts[sum] = end;
    const line = lineOf(sum);
    for (const column of terms[line]!) {
      rows[end] = rowOf(sum, column);
      weights[end] = matrix[line]![column]!;
      if (rows[end]! >= 0) end++;
    }
  }
  return { rows: rows.slice(0, end), weights: weights.slice(0, end), starts };
}

export function tileCount(height: number, width: number): number {
  return Math.ceil(height / GIVEN) * Math.ceil(width / GIVEN);
}

export class Tiling {
  /** [POINTS, tiles]: the rows that each tile takes. The one after the last is padding. */
  readonly taken: Int32Array;
  /** [pixels]: each one's place among the tiles' outputs, [16, tiles]. */
  readonly given: Int32Array;
  #bags: [Bags, Bags] | undefined;

  constructor(images: number, height: number, width: number) {
    const across = Math.ceil(width / GIVEN);
    const [each, pixels] = [tileCount(height, width), images * height * width];
    const tiles = images * each;
    this.taken = new Int32Array(POINTS * tiles).fill(pixels);
    this.given = new Int32Array(pixels);
    for (let tile = 0; tile < tiles; tile++) {
      const image = Math.floor(tile / each);
      const [top, left] = [GIVEN * Math.floor((tile % each) / across), GIVEN * (tile % across)];
      for (let y = Math.max(0, top - 1); y < Math.min(height, top + TAKEN - 1); y++) {
        for (let x = Math.max(0, left - 1); x < Math.min(width, left + TAKEN - 1); x++) {
          const [pixel, row, column] = [(image * height + y) * width + x, y - top, x - left];
          this.taken[((row + 1) * TAKEN + column + 1) * tiles + tile] = pixel;
          if (Math.min(row, column) >= 0 && Math.max(row, column) < GIVEN)
            this.given[pixel] = (row * GIVEN + column) * tiles + tile;
        }
      }
    }
  }

  /** From the pixels to [tiles, POINTS], and from [POINTS, tiles] back to the pixels. */
  get bags(): [Bags, Bags] {
    const { taken, given } = this;
    const tiles = taken.length / POINTS;
    return (this.#bags ??= [
      bagsOf(
        taken.length,
        TRANSFORMS.input,
        (sum) => sum % POINTS,
        (sum, column) => {
          const pixel = taken[column * tiles + Math.floor(sum / POINTS)]!;
          return pixel < given.length ? pixel : -1;
        },
      ),
      bagsOf(
        given.length,
        TRANSFORMS.output,
        (pixel) => Math.floor(given[pixel]! / tiles),
        (pixel, column) => column * tiles + (given[pixel]! % tiles),
      ),
    ]);
  }
}

/** A pixel's share of the bags is about 400 bytes. */
const tilings = new LRUCache<string, Tiling, ConstructorParameters<typeof Tiling>>({
  maxSize: 300_000,
  sizeCalculation: ({ given }) => given.length,
  memoMethod: (_key, _stale, { context }) => new Tiling(...context),
});

export function tilingOf(...shape: ConstructorParameters<typeof Tiling>): Tiling {
  return tilings.memo(shape.join(), { context: shape });
}
