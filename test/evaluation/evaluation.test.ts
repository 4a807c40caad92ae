import { expect, test } from "vitest";
import { chooseSizeThresholds } from "../../src/evaluation/size-thresholds.js";
import { SCENE_KINDS, scenes } from "../../bench/parity/scenes.js";
import parity from "../../bench/results/parity-eval.json" with { type: "json" };
import { countError } from "../../src/evaluation/count-error.js";
import { jackknifeInterval } from "../../src/evaluation/jackknife.js";
import { Random } from "../../src/random/random.js";
import { countedDetections } from "../../src/evaluation/counted.js";
import { evaluateDetections } from "../../src/evaluation/evaluate.js";
import { chooseThresholds } from "../../src/evaluation/thresholds.js";

const at = (place, classId, score) => ({
  x1: place * 20,
  y1: 0,
  x2: place * 20 + 10,
  y2: 10,
  classId,
  score,
});

test.each(Object.entries(SCENE_KINDS))("AP equals pycocotools' on %s scenes", (name, kind) => {
  const classes = Array.from({ length: kind.classes }, (_, id) => `c${id}`);
  const { perClass, map, confusion } = evaluateDetections(scenes(kind, 0), {
    classes,
    thresholds: classes.map(() => 0.3),
  });
  const expected = parity.pycocotoolsAtSeed0[name];
  expect(perClass.map(({ ap, ap50, ap75 }) => [ap, ap50, ap75])).toEqual(
    expected.map((row) => row.map((value) => (value === null ? null : expect.closeTo(value, 9)))),
  );
  const defined = expected.map(([ap]) => ap).filter((ap) => ap !== null);
  expect(map).toBeCloseTo(defined.reduce((a, b) => a + b) / defined.length, 9);
  const rowSums = confusion.matrix.slice(0, -1).map((row) => row.reduce((a, b) => a + b));
  expect(rowSums).toEqual(perClass.map(({ boxes }) => boxes));
});

test("confusion and counts of a worked example", () => {
  const photos = [
    {
      truth: [at(0, 0), at(1, 0), at(2, 1), at(3, 1)],
      detections: [at(0, 0, 0.9), at(0, 1, 0.8), at(1, 1, 0.7), at(2, 1, 0.5), at(3, 1, 0.4)],
    },
    {
      truth: [at(0, 0), { ...at(1, 0), crowd: true }],
      detections: [at(0, 0, 0.9), at(1, 0, 0.9), at(5, 0, 0.9), at(6, 0, 0.9)],
    },
  ];
  const options = { classes: ["germinated", "seed"], thresholds: [0.5, 0.5], germinated: [0] };
  expect(evaluateDetections(photos, options)).toMatchObject({
    precision: 3 / 6,
    recall: 3 / 5,
    confusion: {
      matrix: [
        [2, 1, 0],
        [0, 1, 1],
        [2, 0, 0],
      ],
    },
    countError: {
      truth: 5,
      counted: 6,
      meanAbsoluteError: 1.5,
      bias: 0.5,
      perClass: [
        { truth: 3, counted: 4 },
        { truth: 2, counted: 2, meanAbsoluteError: 0 },
      ],
      germination: {
        truthPercent: 60,
        error: expect.closeTo(20 / 3),
        meanAbsoluteError: expect.closeTo(25 / 3),
      },
    },
  });
});

test("what is undefined is null", () => {
  const options = { classes: ["seed"], thresholds: [0.5] };
  expect(evaluateDetections([], options)).toMatchObject({
    map: null,
    recall: null,
    countError: { bias: null, germination: null },
  });
  expect(evaluateDetections([{ truth: [at(0, 0)], detections: [] }], options)).toMatchObject({
    map: 0,
    precision: null,
    recall: 0,
  });
});

test("an object counts once, under its best class that passes", () => {
  const both = [at(0, 0, 0.5), at(0, 1, 0.6)];
  expect(countedDetections(both, { thresholds: [0.3, 0.3] })).toEqual([both[1]]);
  expect(countedDetections(both, { thresholds: [0.3, 0.7] })).toEqual([both[0]]);
});

test("a seedling's bare seed is not counted again, but a seed beside a long root is", () => {
  const seed = { x1: 0, y1: 0, x2: 14, y2: 9, classId: 0, score: 0.4 };
  const counted = (x2, y2) =>
    countedDetections([seed, { ...seed, x2, y2, classId: 1, score: 0.8 }], {
      thresholds: [0.3, 0.3],
    }).length;
  expect([counted(30, 10), counted(40, 40)]).toEqual([1, 2]);
});

test("thresholds lie in the middle of each class's gap, and an unseen class borrows one", () => {
  const photos = Array.from({ length: 200 }, () => ({
    truth: [at(0, 0), at(1, 1)],
    detections: [at(0, 0, 0.9), at(5, 0, 0.5), at(1, 1, 0.3), at(6, 1, 0.1)],
  }));
  const [high, low, unseen] = chooseThresholds(photos, 3);
  expect(high).toBeCloseTo(0.7, 1);
  expect(low).toBeCloseTo(0.2, 1);
  expect(unseen).toBeCloseTo(0.2, 1);
  expect(chooseThresholds([], 2)).toEqual([0.25, 0.25]);
});

