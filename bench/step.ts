// Times a training step of YOLOv8n (640 px, batch 4) beside Ultralytics', in alternating rounds.
// Both go from bytes to updated and averaged weights.
import { wholeOf } from "../src/augment/patch.js";
import { PhotoStore } from "../src/augment/photo-store.js";
import { plainPatch } from "../src/inference/predict.js";
import { Random } from "../src/random/random.js";
import { startEngine } from "../src/tensor/engine.js";
import { chooseRuntime, type Precision } from "../src/tensor/runtime.js";
import { Learner } from "../src/training/learner.js";
import { completeRecipe, planTraining } from "../src/training/plan.js";
import { recipeSchema } from "../src/training/recipe.js";
import { askPeer, machine, saveResults } from "./harness.js";
import { CLASSES, seededTargets } from "./parity/network.js";

const [SIDE, BATCH, ROUNDS, STEPS, WARM_UP] = [640, 4, 3, 9, 3];
const targets = seededTargets(BATCH, SIDE, 15);

function timeOurs(precision?: Precision): number[] {
  const photo = { path: "noise", width: SIDE, height: SIDE };
  const random = new Random("noise");
  const noise = Uint8Array.from({ length: SIDE * SIDE * 3 }, () => random.integer(256));
  const classes = Array.from({ length: CLASSES }, String);
  const data = {
    classes,
    labeled: [{ ...photo, boxes: targets[0]!.boxes }],
    unlabeled: [],
    validation: [],
  };
  const recipe = completeRecipe(
    recipeSchema.parse({ size: SIDE, crop: "none", batch: BATCH }),
    data,
    "cpu",
  );
  const learner = new Learner(
    planTraining(recipe, data),
    chooseRuntime({ precision }),
    new PhotoStore(console.error),
    () => ({}),
  );
  const layers = [{ patches: [plainPatch(photo, wholeOf(photo))] }];
  const views = targets.map((target) => ({ ...photo, ...target, layers }));
  const batch = {
    views,
    labeledCount: BATCH,
    pixels: new Map([[photo.path, { ...photo, data: noise }]]),
  };
  const times = Array.from({ length: STEPS }, (_, index) => {
    const start = performance.now();
    learner.learn({ index, progress: 0, plannedSteps: 1000, random }, batch);
    learner.read();
    return performance.now() - start;
  });
  learner.dispose();
  return times;
}

function timeUltralytics(tuned: boolean): number[] {
  return askPeer("yolo_step.py", { side: SIDE, classes: CLASSES, steps: STEPS, targets, tuned });
}

function median(times: number[]): number {
  const warm = times.slice(WARM_UP).sort((a, b) => a - b);
  return Math.round(warm[warm.length >> 1]!);
}

await startEngine();
const rounds = Array.from({ length: ROUNDS }, () => {
  const milliseconds = {
    plumule: median(timeOurs()),
    ultralytics: median(timeUltralytics(false)),
    plumuleFp32: median(timeOurs("fp32")),
    ultralyticsBf16: median(timeUltralytics(true)),
  };
  return {
    ...milliseconds,
    ratio: Number((milliseconds.ultralytics / milliseconds.plumule).toFixed(2)),
  };
});
console.table(rounds);
await saveResults("step", { machine, precision: chooseRuntime().precision, rounds });
