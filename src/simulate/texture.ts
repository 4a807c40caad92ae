import { Random } from "../random/random.js";

const SIDE = 256;

let lattice: Float32Array | undefined;

/** A square of fixed random values from -1 to 1. Surfaces differ by where in it they start. */
function randomLattice(): Float32Array {
  const random = new Random("texture");
  return Float32Array.from({ length: SIDE * SIDE }, () => random.uniform(-1, 1));
}

/** Smooth noise from -1 to 1, with features about one unit across. */
export function noise(x: number, y: number): number {
  const values = (lattice ??= randomLattice());
  const column = Math.floor(x);
  const row = Math.floor(y);
  const across = ease(x - column);
  const left = column & (SIDE - 1);
  const right = (column + 1) & (SIDE - 1);
  const top = (row & (SIDE - 1)) * SIDE;
  const bottom = ((row + 1) & (SIDE - 1)) * SIDE;
  const above = values[top + left]! * (1 - across) + values[top + right]! * across;
  const below = values[bottom + left]! * (1 - across) + values[bottom + right]! * across;
  return above + (below - above) * ease(y - row);
}

/** Noise with finer detail on top. Each layer is turned, which hides the lattice. */
export function roughNoise(x: number, y: number): number {
  return (
    0.6 * noise(0.8 * x + 0.6 * y, 0.8 * y - 0.6 * x) +
    0.35 * noise(2 * x - 0.9 * y, 2 * y + 0.9 * x) +
    0.2 * noise(4.6 * x + y, 4.6 * y - x)
  );
}

function ease(share: number): number {
  return share * share * (3 - 2 * share);
}
