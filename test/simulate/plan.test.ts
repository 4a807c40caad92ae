import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { InputError } from "../../src/files/errors.js";
import { planTrial } from "../../src/simulate/plan.js";
import { trueBoxes } from "../../src/simulate/truth.js";

const anyTrial = fc.record({
  seed: fc.integer(),
  doses: fc.constant([0, 180]),
  dishesPerDose: fc.integer({ min: 1, max: 3 }),
  seedsPerDish: fc.integer({ min: 1, max: 36 }),
  frames: fc.integer({ min: 1, max: 12 }),
  intervalHours: fc.constantFrom(0.5, 9, 48),
  size: fc.constantFrom(128, 333, 512),
  buried: fc.boolean(),
  dishesPerPhoto: fc.constantFrom(1, 2, 4, 6),
  drift: fc.constantFrom(0, 1, 3),
  nudges: fc.constantFrom(0, 1),
  turns: fc.constantFrom(0, 0.5),
  lostFrames: fc.constantFrom(0, 0.4, 1),
  lostSeeds: fc.constantFrom(0, 0.3),
});

async function forAnySeries(check) {
  const property = fc.property(anyTrial, (options) => {
    const plan = planTrial(options);
    for (const series of plan.series) {
      check(
        plan,
        series,
        series.frames.map((_, frame) => trueBoxes(plan, series, frame)),
      );
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

describe("planTrial", () => {
  it("repeats for one seed and differs for another", () => {
    const options = { dishesPerDose: 1, lostFrames: 0.2, turns: 0.2 };
    expect(planTrial({ ...options, seed: 3 })).toEqual(planTrial({ ...options, seed: 3 }));
    expect(planTrial({ ...options, seed: 3 }).series).not.toEqual(planTrial(options).series);
  });

  it("lowers and delays germination with each dose", () => {
    const dishes = planTrial({ dishesPerDose: 20, doses: [0, 120, 180, 240] }).series.flatMap(
      (series) => series.dishes,
    );
    const times = [0, 120, 180, 240].map((dose) =>
      dishes
        .filter((dish) => dish.dose === dose)
        .flatMap((dish) => dish.seeds.flatMap((seed) => seed.germinationHours ?? [])),
    );
    expect(times[0].length / 500).toBeGreaterThan(0.9);
    for (let dose = 1; dose < times.length; dose++) {
      expect(times[dose].length).toBeLessThan(times[dose - 1].length);
      expect(median(times[dose])).toBeGreaterThan(median(times[dose - 1]));
    }
  });

  it("fills the most crowded dish", () => {
    const plan = planTrial({ doses: [0], dishesPerDose: 1, seedsPerDish: 400, drift: 3 });
    expect(trueBoxes(plan, plan.series[0], 0)).toHaveLength(400);
  });

  it.each([
    [{ dishesPerPhoto: 3 }, /dishesPerPhoto/],
    [{ dose: 5 }, /"dose"/],
    [{ buried: true, substrate: "paper" }, /soil/],
    [{ seedsPerDish: 300, size: 128 }, /Raise size/],
  ])("refuses %j", (options, message) => {
    expect(() => planTrial(options)).toThrow(InputError);
    expect(() => planTrial(options)).toThrow(message);
  });
});

describe("trueBoxes", () => {
  it("gives each seed the outcome that its boxes in the clear frames show", async () => {
    await forAnySeries((plan, series, boxes) => {
      const clear = [...series.frames.keys()].filter((at) => series.frames[at].state === "clear");
      for (const dish of series.dishes) {
        dish.seeds.forEach((seed, index) => {
          const classAt = (frame) =>
            boxes[frame].find((box) => box.dish === dish.name && box.seed === index)?.classId;
          const present = clear.filter((frame) => frame < (seed.lostFrame ?? Infinity));
          const before = plan.settings.buried ? undefined : 0;
          const expected = (frame) =>
            !present.includes(frame) ? undefined : frame > seed.afterFrame ? 1 : before;
          expect(clear.map(classAt)).toEqual(clear.map(expected));
          expect(seed.byFrame).toBe(present.find((frame) => classAt(frame) === 1) ?? null);
          const otherwise = present.length < clear.length ? "lost" : "ungerminated";
          expect(seed.status).toBe(seed.byFrame === null ? otherwise : "germinated");
        });
      }
    });
  });

  it("keeps boxes inside the photo and around their seeds", async () => {
    await forAnySeries(({ photoSize: { width, height } }, _, boxes) => {
      const wrong = boxes
        .flat()
        .filter(
          ({ x1, y1, x2, y2, x, y }) =>
            !(
              0 < x1 &&
              x1 < x &&
              x < x2 &&
              x2 < width &&
              0 < y1 &&
              y1 < y &&
              y < y2 &&
              y2 < height
            ),
        );
      expect(wrong).toEqual([]);
    });
  });
});
