// The peak memory of train, detect and trial on 1,000 and on 10,000 small simulated photos.
// npx tsx bench/faults/memory.ts [COMMAND...]
import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { addResults, inScratchFolder } from "../harness.js";
import { measure } from "./command.js";
import { TINY_PLAN, tinyTrial } from "./tiny-trial.js";

const DISHES = 40;
const { photos, recipe, model } = await tinyTrial();

/** Dishes that each repeat the frames of one of the tiny trial's, with any labels. */
function copyTrial(folder: string, count: number): void {
  const frames = count / DISHES;
  for (let dish = 0; dish < DISHES; dish++) {
    mkdirSync(join(folder, `dish${dish}`), { recursive: true });
    const name = `dish0${1 + (dish % (TINY_PLAN.doses.length * TINY_PLAN.dishesPerDose))}`;
    for (let frame = 0; frame < frames; frame++) {
      const source = join(
        photos,
        name,
        `${name}_t00${Math.floor((frame * TINY_PLAN.frames) / frames)}`,
      );
      for (const ending of [".jpg", ".txt"].filter((ending) => existsSync(source + ending)))
        copyFileSync(source + ending, join(folder, `dish${dish}`, `t${frame}${ending}`));
    }
  }
  copyFileSync(join(photos, "classes.txt"), join(folder, "classes.txt"));
}

const COMMANDS: Record<string, (folder: string) => string[]> = {
  // Enlarged, so that even the smaller set overflows the store of decoded photos, as real ones do.
  train: (folder) => [
    "train",
    folder,
    "--config",
    recipe,
    "--size",
    "768",
    "--crop",
    "96",
    "--steps",
    "300",
    "--val",
    "none",
    "--method",
    "mean-teacher",
  ],
  detect: (folder) => ["detect", model, folder, "--format", "coco"],
  trial: (folder) => ["trial", folder, "--model", model, "--interval", "30m"],
};

const named = process.argv.slice(2);
for (const count of [1000, 10_000]) {
  await inScratchFolder(async (scratch) => {
    copyTrial(join(scratch, "photos"), count);
    for (const name of named.length > 0 ? named : Object.keys(COMMANDS)) {
      const args = [...COMMANDS[name]!(join(scratch, "photos")), "--out", join(scratch, name)];
      const { megabytes } = await measure(args);
      console.log(name, count, `${megabytes} MB`);
      await addResults("memory", { [`${name}, ${count} photos`]: { megabytes } });
    }
  });
}
