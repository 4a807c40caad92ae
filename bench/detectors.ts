// Trains detectors at their defaults on all of pollen's labels, and scores and times each.
// Usage: tsx bench/detectors.ts [NAME:MINUTES ...]; by default, every case below.
// A case that bench/results/detectors.json already holds is skipped, so a sweep resumes.
import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { DetectorName } from "../src/detectors/config.js";
import { type DetectorInfo, evaluate, info, train } from "../src/index.js";
import { dataFolder, inScratchFolder, machine, readResults, saveResults } from "./harness.js";

// prettier-ignore
const CASES = [
  "yolov8n:2", "yolov5n:2.5", "yolo11n:1", "yolo12n:1", "yolov9c:5",
  "fcos-r18:2", "faster-rcnn-r18:2", "rtdetr-r18:8", "rtdetr-soilcuc:8", "deformable-detr:10",
];
const data = join(dataFolder, "pollen");

async function measure(detector: DetectorName, minutes: number, out: string): Promise<object> {
  const { model, steps, recipe } = await train({
    data: [data],
    out,
    detector,
    minutes,
    method: "supervised",
    val: "none",
  });
  // From the first photos' results to the last, so that loading the model does not count.
  const marks: { fraction: number; ms: number }[] = [];
  const { map50, map, photos } = await evaluate({
    model,
    data,
    onProgress: (event) =>
      event.kind === "progress" && marks.push({ fraction: event.fraction, ms: performance.now() }),
  });
  const [first, last] = [marks[0]!, marks.at(-1)!];
  const { parameters, gflops } = (await info({ subject: model })) as DetectorInfo;
  return {
    ...{
      minutes,
      steps,
      size: recipe.size,
      weights: recipe.weights,
      map50,
      map,
      parameters,
      gflops,
    },
    megabytes: (await stat(model)).size / 1e6,
    photosPerSecond: (1000 * photos * (last.fraction - first.fraction)) / (last.ms - first.ms),
  };
}

for (const each of process.argv.length > 2 ? process.argv.slice(2) : CASES) {
  const [name, minutes] = each.split(":") as [DetectorName, string];
  if (name in (await readResults("detectors"))) continue;
  const result = await inScratchFolder((out) => measure(name, Number(minutes), out));
  console.log(name, JSON.stringify(result));
  await saveResults("detectors", { ...(await readResults("detectors")), machine, [name]: result });
}
