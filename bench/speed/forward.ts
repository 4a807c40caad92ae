// A forward pass on one photo of 640 px, to every candidate's box and scores.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InferenceSession, Tensor as OnnxTensor } from "onnxruntime-node";
import { buildDetector } from "../../src/detectors/build.js";
import type { DetectorConfig } from "../../src/detectors/config.js";
import type { DetectorName } from "../../src/detectors/names.js";
import type { Detector } from "../../src/detectors/detector.js";
import { toOnnx } from "../../src/inference/onnx/export.js";
import { orderStatistic } from "../../src/lists/numbers.js";
import { measureRanges, useRanges } from "../../src/nn/ranges.js";
import { noGrad } from "../../src/tensor/autograd.js";
import { zeros } from "../../src/tensor/operators.generated.js";
import { chooseRuntime } from "../../src/tensor/runtime.js";
import { askPeer, machine } from "../harness.js";
import { type Case, type Contest, medianMs, secondsOf, WARM_UP } from "./contest.js";

const [SIDE, PASSES] = [640, 9];

function fused(config: DetectorName | DetectorConfig): Detector {
  const runtime = chooseRuntime({ device: "cpu" });
  return buildDetector(typeof config === "string" ? { name: config, classCount: 2 } : config)
    .place(runtime)
    .setTraining(false)
    .fuse();
}

export function ourMs(
  config: DetectorName | DetectorConfig,
  {
    precision,
    side = SIDE,
    passes = PASSES,
  }: { precision?: "int8"; side?: number; passes?: number } = {},
): number {
  const { dtype } = chooseRuntime({ device: "cpu", precision: precision && "fp32" });
  const detector = fused(config);
  const image = noGrad(() =>
    zeros([1, side, side, 3]).uniform_().cast(dtype).permute([0, 3, 1, 2]),
  );
  const pass = (): void => noGrad(() => void detector.candidates(detector.forward(image)));
  if (precision === "int8") useRanges(detector, measureRanges(detector, pass));
  detector.fuse();
  const milliseconds = medianMs(passes, pass);
  for (const used of [detector, image]) used.dispose();
  return milliseconds;
}

async function onnxRuntimeMs(model: string): Promise<number> {
  const session = await InferenceSession.create(model, { intraOpNumThreads: machine.cores });
  const pixels = Float32Array.from({ length: 3 * SIDE ** 2 }, Math.random);
  const image = new OnnxTensor(pixels, [1, 3, SIDE, SIDE]);
  const times = [];
  while (times.length < WARM_UP + PASSES) times.push(await secondsOf(() => session.run({ image })));
  await session.release();
  return 1000 * orderStatistic(times.slice(WARM_UP), 0.5);
}

async function againstRuntimes(name: DetectorName, folder: string): Promise<Contest> {
  const [detector, model] = [fused(name), join(folder, `${name}.onnx`)];
  await writeFile(
    model,
    toOnnx(detector, { width: SIDE, height: SIDE }, { thresholds: [1, 1] }, {}),
  );
  detector.dispose();
  const { precision } = chooseRuntime({ device: "cpu" });
  const candidates = askPeer<string>("onnx_candidates.py", { model });
  const question = { model: candidates, precision, side: SIDE, passes: PASSES, warmUp: WARM_UP };
  return {
    unit: "ms",
    runners: {
      Plumule: () => ourMs(name),
      "ONNX Runtime, fp32": () => onnxRuntimeMs(candidates),
      "OpenVINO, our precision": () => askPeer("openvino_forward.py", question),
    },
  };
}

/** What the forward passes could reach at best. */
function matrixGflops(): number {
  const [side, { dtype }] = [2048, chooseRuntime({ device: "cpu" })];
  return noGrad(() => {
    const square = zeros([side, side]).uniform_().cast(dtype);
    return (2 * side ** 3) / 1e6 / medianMs(5, () => noGrad(() => void square.matmul(square)));
  });
}

export const forwardCases: Record<string, Case> = {
  "matrix product": () => ({ unit: "GFLOP/s", runners: { libtorch: matrixGflops } }),
  "forward yolov8n": (folder) => againstRuntimes("yolov8n", folder),
  "forward rtdetr-soilcuc": (folder) => againstRuntimes("rtdetr-soilcuc", folder),
  "forward of the RT-DETRs": () => ({
    unit: "ms",
    runners: { SoilCuc: () => ourMs("rtdetr-soilcuc"), R18: () => ourMs("rtdetr-r18") },
  }),
  ...Object.fromEntries(
    (["sprout", "yolov8n"] as const).map((name) => [
      `int8 ${name}`,
      () => ({
        unit: "ms",
        runners: { int8: () => ourMs(name, { precision: "int8" }), default: () => ourMs(name) },
      }),
    ]),
  ),
};
