// Kills the studio while it saves, for the tests and the timings.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../../src/random/random.js";
import type { Labeling } from "../../src/workflows/project/labels.js";
import { Project } from "../../src/workflows/project/project.js";
import { Review } from "../../src/workflows/project/review.js";
import { launchStudio } from "./drive.js";

const BOXES = 40;
/** Added seeds lie in rows from this height on, clear of the dish's own. */
const ADDED = { top: 440, pitch: 30, columns: 16 };

export interface KillTally {
  kills: number;
  /** Saves that the server answered, all of which were then found on the disk. */
  labelSaves: number;
  corrections: number;
  /** Kills that fell between a write and its answer. */
  unanswered: number;
}

/** Its boxes' height tells which it is. Every third is a draft, which goes to another file. */
function labelingNumber(number: number): Labeling {
  const boxes = Array.from({ length: BOXES }, (_, at) => ({
    ...{ x1: 10 * at, y1: 0, x2: 10 * at + 5, y2: 1 + number / 10 },
    classId: 0,
  }));
  return { boxes, done: number % 3 > 0 };
}

/** Throws unless each kill leaves the last answered save, or the next. `dish` has been scored. */
export async function killWhileSaving(
  root: string,
  { photo, dish, kills }: { photo: string; dish: string; kills: number },
): Promise<KillTally> {
  const random = new Random("kills");
  const tally: KillTally = { kills, labelSaves: 0, corrections: 0, unanswered: 0 };
  let [labeling, seeds] = [0, 0];
  for (let round = 0; round < kills; round++) {
    const { call, end } = await launchStudio(root);
    try {
      let { revision } = await call("labels", { photo });
      const saveLabels = async (): Promise<void> => {
        revision = await call("saveLabels", {
          photo,
          value: labelingNumber(labeling + 1),
          revision,
        });
        labeling++;
        tally.labelSaves++;
      };
      const addSeed = async (): Promise<void> => {
        const { top, pitch, columns } = ADDED;
        const [x, y] = [pitch * (seeds % columns), top + pitch * Math.floor(seeds / columns)];
        await call("addSeed", { dish, x, y });
        seeds++;
        tally.corrections++;
      };
      const startedAt = performance.now();
      await Promise.all([saveLabels(), addSeed()]);
      const savingMs = performance.now() - startedAt;
      const endings = Promise.allSettled(
        [saveLabels, addSeed].map(async (save) => {
          for (;;) await save();
        }),
      );
      // In proportion, so that kills fall in every stage of a save on any computer.
      await sleep(random.uniform(0, 2 * savingMs));
      await end("SIGKILL");
      // A broken connection, and no refusal.
      for (const ending of await endings)
        assert.ok("reason" in ending && ending.reason instanceof TypeError);
    } finally {
      await end("SIGKILL");
    }

    const project = await Project.open(root);
    const { boxes, done } = (await project.labels.read(project.photo(photo))).value;
    const number = Math.round(10 * (boxes[0]!.y2 - 1));
    assert.deepEqual([boxes.length, done], [BOXES, labelingNumber(number).done]);
    const review = await Review.require(project.folder);
    const added = review.seedsOf(review.dish(dish)).filter(({ model }) => !model).length;
    const surpluses = [number - labeling, added - seeds];
    assert.ok(
      surpluses.every((surplus) => surplus === 0 || surplus === 1),
      `The disk is ${surpluses.join(" and ")} saves ahead of the answers.`,
    );
    if (surpluses.includes(1)) tally.unanswered++;
    [labeling, seeds] = [number, added];
  }
  return tally;
}
