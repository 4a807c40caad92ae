// Gives our weights to Ultralytics, torchvision and transformers, and compares outputs and losses.
// Usage: tsx bench/parity-detectors.ts [NAME ...]. ResNets load ImageNet weights on both sides.
import { join } from "node:path";
import { ResNet } from "../src/detectors/backbones/resnet.js";
import { buildDetector } from "../src/detectors/build.js";
import { familyOf, resNetDepth, settle } from "../src/detectors/config.js";
import type { DetectorName } from "../src/detectors/names.js";
import type { Detector } from "../src/detectors/detector.js";
import type { SetOutput } from "../src/detectors/detr/windowed.js";
import { FasterRcnn } from "../src/detectors/rcnn/faster-rcnn.js";
import { paceStatistics } from "../src/nn/batch-norm.js";
import { disposeState, type State } from "../src/nn/module.js";
import { readSafetensors, writeSafetensors } from "../src/nn/safetensors.js";
import { noGrad } from "../src/tensor/autograd.js";
import { bridge } from "../src/tensor/bridge.js";
import { startEngine } from "../src/tensor/engine.js";
import { zeros } from "../src/tensor/operators.generated.js";
import { floatTensor, type Tensor } from "../src/tensor/tensor.js";
import { publishedBackbone } from "../src/training/detector-defaults.js";
import { loadStartingWeights } from "../src/training/starting-weights.js";
import { findWeights } from "../src/workflows/train/weights.js";
import { askPeer, inScratchFolder, readResults, saveResults } from "./harness.js";
import { CLASSES, seededTargets } from "./parity/network.js";

const NAMES = [
  "yolov8n",
  "yolo11n",
  "yolo12n",
  "fcos-r50",
  "faster-rcnn-r18",
  "faster-rcnn-r50",
  "rtdetr-r18",
];
const [SIDE, IMAGES, TOLERANCE, DETECTIONS] = [256, 2, 1e-3, 20];
const targets = seededTargets(IMAGES, SIDE, 8);

function build(name: DetectorName): Detector {
  const config = settle({ name, classCount: CLASSES, window: SIDE });
  if (familyOf(name) !== "faster-rcnn") return buildDetector(config);
  // Sampling is random, so both sides learn from every anchor and proposal.
  const quotas = { proposals: 100, regions: 1e6, anchors: 1e6 };
  return new FasterRcnn(new ResNet({ ...config, depth: resNetDepth(name) }), config, () => quotas);
}

/** No layer stays at zero, and the running statistics fit the images, so that every layer counts. */
function stir(detector: Detector, images: Tensor): void {
  noGrad(() => {
    for (const [name, tensor] of detector.parameters()) {
      if (!name.startsWith("backbone."))
        tensor.copy_(tensor.add(tensor.zerosLike().normal_({ std: 0.005 })));
    }
  });
  paceStatistics(detector, 0);
  noGrad(() => void detector.forward(images));
}

function outputsOf(name: DetectorName, detector: Detector, images: Tensor): Record<string, Tensor> {
  const out = detector.forward(images);
  if (familyOf(name) === "yolo") return { ...detector.dense!(out) };
  if (familyOf(name) === "rtdetr") return { ...(out as SetOutput).layers.at(-1)! };
  const best = detector.decode(out, 0.01)[0]!.slice(0, DETECTIONS);
  return {
    backbone: (detector as FasterRcnn).backbone.forward(images).at(-1)!.map,
    boxes: floatTensor(
      best.flatMap(({ x1, y1, x2, y2 }) => [x1, y1, x2, y2]),
      [best.length, 4],
    ),
    scores: floatTensor(best.map(({ score }) => score)),
  };
}

async function compare(name: DetectorName, folder: string): Promise<Record<string, number>> {
  bridge().setSeed(1);
  const detector = build(name);
  const backbone = await findWeights(publishedBackbone(name, {}) ?? "none", {});
  if (backbone) await loadStartingWeights(detector, [], backbone);
  const images = zeros([IMAGES, 3, SIDE / 8, SIDE / 8])
    .uniform_()
    .upsampleBilinear2d([SIDE, SIDE], false);
  stir(detector, images);
  const paths = {
    given: join(folder, "given.safetensors"),
    expected: join(folder, "expected.safetensors"),
  };
  await writeSafetensors(paths.given, new Map([...detector.state(), ["images", images]]), {});
  const names = [...detector.state().keys()];
  const question = {
    ...paths,
    name,
    names,
    backbone: backbone?.path,
    classes: CLASSES,
    targets,
    detections: DETECTIONS,
  };
  const theirLosses = askPeer<Record<string, number>>("detector_parity.py", question);
  const expected: State = await readSafetensors(paths.expected);

  const largest = (values: Tensor): number => values.norm({ ord: Infinity }).item();
  const gaps = noGrad(() => {
    const outputs = Object.entries(outputsOf(name, detector.setTraining(false), images));
    // Ultralytics gives losses only in training, and in it RT-DETR's denoising would be random.
    detector.setTraining(familyOf(name) === "yolo");
    const losses = detector.loss(detector.forward(images, targets), targets);
    return [
      ...outputs.map(
        ([key, ours]) =>
          [key, largest(ours.sub(expected.get(key)!)) / largest(expected.get(key)!)] as const,
      ),
      ...Object.entries(losses).map(
        ([key, loss]) => [`${key} loss`, Math.abs(loss.item() / theirLosses[key]! - 1)] as const,
      ),
    ];
  });
  detector.dispose();
  disposeState(expected);
  return Object.fromEntries(gaps);
}

await startEngine();
for (const name of process.argv.length > 2 ? process.argv.slice(2) : NAMES) {
  const gaps = await inScratchFolder((folder) => compare(name as DetectorName, folder));
  console.log(name, JSON.stringify(gaps));
  await saveResults("parity-detectors", {
    ...(await readResults("parity-detectors")),
    [name]: gaps,
  });
  if (!Object.values(gaps).every((gap) => gap <= TOLERANCE)) process.exitCode = 1;
}
