// Times fused inference of RT-DETR-R18 and RT-DETR-SoilCuc at 640 px, in alternating passes.
import { buildDetector } from "../src/detectors/build.js";
import { orderStatistic } from "../src/lists/numbers.js";
import { noGrad } from "../src/tensor/autograd.js";
import { MemoryFormat } from "../src/tensor/dtype.js";
import { startEngine } from "../src/tensor/engine.js";
import { zeros } from "../src/tensor/operators.generated.js";
import { chooseRuntime, precisions } from "../src/tensor/runtime.js";
import { machine, saveResults } from "./harness.js";

const [SIDE, PASSES] = [640, 11];

await startEngine();
const results = precisions.map((precision) => {
  const runtime = chooseRuntime({ precision });
  const detectors = (["rtdetr-r18", "rtdetr-soilcuc"] as const).map((name) =>
    buildDetector({ name, classCount: 2 }).place(runtime).setTraining(false).fuse(),
  );
  const image = zeros([1, 3, SIDE, SIDE])
    .uniform_()
    .cast(runtime.dtype)
    .contiguous({ memoryFormat: MemoryFormat.channelsLast });
  const passes = Array.from({ length: PASSES }, () =>
    detectors.map((detector) => {
      const start = performance.now();
      noGrad(() => detector.decode(detector.forward(image), 0.25));
      return performance.now() - start;
    }),
  );
  const [r18, soilCuc] = detectors.map((_, at) =>
    orderStatistic(
      passes.map((pass) => pass[at]!),
      0.5,
    ),
  ) as [number, number];
  for (const detector of detectors) detector.dispose();
  return {
    precision,
    r18Ms: Math.round(r18),
    soilCucMs: Math.round(soilCuc),
    ratio: Number((r18 / soilCuc).toFixed(2)),
  };
});
console.table(results);
await saveResults("soilcuc-speed", { machine, results });
