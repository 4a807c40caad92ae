import { type Box, byFallingScore, center, type Detection, iou, type Size } from "../boxes/box.js";
import { withoutRepeats } from "../boxes/nms.js";
import { roundUpSide } from "../detectors/detector.js";

export const TILE_SIDE = 1024;
/** Pixels around an object that the network should see with it. */
const CONTEXT = 64;
/** Two tiles place one object's centre a little differently, so both look this far past a seam. */
const SEAM_SLACK = 16;
const SAME_OBJECT_IOU = 0.5;

/** A tile sees `window`, and answers for the objects whose centres lie in `core`. */
export interface Tile {
  window: Box;
  core: Box;
}

/** Cores part the photo; each window holds whole any object up to `objectSide` centred in its core. */
export function planTiles(
  { width, height }: Size,
  objectSide: number,
  tileSide = TILE_SIDE,
): Tile[] {
  const margin = roundUpSide(objectSide / 2 + CONTEXT);
  const largestCore = Math.max(tileSide - 2 * margin, 2 * margin);
  const cuts = (length: number): number[] => {
    if (length <= largestCore + 2 * margin) return [0, length];
    // Whole strides, so that every tile lays the same cells over an object.
    const step = roundUpSide(length / Math.ceil(length / largestCore));
    return [...Array.from({ length: Math.ceil(length / step) }, (_, at) => at * step), length];
  };
  const [xs, ys] = [cuts(width), cuts(height)];
  return ys.slice(1).flatMap((y2, row) =>
    xs.slice(1).map((x2, column) => {
      const [x1, y1] = [xs[column]!, ys[row]!];
      const window = {
        x1: Math.max(0, x1 - margin),
        y1: Math.max(0, y1 - margin),
        x2: Math.min(width, x2 + margin),
        y2: Math.min(height, y2 + margin),
      };
      return { window, core: { x1, y1, x2, y2 } };
    }),
  );
}

/** One list from each tile's, with an object that two tiles saw counted once. Best first. */
export function joinTiles(tiles: readonly Tile[], found: readonly Detection[][]): Detection[] {
  if (tiles.length === 1) return found[0]!;
  const claimed = tiles.flatMap(({ core }, tile) =>
    found[tile]!.filter((box) => {
      const { x, y } = center(box);
      return Math.max(core.x1 - x, x - core.x2, core.y1 - y, y - core.y2) <= SEAM_SLACK;
    }).map((box) => ({ ...box, tile, box })),
  );
  return withoutRepeats(
    byFallingScore(claimed),
    (a, b) => a.tile !== b.tile && a.classId === b.classId && iou(a, b) > SAME_OBJECT_IOU,
  ).map(({ box }) => box);
}

/** Four overlapping tiles, each with a quarter of `region` as its core. */
export function quarters(region: Box): Tile[] {
  const halves = (low: number, high: number): { core: number[]; window: number[] }[] => {
    const [middle, margin] = [Math.round((low + high) / 2), Math.round((high - low) / 8)];
    return [
      { core: [low, middle], window: [low, middle + margin] },
      { core: [middle, high], window: [middle - margin, high] },
    ];
  };
  const box = ([x1 = 0, x2 = 0]: number[], [y1 = 0, y2 = 0]: number[]): Box => ({ x1, y1, x2, y2 });
  return halves(region.y1, region.y2).flatMap((y) =>
    halves(region.x1, region.x2).map((x) => ({
      window: box(x.window, y.window),
      core: box(x.core, y.core),
    })),
  );
}
