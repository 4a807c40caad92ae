// Resident memory in each tenth of a long training with the default detector and method. The
// simulated photos are small, since a leak grows with the steps.
// npx tsx bench/faults/long-training.ts [MINUTES]
import { train } from "../../src/index.js";
import { orderStatistic } from "../../src/lists/numbers.js";
import { addResults, inScratchFolder } from "../harness.js";
import { tinyTrial } from "./tiny-trial.js";

const minutes = Number(process.argv[2] ?? 60);
const { photos } = await tinyTrial();

const tenths = Array.from({ length: 10 }, (): number[] => []);
const { steps } = await inScratchFolder((out) =>
  train({
    ...{ data: [photos], out, minutes, size: 192, crop: 64, batch: 8 },
    onProgress(event) {
      if (event.kind !== "progress" || event.task !== "Training") return;
      tenths[Math.floor(10 * event.fraction)]?.push(process.memoryUsage.rss());
    },
  }),
);
const { user, system } = process.cpuUsage();
const result = {
  minutes,
  processorMinutes: Math.round((user + system) / 60e6),
  steps,
  medianMegabytes: tenths.map((bytes) => Math.round(orderStatistic(bytes, 0.5) / 1e6)),
};
console.log(result);
await addResults("memory", { "long training": result });
