// Times the commands that need no engine, whole, on small and large inputs: `--help`, and `check`,
// `convert` and `stats`. The photos are simulated. Run `npm run build`, then
// npx tsx bench/files-speed.ts [FOLDER], where a folder keeps the inputs for the next run.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import pMap from "p-map";
import sharp from "sharp";
import { writeAtomic } from "../src/files/atomic.js";
import { writeCsv } from "../src/files/csv.js";
import { rounded } from "../src/lists/numbers.js";
import { Random } from "../src/random/random.js";
import { planTrial } from "../src/simulate/plan.js";
import { renderFrame } from "../src/simulate/render.js";
import { benchPath, inScratchFolder, machine, saveResults } from "./harness.js";
import { days } from "./simulated-counts.js";

const PHOTO = { width: 640, height: 480 };
const BOXES = 20;
const SCENE_SIDE = 1000;

/** Makes a command print its own processor time and peak memory as it ends. */
const METER =
  'data:text/javascript,process.on("exit",()=>console.log(JSON.stringify(process.resourceUsage())))';

interface Timing {
  seconds: number;
  processorSeconds: number;
  peakMegabytes: number;
}

function timed(...args: string[]): Timing {
  const start = performance.now();
  const printed = execFileSync(
    process.execPath,
    ["--import", METER, benchPath("../dist/cli/main.js"), ...args],
    { encoding: "utf8", stdio: "pipe" },
  );
  const used = JSON.parse(printed.trim().split("\n").at(-1)!) as NodeJS.ResourceUsage;
  return {
    seconds: rounded((performance.now() - start) / 1000, 2),
    processorSeconds: rounded((used.userCPUTime + used.systemCPUTime) / 1e6, 2),
    peakMegabytes: Math.round(used.maxRSS / 1024),
  };
}

/** A YOLO set of different parts of two simulated dishes. The tenth that shows one is held out. */
async function writeSet(folder: string, count: number): Promise<void> {
  const plan = planTrial({ size: SCENE_SIDE });
  const dishes = await pMap(plan.series.slice(0, 2), async (series) =>
    sharp(await renderFrame(plan, series, 10))
      .raw()
      .toBuffer({ resolveWithObject: true }),
  );
  const random = new Random("files");
  const write = async (at: number): Promise<void> => {
    const isHeldOut = at % 10 === 0;
    const { data, info } = dishes[Number(isHeldOut)]!;
    const stem = `${isHeldOut ? "val" : "train"}/dish${at % 50}_t${at}`;
    const corner = { left: (at % 100) * 3, top: Math.floor(at / 100) * 5 };
    const line = (box: number): string =>
      `${box % 2} ${random.uniform(0.1, 0.9).toFixed(6)} ${random.uniform(0.1, 0.9).toFixed(6)} 0.05 0.06\n`;
    await writeAtomic(join(folder, `labels/${stem}.txt`), days(BOXES).map(line).join(""));
    const part = sharp(data, { raw: info }).extract({ ...corner, ...PHOTO });
    await writeAtomic(join(folder, `images/${stem}.jpg`), await part.jpeg().toBuffer());
  };
  await pMap(Array(count).keys(), write, { concurrency: 1 });
  await writeAtomic(join(folder, "classes.txt"), "seed\ngerminated\n");
}

/** Thirty looks at each dish of 100 seeds, in cultivars by five salt levels by four replicates. */
function writeCounts(path: string, dishes: number): Promise<void> {
  const random = new Random("counts");
  const rows = Array.from({ length: dishes }).flatMap((_, dish) =>
    days(30).map((day) => {
      const count = Math.round(random.uniform(0, 12) * Math.exp(-((day - 8) ** 2) / 16));
      return [`D${dish}`, `C${Math.floor(dish / 20)}`, 50 * (dish % 5), 100, day, count];
    }),
  );
  return writeCsv(path, ["dish", "cultivar", "nacl", "seeds", "day", "new"], rows);
}

async function measure(folder: string): Promise<Record<string, Timing>> {
  const results: Record<string, Timing> = {};
  const helps = days(5).map(() => timed("--help"));
  results["--help, median of 5"] = helps.sort((a, b) => a.seconds - b.seconds)[2]!;
  const out = join(folder, "out");
  for (const count of [1000, 10_000]) {
    const set = join(folder, `photos-${count}`);
    if (!existsSync(join(set, "classes.txt"))) await writeSet(set, count);
    await rm(out, { recursive: true, force: true });
    results[`check, ${count} photos`] = timed("check", set);
    let [data, from] = [set, "yolo"];
    for (const to of ["coco", "voc", "yolo"]) {
      const name = `convert ${from} to ${to}, ${count} photos`;
      results[name] = timed("convert", data, "--to", to, "--out", join(out, to));
      [data, from] = [join(out, to), to];
    }
  }
  for (const dishes of [20, 200, 2000]) {
    const table = join(folder, `counts-${dishes}.csv`);
    await writeCounts(table, dishes);
    results[`stats, ${dishes} dishes`] = timed("stats", table, "--out", join(out, `${dishes}`));
  }
  return results;
}

const [kept] = process.argv.slice(2);
const results = await (kept ? measure(kept) : inScratchFolder(measure));
console.table(results);
await saveResults("files-speed", { simulated: true, machine, photo: PHOTO, results });
