import { expect, it } from "vitest";
import { calibrate, densities, pseudoLabels } from "../../src/methods/calibration.js";
import { methodSchema, type WeedTeacherConfig } from "../../src/methods/config.js";

const region = { x1: 0, y1: 0, x2: 1000, y2: 100 };
const box = (place: number, score: number, classId = 0) => ({
  x1: place * 50,
  y1: 0,
  x2: place * 50 + 40,
  y2: 40,
  score,
  classId,
});
const settings = methodSchema.parse({ kind: "weed-teacher" }) as WeedTeacherConfig;

it("thresholds before fusion, and scores a box by how many views saw it", () => {
  const views = [[box(0, 0.8), box(1, 0.6)], [box(0, 0.6), box(1, 0.2)], [], []];
  expect(pseudoLabels(views, settings, true)([0.5]).boxes.map(({ score }) => score)).toEqual([
    expect.closeTo((0.7 * 2) / 4),
    expect.closeTo(0.6 / 4),
  ]);
});

it("when cautious, gives an object one class, and doubts what few views saw", () => {
  const agreed = [box(0, 0.7), box(0, 0.5, 1)];
  const views = [[...agreed, box(1, 0.9)], agreed, agreed, [...agreed, box(2, 0.2)]];
  const labels = (heedsDoubt) =>
    pseudoLabels(views, { ...settings, cautious: true }, heedsDoubt)(new Array(8).fill(0.3));
  expect(labels(false)).toMatchObject({ boxes: [{ x1: 0, classId: 0 }], ignored: [{ x1: 50 }] });
  expect(labels(true).ignored).toEqual([]);
  expect(labels(true).boxes.map(({ x1, chance }) => [x1, chance])).toEqual([
    [0, undefined],
    [50, expect.closeTo(0.9 / 4)],
  ]);
  expect(densities([{ region, ...labels(true) }], 2)).toEqual([1e-5, 0]);
});

it("takes each class's threshold that gives 1.5 times the labelled density", () => {
  const seen = [0.95, 0.85, 0.75, 0.45, 0.35, 0.25, 0.15].flatMap((score, at) => [
    box(at, score),
    box(at + 10, score, 1),
  ]);
  // Half as much ground, with one box of class 0 and two of class 1: the aims are 3 and 6 boxes.
  const boxes = [box(0, 1), box(1, 1, 1), box(2, 1, 1)];
  const labeled = { labeled: [{ region: { ...region, x2: 500 }, boxes }], classes: ["a", "b"] };
  const sightings = [{ region, labelsAt: pseudoLabels([seen, seen, seen, seen], settings, true) }];
  expect(calibrate(sightings, labeled, settings)).toEqual([0.7, 0.2]);
  expect(calibrate(sightings, labeled, { ...settings, lowestThreshold: 0.3 })).toEqual([0.7, 0.3]);
});

it("when cautious, lets no size crowd out another", () => {
  const cautious = { ...settings, cautious: true, countRatio: 1 };
  const small = (place, score) => ({ ...box(place, score), y2: 5 });
  const seen = [box(0, 0.85), box(1, 0.75), box(2, 0.65), small(3, 0.45), small(4, 0.35)];
  const labelsAt = pseudoLabels([seen], cautious, false);
  const labeled = [{ region, boxes: [box(0, 1), small(1, 1), small(2, 1)] }];
  const thresholds = calibrate([{ region, labelsAt }], { labeled, classes: ["a"] }, cautious);
  expect(labelsAt(thresholds).boxes.map(({ x1 }) => x1 / 50)).toEqual([0, 3, 4]);
});
