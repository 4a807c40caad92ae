import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { noisyDetections } from "../../bench/trial/noisy-detections.js";
import { seedErrors } from "../../bench/trial/seed-errors.js";
import { planTrial } from "../../src/simulate/plan.js";
import { trackDish } from "../../src/tracking/dish.js";
import { IN_ROWS, SCATTERED, seed, seedAt, STAGING, timesOf, track } from "./scenes.js";

/** Seed i germinates at hour 3 + 2i, except the last two. */
const germinates = (index, count = 10) => (index < count - 2 ? 3 + 2 * (index % 8) : undefined);
const expected = (places) => places.map((_, index) => germinates(index, places.length));
const growing = (places, hour, move = (place) => place) =>
  places.map((place, index) => {
    const age = hour - (germinates(index, places.length) ?? Infinity);
    return seed(move(place), age >= 0 ? 3 + 2 * age : 0);
  });

describe("identity", () => {
  test("is not given to a crumb that just passes the threshold in every photo", () => {
    const dish = track(20, (hour) => [...growing(SCATTERED, hour), seed([470, 330], 0, 0, 0.4)]);
    expect(dish.seeds).toHaveLength(10);
  });

  test("passes to a seedling whose box lies askew, while a faint one stays on its bare seed", () => {
    const bare = seed([470, 330]);
    const seedling = { ...bare, x1: 470, x2: 530, classId: 1, score: 0.8 };
    const dish = track(20, (hour) => [
      ...growing(SCATTERED, hour),
      ...(hour < 6 ? [bare] : [{ ...bare, score: 0.28 }, seedling]),
    ]);
    expect(timesOf(dish, [[470, 330]])).toEqual([6]);
    expect(dish.seeds).toHaveLength(11);
  });

  test("survives any turn, shift and zoom of the dish", async () => {
    const moves = fc.record({
      degrees: fc.integer({ min: -180, max: 180 }),
      dx: fc.integer({ min: -200, max: 200 }),
      zoom: fc.integer({ min: 85, max: 120 }),
      at: fc.integer({ min: 1, max: 22 }),
    });
    await fc.assert(
      fc.property(moves, ({ degrees, dx, zoom, at }) => {
        const [cos, sin] = [Math.cos, Math.sin].map(
          (f) => (zoom / 100) * f((degrees * Math.PI) / 180),
        );
        const moved = ([x, y]) => [cos * x - sin * y + dx, sin * x + cos * y];
        const dish = track(24, (hour) => growing(SCATTERED, hour, hour >= at ? moved : undefined));
        expect(dish.seeds).toHaveLength(10);
        expect(timesOf(dish, SCATTERED)).toEqual(expected(SCATTERED));
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  test.each([25, 45, 62, 78])("survives a nudge of %i px among rows 70 px apart", (by) => {
    const dish = track(20, (hour) =>
      growing(IN_ROWS, hour, ([x, y]) => [x + (hour >= 8 ? by : 0), y]),
    );
    expect(dish.seeds).toHaveLength(25);
    expect(timesOf(dish, IN_ROWS)).toEqual(expected(IN_ROWS));
  });

  test("holds while all roots grow one way, over other seeds", () => {
    const dish = track(60, (hour) => growing(IN_ROWS, hour));
    expect(timesOf(dish, IN_ROWS)).toEqual(expected(IN_ROWS));
    const { x, y } = seedAt(dish, IN_ROWS[24]).placeAt(59);
    expect(Math.hypot(x - IN_ROWS[24][0], y - IN_ROWS[24][1])).toBeLessThan(3);
  });

  test("holds across a gap in which the roots grew long and the dish was nudged", () => {
    const frames = [0, 1, 2, 40, 41].map((hours) => ({
      hours,
      detections: growing(SCATTERED, hours, ([x, y]) => (hours > 2 ? [x - 40, y + 25] : [x, y])),
    }));
    const dish = trackDish(frames, STAGING);
    expect(timesOf(dish, SCATTERED)).toEqual([...Array(8).fill(40), undefined, undefined]);
    expect(dish.seeds).toHaveLength(10);
  });

  test.each([30, 80])("follows one seed that rolls %i px", (by) => {
    const dish = track(24, (hour) =>
      growing(SCATTERED, hour, (at) =>
        at === SCATTERED[7] && hour >= 6 ? [at[0] - by, at[1]] : at,
      ),
    );
    expect(dish.seeds).toHaveLength(10);
    expect(timesOf(dish, SCATTERED)).toEqual(expected(SCATTERED));
  });

  test("keeps touching seeds apart, though one box sometimes covers both", () => {
    const pair = [
      [500, 500],
      [518, 500],
    ];
    const dish = track(24, (hour) => [
      ...growing(SCATTERED, hour),
      ...(hour < 10 && hour % 3 === 0
        ? [{ ...seed(pair[0]), x2: 528 }]
        : [seed(pair[0]), seed(pair[1], hour >= 12 ? hour - 8 : 0)]),
    ]);
    const outcomes = dish.seeds.filter(({ y }) => y > 480).map(({ outcomes }) => outcomes[0].by);
    expect(outcomes.sort()).toEqual([12, undefined]);
  });

  test("takes no resurfacing root, late mould, flickering speck or rim for a seed", () => {
    const dish = track(30, (hour) => [
      ...growing(SCATTERED, Math.min(hour, 18)),
      ...(hour >= 10 ? [seed([60, 150], 4)] : []),
      seed([600, 20], 60),
      ...(hour >= 14 ? [seed([520, 480])] : []),
      ...(hour % 4 === 0 ? [seed([30, 480], 0, 0, 0.5)] : []),
    ]);
    expect(dish.seeds).toHaveLength(10);
  });
});

describe("the change point", () => {
  test("follows a clear box with the root, not a faint one that lingers on the seed", () => {
    const dish = track(8, (hour) =>
      SCATTERED.flatMap((place) =>
        hour < 3 ? [seed(place)] : [seed(place, 0, 0, 0.12), seed(place, 18, 1, 0.7)],
      ),
    );
    expect(dish.seeds.map(({ outcomes }) => outcomes[0].by)).toEqual(SCATTERED.map(() => 3));
    expect(dish.seeds[0].outcomes[0].confidence).toBeGreaterThan(0.9);
  });

  /** u: ungerminated, g: germinated, b: both classes with germinated ahead, -: missed. */
  const outcomeOf = (looks) => {
    const place = [550, 550];
    const boxes = {
      u: [seed(place)],
      g: [seed(place, 3)],
      b: [seed(place, 3), seed(place, 0, 0, 0.45)],
      "-": [],
    };
    const dish = track(looks.length, (hour) => [
      ...SCATTERED.map((at) => seed(at)),
      ...boxes[looks[hour]],
    ]);
    expect(dish.seeds).toHaveLength(11);
    return seedAt(dish, place).outcomes[0];
  };

  test.each([
    ["uuuugggg", "germinated", 3, 4],
    ["uguuuugggg", "germinated", 5, 6],
    ["uuuggugggg", "germinated", 2, 3],
    ["uuu--ggggg", "germinated", 2, 5],
    ["uuubbbbb", "germinated", 2, 3],
    ["uuuuuuug", "germinated", 6, 7],
    ["gggggg", "germinated", 0, 0],
    ["uuuggg------", "germinated", 2, 3],
    ["uuuggggguuuuuuuuuuuu", "germinated", 2, 3],
    ["uuuuguuuuu", "ungerminated", 9, undefined],
    ["uuuuuuuuu-", "ungerminated", 9, undefined],
    ["uuuuu-----", "lost", 4, undefined],
  ])("%s is %s in (%s, %s]", (looks, status, after, by) => {
    const outcome = outcomeOf(looks);
    expect([outcome.status, outcome.after, outcome.by]).toEqual([status, after, by]);
  });

  test("is less certain where the looks disagree", () => {
    expect(outcomeOf("uuuuuugggggg").confidence).toBeGreaterThan(0.95);
    expect(outcomeOf("uugugugugugg").confidence).toBeLessThan(0.6);
  });

  test("goes by the better score, however low a class's threshold is", () => {
    const both = (at, hour) => [
      seed(at, 0, 0, hour < 4 ? 0.58 : 0.3),
      seed(at, 0, 1, hour < 4 ? 0.25 : 0.5),
    ];
    const dish = track(8, (hour) => SCATTERED.flatMap((at) => both(at, hour)), {
      thresholds: [0.6, 0.03],
    });
    expect(timesOf(dish, SCATTERED)).toEqual(Array(10).fill(4));
  });

  test("is found for each ordered stage", () => {
    const stageAt = (hour) => (hour >= 9 ? 2 : hour >= 4 ? 1 : 0);
    const dish = track(
      14,
      (hour) => SCATTERED.map((at) => seed(at, 3 * stageAt(hour), stageAt(hour))),
      {
        stageOfClass: [0, 1, 2],
        stages: 2,
        thresholds: [0.35, 0.35, 0.35],
      },
    );
    expect(dish.seeds.map(({ outcomes }) => outcomes.map(({ by }) => by))).toEqual(
      Array(10).fill([4, 9]),
    );
  });

  test("gives ordered times for any boxes whatever", async () => {
    const box = fc
      .tuple(fc.nat(150), fc.nat(150), fc.nat(40), fc.nat(1), fc.nat(100))
      .map(([x, y, root, classId, score]) => seed([x, y], root, classId, score / 100));
    await fc.assert(
      fc.property(fc.array(fc.array(box, { maxLength: 9 }), { maxLength: 9 }), (frames) => {
        const dish = track(frames.length, (hour) => frames[hour]);
        expect(dish.used.length + dish.gaps.length).toBe(frames.length);
        for (const { outcomes, placeAt } of dish.seeds) {
          const [{ after, by = Infinity, confidence }] = outcomes;
          expect(after < by || by === 0).toBe(true);
          expect(confidence >= 0 && confidence <= 1).toBe(true);
          expect(placeAt(0).x).not.toBeNaN();
        }
      }),
      { seed: 2, numRuns: 400 },
    );
  });
});

describe("gaps", () => {
  test("widen intervals and never count as zero seeds", () => {
    const clear = { brightness: 0.4, detail: 0.3 };
    const blind = growing(SCATTERED, 0);
    const faults = {
      3: {},
      5: { detections: blind, clarity: { brightness: 0.03, detail: 0.02 } },
      7: { detections: blind, clarity: { brightness: 0.6, detail: 0.05 } },
      9: { detections: blind.slice(0, 2), clarity: clear },
      11: { detections: IN_ROWS.map(([x, y]) => seed([x * 3.1, y * 0.5])), clarity: clear },
      23: { detections: [], clarity: clear },
    };
    const frames = Array.from({ length: 24 }, (_, hours) => ({
      hours,
      ...(faults[hours] ?? { detections: growing(SCATTERED, hours), clarity: clear }),
    }));
    const dish = trackDish(frames, STAGING);
    expect(dish.gaps.map(({ reason }) => reason)).toEqual([
      "unreadable",
      "dark",
      "fogged",
      "seeds hidden",
      "not matched",
      "seeds hidden",
    ]);
    expect(seedAt(dish, SCATTERED[1]).outcomes[0]).toMatchObject({ after: 4, by: 6 });
    expect(seedAt(dish, SCATTERED[9]).outcomes[0]).toMatchObject({
      status: "ungerminated",
      after: 22,
    });
  });

  test("include photos of the dish before it was sown", () => {
    const dish = track(24, (hour) => (hour < 2 ? [] : growing(SCATTERED, hour)));
    expect(dish.soil).toBe(false);
    expect(timesOf(dish, SCATTERED)).toEqual(expected(SCATTERED));
  });
});

describe("in soil", () => {
  const emerged = (places, hour) =>
    growing(places, Math.min(hour, 18)).filter(({ classId }) => classId === 1);

  test("a seed is timed by its emergence", () => {
    const dish = track(24, (hour) => emerged(SCATTERED, hour), { sown: 10 });
    expect(dish).toMatchObject({ soil: true, gaps: [] });
    expect(timesOf(dish, SCATTERED)).toEqual(expected(SCATTERED));
  });

  test("a root that comes up between even rows is no seedling", () => {
    const rows = IN_ROWS.map(([x, y]) => [2 * x, 2 * y]);
    const dish = track(
      30,
      (hour) => [...emerged(rows, hour), ...(hour >= 12 ? [seed([160, 200], 3)] : [])],
      { sown: 25 },
    );
    expect(dish.seeds).toHaveLength(23);
  });

  test("no more come up than were sown", () => {
    const dish = track(24, (hour) => emerged(SCATTERED, hour), { sown: 6 });
    expect([dish.seeds.length, dish.surplus]).toEqual([6, 2]);
  });
});

test.each([
  ["drift and lost frames", { lostFrames: 0.15, lostSeeds: 0.03 }],
  ["nudges and turns", { nudges: 0.2, turns: 0.1, turnDegrees: 180 }],
  ["tangled roots", { seedsPerDish: 100, dishesPerDose: 1 }],
  ["buried seeds", { buried: true }],
])("a simulated trial with %s is scored well from faulty detections", (_, options) => {
  const plan = planTrial({ seed: 7, frames: 32, intervalHours: 3, ...options });
  const dishes = plan.series.map((series) => {
    const { seeds } = trackDish(
      series.frames.map((_, frame) => ({
        hours: 3 * frame,
        detections: noisyDetections(plan, series, frame),
      })),
      STAGING,
    );
    return {
      truth: series.dishes[0],
      total: options.buried ? 25 : seeds.length,
      seeds: seeds.map(({ x, y, outcomes }) => ({ x, y, by: outcomes[0].by })),
    };
  });
  const errors = seedErrors(dishes, 3);
  expect(errors.meanGerminationError).toBeLessThan(1.5);
  expect(errors.shareWithinOneFrame).toBeGreaterThan(0.88);
});
