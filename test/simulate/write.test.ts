import { readdir, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { parse } from "csv-parse/sync";
import sharp from "sharp";
import { beforeEach, describe, expect, it } from "vitest";
import { planTrial } from "../../src/simulate/plan.js";
import { trueBoxes } from "../../src/simulate/truth.js";
import { writeTrial } from "../../src/simulate/write.js";
import { scratchFolder } from "../scratch.js";

const small = {
  doses: [0, 120],
  dishesPerDose: 2,
  seedsPerDish: 8,
  size: 128,
  frames: 8,
  intervalHours: 12,
};

let folder;
beforeEach(() => {
  folder = scratchFolder();
});

const table = async (path) => parse(await readFile(path), { columns: true, cast: true });
const shotOf = (plan, photo) => {
  const [, name, frame] = /^(.*)_t(\d+)\.jpg$/.exec(basename(photo));
  return { series: plan.series.find((series) => series.name === name), frame: Number(frame) };
};

describe("writeTrial", () => {
  it("writes all but the missing photos, and labels that match the true boxes", async () => {
    const plan = planTrial({ ...small, dishesPerPhoto: 2, lostFrames: 0.7, frames: 12 });
    const { photos, labeledPhotos } = await writeTrial(plan, folder, { labeled: 5 });
    const files = await readdir(photos, { recursive: true });
    const frames = plan.series.flatMap((series) => series.frames);
    const taken = frames.filter(({ state }) => state !== "missing");
    expect(taken.length).toBeLessThan(frames.length);
    expect(files.filter((file) => file.endsWith(".jpg"))).toHaveLength(taken.length);
    expect(files.filter((file) => /_t\d+\.txt$/.test(file))).toHaveLength(5);
    expect(await readFile(join(photos, "classes.txt"), "utf8")).toBe("ungerminated\ngerminated\n");
    for (const photo of labeledPhotos) {
      const { series, frame } = shotOf(plan, photo);
      expect(series.frames[frame].state).toBe("clear");
      expect(await sharp(photo).metadata()).toMatchObject({ width: 256, height: 128 });
      const text = await readFile(photo.replace(/jpg$/, "txt"), "utf8");
      expect(parse(text, { delimiter: " ", cast: true })).toEqual(
        trueBoxes(plan, series, frame).map(({ classId, x1, y1, x2, y2 }) =>
          [classId, (x1 + x2) / 512, (y1 + y2) / 256, (x2 - x1) / 256, (y2 - y1) / 128].map(
            (value) => expect.closeTo(value, 5),
          ),
        ),
      );
    }
  });

  it("spreads labels over dishes and times, and tabulates the design and the truth", async () => {
    const plan = planTrial(small);
    const { design, truth, labeledPhotos } = await writeTrial(plan, folder, { labeled: 4 });
    const shots = labeledPhotos.map((photo) => shotOf(plan, photo));
    expect(new Set(shots.map(({ series }) => series)).size).toBe(4);
    expect(new Set(shots.map(({ frame }) => frame)).size).toBe(4);
    expect((await table(design))[2]).toEqual({ dish: "dish03", nacl: 120, seeds: 8 });
    const seeds = await table(truth);
    expect(seeds).toHaveLength(32);
    expect(new Set(seeds.map(({ status }) => status)).size).toBe(2);
    for (const { status, after, by, time } of seeds) {
      if (status === "germinated")
        expect([after < time, time <= by, by - after]).toEqual([true, true, 12]);
      else expect([after, by, time]).toEqual([84, "", ""]);
    }
  });

  it("labels only the dishes named", async () => {
    const plan = planTrial(small);
    const write = (dish) => writeTrial(plan, folder, { labeled: "all", labeledDishes: [dish] });
    await expect(write("dish09")).rejects.toThrow(/no dish dish09/);
    const { labeledPhotos } = await write("dish02");
    expect(labeledPhotos.map((photo) => basename(photo))).toEqual(
      [0, 1, 2, 3, 4, 5, 6, 7].map((frame) => `dish02_t00${frame}.jpg`),
    );
  });

  it("writes over the same simulation only", async () => {
    const tiny = { ...small, frames: 1 };
    await writeFile(join(folder, "design.csv"), "mine");
    await expect(writeTrial(planTrial(tiny), folder)).rejects.toThrow(/design\.csv is not from/);
    expect(await readdir(folder)).toEqual(["design.csv"]);
    const own = join(folder, "own");
    expect(await writeTrial(planTrial(tiny), own)).toEqual(await writeTrial(planTrial(tiny), own));
    await expect(writeTrial(planTrial({ ...tiny, seed: 1 }), own)).rejects.toThrow(
      /another folder/,
    );
  });

  it("stops when aborted", async () => {
    const stop = new AbortController();
    const monitor = { signal: stop.signal, onProgress: () => stop.abort() };
    await expect(writeTrial(planTrial(small), folder, monitor)).rejects.toThrow(/abort/);
    expect(await readdir(join(folder, "photos"))).toEqual(["dish01"]);
  });
});
