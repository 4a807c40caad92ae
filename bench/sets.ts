// The sets that accuracy is measured on, by the names that cases give them.
import { basename, dirname, join } from "node:path";
import { writeAtomic } from "../src/files/atomic.js";
import { findPhotos } from "../src/photos/find.js";
import { frameNumber } from "../src/photos/series.js";
import { planTrial } from "../src/simulate/plan.js";
import { writeTrial } from "../src/simulate/write.js";
import { dataFolder } from "./harness.js";

export interface BenchSet {
  data: string;
  /** A list of the photos that keep their labels. */
  labeled?: string;
  unlabeled?: string[];
  /** What `eval` is given. A time-lapse is scored on its own frames, as a user's is. */
  scored: string;
}

const TRIAL = { seed: 201, dishesPerDose: 1, frames: 24, intervalHours: 4, drift: 2, clutter: 1.5 };

/** These frames of the first series keep their labels. */
async function timeLapse(data: string, frames: number[], scratch: string): Promise<BenchSet> {
  const photos = await findPhotos([data]);
  const kept = photos.filter(
    (path) => dirname(path) === dirname(photos[0]!) && frames.includes(frameNumber(path)!),
  );
  const labeled = join(scratch, `${basename(data)}.txt`);
  await writeAtomic(labeled, kept.join("\n"));
  return { data, labeled, scored: data };
}

/** `pollen-10` and `soy-10` by the percentage of labels, `pollen`, `seedlings`, and `millet-5+45` or `simulated-3+18` by their labelled frames. */
export async function benchSet(name: string, scratch: string): Promise<BenchSet> {
  const [set = "", share] = name.split("-");
  const data = join(dataFolder, set);
  const frames = share?.split("+").map(Number) ?? [];
  switch (set) {
    case "millet":
      return timeLapse(data, frames, scratch);
    case "simulated": {
      const trial = await writeTrial(planTrial(TRIAL), join(scratch, set), { labeled: "all" });
      return timeLapse(trial.photos, frames, scratch);
    }
    case "seedlings":
      return {
        data: join(data, "trays"),
        unlabeled: [join(data, "field-unlabeled")],
        scored: join(data, "field-valid"),
      };
    default:
      return { data, labeled: share && join(data, `labeled-${share}.txt`), scored: data };
  }
}
