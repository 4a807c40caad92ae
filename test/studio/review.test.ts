import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { judgeDesign } from "../../src/workflows/project/design-verdict.js";
import { disputedPhotos } from "../../src/workflows/project/disputes.js";
import { correctedPhotos, reviewedBoxes } from "../../src/workflows/project/lessons.js";
import { Project } from "../../src/workflows/project/project.js";
import { EditConflict } from "../../src/workflows/project/revisions.js";
import { readDesign, saveDesign } from "../../src/workflows/project/sheets.js";
import { reviewStatistics } from "../../src/workflows/project/statistics.js";
import { SCATTERED } from "../tracking/scenes.js";
import { dishWith } from "../trial/bench-top.js";
import { scoredProject } from "./scored-project.js";

/** The stand-in's seed `index` germinates in photo `index + 1`. */
const lying =
  (index) =>
  ({ x, y }) =>
    Math.hypot(x - SCATTERED[index][0], y - SCATTERED[index][1]) < 10;

async function correct({ read }, index, verdict) {
  const { review, dish, seeds } = await read();
  await review.correct(dish, seeds.find(lying(index)), 0, verdict);
}

test("the review's seeds and statistics are those of the trial's next run", async () => {
  const project = await scoredProject();
  const status = fc.constantFrom("germinated", "lost", "ungerminated", "ignored", "model");
  const verdicts = await fc.sample(fc.tuple(fc.nat(9), status, fc.nat(4)), {
    seed: 3,
    numRuns: 40,
  });
  const latest = new Map();
  for (const [index, status, look] of verdicts) {
    await correct(project, index, /^(germ|lost)/.test(status) ? { status, look } : { status });
    latest.set(index, status);
  }
  const { review, dish, seeds } = await project.read();
  for (const [index, status] of latest) {
    const { outcomes, model } = seeds.find(lying(index));
    expect(outcomes?.[0].status ?? "ignored").toBe(status === "model" ? model[0].status : status);
  }
  await review.add(dish, { x: 30, y: 450 });
  await expect(review.add(dish, seeds[0])).rejects.toThrow(/lies there already/);

  const [shown, statistics] = [
    (await project.read()).review,
    await reviewStatistics(project.folder, 0),
  ];
  const result = await project.score();
  expect(shown.seeds.get(dish.name)).toEqual(result.dishes[0].seeds);
  expect(result.dishes[0].seeds.at(-1)).toMatchObject({ x: 30, y: 450, corrected: true });
  expect(result.analysis).toMatchObject(statistics);
});

test("a correction stays with its photo when the times change or the trial goes on", async () => {
  const project = await scoredProject();
  await correct(project, 9, { status: "germinated", look: 2 });
  await correct(project, 8, { status: "lost", look: 3 });
  await correct(project, 4, { status: "ungerminated" });
  await correct(project, 0, { status: "ungerminated" });
  [5, 6].forEach(project.addFrame);
  const { seeds } = (await project.score({ interval: "2h", sown: "1h" })).dishes[0];
  expect(seeds.find(lying(9))).toMatchObject({ status: "germinated", after: 3, by: 5 });
  expect(seeds.find(lying(8))).toMatchObject({ status: "lost", after: 5 });
  expect(seeds.find(lying(4))).toMatchObject({ status: "germinated", by: 11 });
  expect(seeds.find(lying(0))).toMatchObject({ status: "ungerminated", after: 13 });
  const reviewed = (await project.read()).seeds;
  expect([9, 8, 4, 0].map((index) => reviewed.find(lying(index)).reviewed)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test("two tabs may correct different seeds but not the same, and typed rows stay", async () => {
  const project = await scoredProject();
  const file = join(project.root, "plumule-studio/corrections.csv");
  const { dish, seeds } = await project.read();
  writeFileSync(
    file,
    `Dish;Seed;Status;By;Note\n${dish.name};${seeds[0].seed};germinated;2,5;mouldy\n`,
  );
  const stale = (await project.read()).seeds;
  const send = async (seed, status) =>
    (await project.read()).review.correct(dish, seed, 0, { status });
  await send(stale[1], "ignored");
  await send(stale[2], "ignored");
  await expect(send(stale[1], "ungerminated")).rejects.toThrow(EditConflict);
  const now = (await project.read()).seeds;
  expect(now[0]).toMatchObject({ outcomes: [{ by: 2.5 }], revision: stale[0].revision });
  expect(readFileSync(file, "utf8")).toContain("mouldy");
});

test("corrections are proposed as labels on the photos that the model read wrongly", async () => {
  const project = await scoredProject();
  await correct(project, 0, { status: "germinated", look: 1 });
  expect(correctedPhotos((await project.read()).review)).toEqual([]);
  await correct(project, 2, { status: "germinated", look: 2 });
  await correct(project, 9, { status: "ignored" });
  const { review } = await project.read();
  expect(correctedPhotos(review)).toEqual(["A/t2.jpg"]);
  const boxes = await reviewedBoxes(review, "A/t2.jpg", dishWith(2));
  const classAt = ([x]) => boxes.find(({ x1 }) => x1 === x - 10)?.classId;
  expect(SCATTERED.map(classAt)).toEqual([1, 1, 1, 0, 0, 0, 0, 0, 0, undefined]);
});

test("outcomes that contradict a finished photo's labels are named until they are corrected", async () => {
  const scored = await scoredProject();
  const project = await Project.open(scored.root);
  const label = async (name, germinated, done = true) => {
    const photo = project.photo(name);
    const { revision } = await project.labels.read(photo);
    await project.labels.save(photo, { value: { boxes: dishWith(germinated), done }, revision });
  };
  await label("A/t0.jpg", 9, false);
  await label("A/t1.jpg", 2);
  await label("A/t3.jpg", 5);
  const disputes = async () => disputedPhotos(project, (await scored.read()).review);
  expect(await disputes()).toEqual([{ photo: "A/t3.jpg", labeled: 5, scored: 3 }]);
  await correct(scored, 3, { status: "germinated", look: 3 });
  expect(await disputes()).toEqual([]);
});

test("the design sheet is judged as it is edited, and gives the trial its treatments", async () => {
  const { root, folder, score } = await scoredProject();
  const project = await Project.open(root);
  const write = async (...rows) => {
    const { revision } = await readDesign(folder);
    await saveDesign(folder, {
      value: { columns: ["dish", "treatment", "seeds"], rows },
      revision,
    });
    return judgeDesign(project);
  };
  expect(await write()).toMatchObject({ missing: ["A"], fault: undefined });
  expect((await write(["B", "salt"])).fault).toBe("There is no row for A.");
  expect((await write(["A", "salt", "-3"])).fault).toMatch(/design.csv:2/);
  expect((await write(["A"])).fault).toBeUndefined();
  await write(["A", "=salt", "10"]);
  expect((await score()).analysis.treatments[0].levels).toEqual({ treatment: "=salt" });
});
