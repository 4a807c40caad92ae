import { expect, it } from "vitest";
import { methodSchema } from "../../src/methods/config.js";
import { fitOf } from "../../src/methods/sightings.js";
import { weedTeacher } from "../../src/methods/weed-teacher.js";
import { Random } from "../../src/random/random.js";

const augmentation = { zoom: 1, stretch: 1, color: 0, turns: false, spin: 0, focus: 0 };
const box = { x1: 10, y1: 10, x2: 40, y2: 40, classId: 0, score: 0.95 };

/** A teacher that sees one new photo of `side` pixels in each round. */
function teacherOf(settings: object, { side = 128, patience = undefined } = {}) {
  const region = { x1: 0, y1: 0, x2: side, y2: side };
  const photo = (path) => ({ path, width: side, height: side });
  const context = {
    ...{ labeled: [{ photo: photo("own"), region, boxes: [box] }], unlabeled: [photo("other")] },
    ...{ classes: ["seed"], networks: { student: { name: "sprout" } } },
    ...{ batch: 4, viewSide: 64, augmentation },
  };
  let round = 0;
  const labeler = async () => ({ sightings: [{ photo: photo(round++), region, views: [[box]] }] });
  const config = { ...methodSchema.parse({ kind: "weed-teacher", burnIn: 0 }), ...settings };
  const method = weedTeacher(config, context, { labeler, patience });
  return async (...indices: number[]) => {
    for (const index of indices)
      await method.views({ index, progress: 0.5, plannedSteps: 100, random: new Random(index) });
    return method.save().sources.map(({ photo }) => photo.path);
  };
}

it("keeps earlier rounds' labels only if it remembers, and only while their photos fit", async () => {
  const steps = [0, 20, 40, 60, 80];
  expect(await teacherOf({})(...steps)).toEqual([4]);
  expect(await teacherOf({ remembers: true })(...steps)).toEqual([0, 1, 2, 3, 4]);
  expect(await teacherOf({ remembers: true }, { side: 7000 })(...steps)).toEqual([2, 3, 4]);
});

it("waits until the labels have been shown enough, unless its patience says otherwise", async () => {
  // Each step shows the labelled photo's area once.
  const waiting = teacherOf({ leastShowings: 30 });
  expect([await waiting(29), await waiting(30)]).toEqual([[], [0]]);
  const patience = async () => ({ leastFit: 0, leastShowings: 0 });
  expect(await teacherOf({ leastShowings: 30 }, { patience })(0)).toEqual([0]);
});

it("has a poor fit where a rare class is not learnt, or where only that one is", () => {
  const photosFinding = (found: number) =>
    [0, 0, 0, 1].map((classId) => ({
      truth: [{ ...box, classId }],
      detections: classId === found ? [{ ...box, classId }] : [],
    }));
  expect(fitOf(photosFinding(0), 2)).toBe(0.5);
  expect(fitOf(photosFinding(1), 2)).toBe(0.25);
  expect(fitOf([{ truth: [], detections: [] }], 2)).toBe(0);
});
