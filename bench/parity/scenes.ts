import type { Detection } from "../../src/boxes/box.js";
import type { Truth } from "../../src/datasets/dataset.js";
import type { ScoredPhoto } from "../../src/evaluation/matching.js";
import { Random } from "../../src/random/random.js";

export interface SceneKind {
  photos: number;
  /** At most, per photo. */
  objects: number;
  classes: number;
  /** The photo's side in pixels. Objects are 10 to 60 across. */
  side: number;
  crowdShare?: number;
  /** Rounds corners to 10 pixels and scores to tenths, so that overlaps and scores tie. */
  coarse?: boolean;
}

export const SCENE_KINDS = {
  ordinary: { photos: 30, objects: 20, classes: 3, side: 640 },
  dense: { photos: 2, objects: 400, classes: 2, side: 500 },
  crowds: { photos: 20, objects: 15, classes: 2, side: 200, crowdShare: 0.25 },
  ties: { photos: 20, objects: 25, classes: 2, side: 100, crowdShare: 0.1, coarse: true },
  sparse: { photos: 6, objects: 2, classes: 8, side: 640 },
} satisfies Record<string, SceneKind>;

/** Simulated labels and a careless detector's boxes: shifted, doubled, missed and mislabelled. */
export function scenes(kind: SceneKind, seed: number): ScoredPhoto[] {
  const random = new Random(seed, "scenes");
  const snap = (value: number, step: number): number =>
    kind.coarse ? Math.round(value / step) * step : value;
  const anyBox = (): Truth => {
    const [x1, y1] = [
      snap(random.uniform(0, kind.side), 10),
      snap(random.uniform(0, kind.side), 10),
    ];
    const [width, height] = [snap(random.uniform(10, 60), 10), snap(random.uniform(10, 60), 10)];
    return { x1, y1, x2: x1 + width, y2: y1 + height, classId: random.integer(kind.classes) };
  };
  const guess = (box: Truth, highest: number): Detection => {
    const near = (value: number): number => snap(random.normal(value, 3), 10);
    const [x1, y1] = [near(box.x1), near(box.y1)];
    return {
      x1,
      y1,
      x2: Math.max(x1, near(box.x2)),
      y2: Math.max(y1, near(box.y2)),
      classId: random.chance(0.1) ? random.integer(kind.classes) : box.classId,
      score: snap(random.uniform(0, highest), 0.1),
    };
  };
  const some = <T>(most: number, make: () => T): T[] =>
    Array.from({ length: random.integer(most + 1) }, make);
  return Array.from({ length: kind.photos }, () => {
    const truth = some(kind.objects, () => ({
      ...anyBox(),
      crowd: random.chance(kind.crowdShare ?? 0),
    }));
    const found = truth.flatMap((box) => some(3, () => guess(box, 1)));
    const invented = some(kind.objects, () => guess(anyBox(), 0.5));
    return { truth, detections: random.shuffled([...found, ...invented]) };
  });
}
