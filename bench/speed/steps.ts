// A training step, from bytes to updated and averaged weights.
import { join } from "node:path";
import { wholeOf } from "../../src/augment/patch.js";
import { PhotoStore } from "../../src/augment/photo-store.js";
import type { DetectorName } from "../../src/detectors/names.js";
import { train } from "../../src/index.js";
import { plainPatch } from "../../src/inference/predict.js";
import { Random } from "../../src/random/random.js";
import { attachBridge, bridge } from "../../src/tensor/bridge.js";
import { chooseRuntime } from "../../src/tensor/runtime.js";
import { Learner } from "../../src/training/learner.js";
import { completeRecipe, planTraining } from "../../src/training/plan.js";
import { type RecipeInput, recipeSchema } from "../../src/training/recipe.js";
import { askPeer, inScratchFolder } from "../harness.js";
import { CLASSES, seededTargets } from "../parity/network.js";
import { type Case, type Contest, medianMs, WARM_UP } from "./contest.js";
import { simulatedSet, trainedModel } from "./inputs.js";

type Work = { detector: DetectorName; size: number; batch: number } & Pick<RecipeInput, "network">;

const [STEPS, BOXES] = [3, 15];
/** The ResNets are frozen as torchvision freezes pretrained ones; the DETR is as published. */
const WORK: Work[] = [
  { detector: "yolov8n", size: 640, batch: 4 },
  { detector: "yolo11n", size: 640, batch: 4 },
  { detector: "yolov8l", size: 320, batch: 2 },
  { detector: "rtdetr-r18", size: 320, batch: 2, network: { queries: 300, matches: 1 } },
  { detector: "faster-rcnn-r50", size: 320, batch: 2, network: { frozenNorm: true } },
  { detector: "fcos-r50", size: 320, batch: 2, network: { frozenNorm: true } },
];

function ourMs(work: Work): number {
  const { size, batch: labeledCount } = work;
  const targets = seededTargets(labeledCount, size, BOXES);
  const photo = { path: "noise", width: size, height: size };
  const random = new Random("noise");
  const noise = Uint8Array.from({ length: size * size * 3 }, () => random.integer(256));
  const classes = Array.from({ length: CLASSES }, String);
  const labeled = [{ ...photo, boxes: targets[0]!.boxes }];
  const data = { classes, labeled, unlabeled: [], validation: [] };
  const recipe = recipeSchema.parse({ ...work, crop: "none", weights: "none" });
  const plan = planTraining(completeRecipe(recipe, data, "cpu"), data);
  const runtime = chooseRuntime({ device: "cpu" });
  const learner = new Learner(plan, runtime, new PhotoStore(console.error), () => ({}));
  const layers = [{ patches: [plainPatch(photo, wholeOf(photo))] }];
  const views = targets.map((target) => ({ ...photo, ...target, layers }));
  const batch = { views, labeledCount, pixels: new Map([[photo.path, { ...photo, data: noise }]]) };
  const milliseconds = medianMs(STEPS, (index) => {
    learner.learn({ index, progress: 0, plannedSteps: 1000, random }, batch);
    if (!learner.read()[0]!.losses) throw new Error("The step diverged, and so was cut short.");
  });
  learner.dispose();
  return milliseconds;
}

function stepContest(work: Work): Contest {
  const targets = seededTargets(work.batch, work.size, BOXES);
  const question = { ...work, classes: CLASSES, targets, passes: STEPS, warmUp: WARM_UP };
  const peer = (bf16: boolean) => (): number => askPeer("step.py", { ...question, bf16 });
  const hasBf16 = chooseRuntime({ device: "cpu" }).precision === "bf16";
  return {
    unit: "ms",
    runners: {
      Plumule: () => ourMs(work),
      peer: peer(false),
      ...(hasBf16 && { "peer, bf16": peer(true) }),
    },
  };
}

/** Of WeedTeacher's steps, the share in which no operator is running. */
async function percentOutside(photos: string, weights: string): Promise<number> {
  const engine = bridge();
  let inside = 0;
  const timed =
    <Args extends unknown[], Result>(call: (...args: Args) => Result) =>
    (...args: Args): Result => {
      const start = performance.now();
      const result = call(...args);
      inside += performance.now() - start;
      return result;
    };
  attachBridge({
    ...engine,
    callOperator: timed(engine.callOperator.bind(engine)),
    grad: timed(engine.grad.bind(engine)),
  });
  const marks: { now: number; inside: number }[] = [];
  await inScratchFolder((out) =>
    train({
      ...{
        data: [photos],
        out: join(out, "run"),
        labeled: 0.25,
        val: "none",
        steps: 60,
        weights,
        device: "cpu",
      },
      method: { kind: "weed-teacher", cautious: true, burnIn: 0 },
      onProgress: ({ kind }) =>
        kind === "progress" && marks.push({ now: performance.now(), inside }),
    }),
  ).finally(() => attachBridge(engine));
  const [from, to] = [marks[marks.length >> 1]!, marks.at(-1)!];
  return 100 * (1 - (to.inside - from.inside) / (to.now - from.now));
}

export const stepCases: Record<string, Case> = {
  ...Object.fromEntries(WORK.map((work) => [`step ${work.detector}`, () => stepContest(work)])),
  "outside libtorch": async (folder) => {
    const { photos } = await simulatedSet(folder);
    const weights = await trainedModel(folder);
    return { unit: "%", runners: { Plumule: () => percentOutside(photos, weights) } };
  },
};
