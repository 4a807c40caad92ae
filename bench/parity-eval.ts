// Compares AP with pycocotools and box fusion with ensemble-boxes, on simulated boxes.
import { fuseBoxes } from "../src/boxes/fusion.js";
import { averagePrecisions } from "../src/evaluation/average-precision.js";
import { askPeer, saveResults } from "./harness.js";
import { SCENE_KINDS, scenes } from "./parity/scenes.js";

type Rows = (number | null)[][];

const SEEDS = [0, 1, 2, 3, 4, 5];

function largestGap(ours: Rows[], theirs: Rows[]): number {
  const [a, b] = [ours.flat(2), theirs.flat(2)];
  if (a.length !== b.length) return Infinity;
  return a.reduce<number>(
    (gap, value, at) => Math.max(gap, Math.abs((value ?? -1) - (b[at] ?? -1))),
    0,
  );
}

const scoring = SEEDS.flatMap((seed) =>
  Object.values(SCENE_KINDS).map((kind) => ({ photos: scenes(kind, seed), classes: kind.classes })),
);
const fusion = SEEDS.flatMap((seed) =>
  scenes({ ...SCENE_KINDS.dense, photos: 3, objects: 120 }, seed).map(({ detections }, at) => ({
    lists: [0, 1, 2].map((list) => detections.filter((_, index) => index % 3 === list)),
    weights: at === 0 ? [2, 1, 0.5] : [1, 1, 1],
    iou: at === 1 ? 0.7 : 0.55,
  })),
);
const peers = askPeer<{ scoring: Rows[]; fusion: Rows[] }>("boxes.py", { scoring, fusion });
const precisions = scoring.map(({ photos, classes }) =>
  averagePrecisions(photos, classes).map(({ ap, ap50, ap75 }) => [ap, ap50, ap75]),
);
const fused = fusion.map(({ lists, ...options }) =>
  fuseBoxes(lists, options).map(({ x1, y1, x2, y2, score, classId }) => [
    x1,
    y1,
    x2,
    y2,
    score,
    classId,
  ]),
);

const result = {
  averagePrecision: { cases: scoring.length, largestGap: largestGap(precisions, peers.scoring) },
  // In pixels or score. The package computes in 32-bit floats.
  fusion: { cases: fusion.length, largestGap: largestGap(fused, peers.fusion) },
  pycocotoolsAtSeed0: Object.fromEntries(
    Object.keys(SCENE_KINDS).map((name, at) => [name, peers.scoring[at]]),
  ),
};
await saveResults("parity-eval", result);
console.log(result.averagePrecision, result.fusion);
if (result.averagePrecision.largestGap > 1e-4 || result.fusion.largestGap > 1e-3)
  process.exitCode = 1;
