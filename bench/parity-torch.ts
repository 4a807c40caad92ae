// Compares YOLOv8n's outputs, losses, gradients and optimizer steps with PyTorch's, in fp32.
import { join } from "node:path";
import { copyState, type State, withPrefix } from "../src/nn/module.js";
import { Optimizer, optimizerKinds } from "../src/nn/optimizer.js";
import { readSafetensors, writeSafetensors } from "../src/nn/safetensors.js";
import { noGrad } from "../src/tensor/autograd.js";
import { startEngine } from "../src/tensor/engine.js";
import { askPeer, inScratchFolder, saveResults } from "./harness.js";
import { CLASSES, lossesAndGradients, seededCase } from "./parity/network.js";

const TOLERANCE = 1e-4;

await startEngine();
const { detector, images, targets } = seededCase();
const copyOf = (state: State): State =>
  new Map([...state].map(([name, t]) => [name, t.detach().clone()]));
const initial = copyOf(detector.state());
const { losses, slopes } = lossesAndGradients(detector, images, targets);

const { answer, expected } = await inScratchFolder(async (folder) => {
  const paths = {
    given: join(folder, "given.safetensors"),
    expected: join(folder, "expected.safetensors"),
  };
  await writeSafetensors(
    paths.given,
    new Map([...initial, ...withPrefix("gradient", slopes), ["images", images]]),
    {},
  );
  const question = { ...paths, names: [...initial.keys()], classes: CLASSES, targets };
  const answer = askPeer<{ losses: number[]; gradientNorms: Record<string, number> }>(
    "yolo_parity.py",
    question,
  );
  return { answer, expected: await readSafetensors(paths.expected) };
});

/** The largest error of any tensor, relative to that tensor's largest value. */
function gap(ours: State): number {
  const errors = [...ours].map(([name, tensor]) => {
    const theirs = expected.get(name)!;
    const largest = (values: typeof tensor): number => values.norm({ ord: Infinity }).item();
    return noGrad(() => largest(tensor.sub(theirs)) / Math.max(largest(theirs), 1e-12));
  });
  return Math.max(...errors);
}

function denseOutputs(): State {
  const { boxes, logits } = noGrad(() => detector.dense!(detector.forward(images)));
  return new Map(Object.entries({ boxes, scores: logits.sigmoid() }));
}

const statistics = new Map([...detector.state()].filter(([, tensor]) => !tensor.requiresGrad));
detector.setTraining(false);
const gaps: Record<string, number> = {
  losses: Math.max(...losses.map((loss, at) => Math.abs(loss / answer.losses[at]! - 1))),
  gradients: gap(withPrefix("gradient", slopes)),
  runningStatistics: gap(withPrefix("statistics", statistics)),
  outputs: gap(denseOutputs()),
};
detector.fuse();
gaps.fusedOutputs = gap(denseOutputs());
for (const kind of optimizerKinds) {
  copyState(detector.state(), initial);
  const settings = { kind, weightDecay: 0.05, maxGradientNorm: 10 };
  const optimizer = new Optimizer(detector.parameters(), settings);
  for (const step of [1, 2, 3])
    optimizer.step(
      [...slopes.values()].map((slope) => slope.mul(step)),
      0.01,
      step,
    );
  gaps[kind] = gap(withPrefix(kind, detector.parameters()));
}

console.log(gaps);
await saveResults("parity-torch", { largestRelativeGaps: gaps, pytorch: answer });
if (!Object.values(gaps).every((value) => value <= TOLERANCE)) process.exitCode = 1;