test("does not fill a class's count with faint boxes where the others need a high score", () => {
  const box = (place, classId, score?) => ({
    x1: 50 * place,
    y1: 0,
    x2: 50 * place + 20,
    y2: 20,
    classId,
    score,
  });
  const photos = Array.from({ length: 40 }, () => ({
    truth: [0, 1, 2, 3].map((place) => box(place, 0)).concat(box(4, 1)),
    detections: [0, 1, 2, 3]
      .flatMap((place) => [box(place, 0, 0.8), box(place + 5, 0, 0.4)])
      .concat(box(4, 1, 0.035), box(9, 1, 0.025)),
  }));
  expect(chooseThresholds(photos, 2)[1]).toBeGreaterThan(0.25);
});

test("large objects that score low get a threshold of their own, and are counted in full", () => {
  const inBand = (sizeBand, box) => ({ ...box, sizeBand });
  const photosWith = (largeScore) =>
    Array.from({ length: 30 }, () => ({
      truth: [inBand(1, at(0, 0)), inBand(3, at(1, 0))],
      detections: [
        inBand(1, at(0, 0, 0.9)),
        inBand(1, at(5, 0, 0.3)),
        inBand(3, at(1, 0, largeScore)),
      ],
    }));
  expect(chooseSizeThresholds(photosWith(0.8), [0.5])).toBeUndefined();
  const photos = photosWith(0.3);
  const rule = { thresholds: [0.5], sizeThresholds: chooseSizeThresholds(photos, [0.5]) };
  expect(countedDetections(photos[0].detections, rule).map(({ x1 }) => x1)).toEqual([0, 20]);
});

test("on photos that a model has learnt, classes share a threshold of at most half a sure score", () => {
  const photosWith = (score) =>
    Array.from({ length: 200 }, () => ({
      truth: [at(0, 0), at(1, 1)],
      detections: [at(0, 0, 0.9), at(5, 0, 0.1), at(1, 1, score)],
    }));
  expect(chooseThresholds(photosWith(0.85), 2, { unseen: false })).toEqual([0.45, 0.45]);
  expect(chooseThresholds(photosWith(0.3), 2, { unseen: false })).toEqual([0.3, 0.3]);
});

test("on those photos, a miscounted class moves its threshold, where a nudge mends the count", () => {
  const withFalseBoxesAt = (score) =>
    chooseThresholds(
      Array.from({ length: 200 }, (_, photo) => ({
        truth: [at(0, 0), at(1, 1)],
        detections: [at(0, 0, 0.8), at(1, 1, 0.8), at(2, 1, photo % 5 === 0 ? score : 0.05)],
      })),
      2,
      { unseen: false },
    );
  expect(withFalseBoxesAt(0.485)).toEqual([0.4, 0.49]);
  expect(withFalseBoxesAt(0.7)).toEqual([0.4, 0.4]);
});

test("boxes that are a little off in size give no band a threshold of its own", () => {
  const photos = Array.from({ length: 60 }, (_, photo) => ({
    truth: [1, 2].map((sizeBand) => ({ ...at(sizeBand, 0), sizeBand })),
    detections: [1, 2].map((place) => ({ ...at(place, 0, 0.6 + photo / 200), sizeBand: 2 })),
  }));
  expect(chooseSizeThresholds(photos, [0.5])).toBeUndefined();
});

test("of equally good thresholds, one that counts right is chosen", () => {
  // From 0.2 to 0.6 every other box is false, so F1 is flat while the count runs from 120 to 80.
  const detections = Array.from({ length: 120 }, (_, rank) => {
    const isFaint = rank >= 80;
    const isFalse = isFaint && rank % 2 === 1;
    return at(isFalse ? 200 + rank : rank, 0, isFaint ? 0.6 - (rank - 80) / 100 : 0.9);
  });
  const truth = detections.filter(({ x1 }) => x1 < 4000).map(({ x1 }) => at(x1 / 20, 0));
  const photos = [{ truth, detections }];
  const thresholds = chooseThresholds(photos, 1);
  const { counted } = evaluateDetections(photos, { classes: ["seed"], thresholds }).countError;
  expect(Math.abs(counted - 100)).toBeLessThanOrEqual(1);
});

test("the interval of a mean by the jackknife is Student's", () => {
  // A mean of 5 and a standard deviation of 3, with t = 2.776 from the tables.
  const rows = [2, 4, 4, 5, 10].map((value) => [value, 1]);
  expect(jackknifeInterval(rows, (total, count) => total / count)).toEqual(
    [1.275, 8.725].map((end) => expect.closeTo(end, 3)),
  );
  expect(jackknifeInterval(rows.slice(1), (total, count) => total / count)).toBeNull();
});

test("the intervals of the counting errors cover the true errors", () => {
  const random = new Random("coverage");
  // Half of the seeds have germinated. A fifth of those are miscalled, and a tenth of all missed.
  const photo = () => {
    const counts = { truth: [0, 0], counted: [0, 0] };
    for (let seeds = 2 + random.integer(20); seeds > 0; seeds--) {
      const classId = random.integer(2);
      counts.truth[classId]++;
      if (!random.chance(0.1)) counts.counted[random.chance(0.2) ? 0 : classId]++;
    }
    return counts;
  };
  const errors = Array.from({ length: 600 }, () =>
    countError(Array.from({ length: 15 }, photo), ["a", "b"], [1]),
  );
  for (const intervals of [errors, errors.map(({ germination }) => germination)]) {
    const covered = intervals.filter(({ interval: [low, high] }) => low < -10 && -10 < high);
    expect(covered.length / 600).toBeGreaterThan(0.92);
    expect(covered.length / 600).toBeLessThan(0.98);
  }
});
