import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Random } from "../../src/random/random.js";
import { analyzeGermination } from "../../src/stats/analysis.js";
import { compareTreatments } from "../../src/stats/comparisons/compare.js";
import { compactLetters } from "../../src/stats/comparisons/letters.js";
import { permutationTest } from "../../src/stats/comparisons/permutation.js";
import { designOf } from "../../src/stats/design.js";
import { studentizedRangeTail } from "../../src/stats/distributions.js";
import { expectNear, finalCounts, replicates } from "./fixtures.js";

function compare(units, options = {}) {
  return compareTreatments(designOf(units, {}).treatments, { value: (u) => u.value }, options);
}

describe("against SciPy and NumPy", () => {
  it.each([
    [3.5, 3, 9, 0.08184539],
    [1, 2, 1, 0.6081734],
    [20, 5, 1, 0.09249163],
    [4, 5, 2.5, 0.2573263],
    [6, 36, 108, 0.01931322],
    [9, 10, 30, 2.012909e-5],
    [5.5, 100, 300, 0.2175729],
    [3, 4, 5000, 0.146416],
  ])("studentized range %d for %d groups on %d df", (q, groups, df, tail) => {
    expectNear(studentizedRangeTail(q, groups, df), tail, 1e-5);
  });

  it("tests two factors in blocks with a dish missing", () => {
    const units = [4.1, 4.9, 4.4, 5.2, 6.1, 6.0, 7.4, 6.6, 9.0, 10.3, 9.1].map((value, at) => ({
      value,
      levels: { a: "xxxxxyyyyyy"[at], b: "pppqqpppqqq"[at] },
      block: "12312123123"[at],
    }));
    const { anova, pairs } = compare(units, { pairwise: "tukey" });
    expect(anova.map(({ term }) => term)).toEqual(["treatment", "block", "a", "b", "a × b"]);
    [304.65909, 28.920455, 511.66802, 255.9862, 42.224026].forEach((f, at) =>
      expectNear(anova[at].f, f, 1e-6),
    );
    expectNear(pairs[0].difference, 1.1, 1e-9);
    expectNear(pairs[0].p, 0.009665843, 1e-5);
  });

  it("turns to Games-Howell for unequal variances", () => {
    const groups = { a: [1, 1.2, 1.1, 1.3], b: [2, 3.5, 2.6], c: [5, 9, 7, 4, 8] };
    const { pairs, method } = compare(
      Object.entries(groups).flatMap(([name, values]) =>
        values.map((value) => ({ value, levels: { name } })),
      ),
    );
    expect(method).toMatch(/Games-Howell/);
    [0.12215309, 0.00902215, 0.02461225].forEach((p, at) => expectNear(pairs[at].p, p, 1e-5));
  });

  it("gives one dish Wilson's interval", () => {
    const [dish] = finalCounts({}, [40]);
    const { germinationInterval } = analyzeGermination([{ ...dish, seeds: 200 }]).treatments[0];
    expectNear(germinationInterval.low, 15.0452009, 1e-7);
    expectNear(germinationInterval.high, 26.0855187, 1e-7);
  });
});

it("shares a letter exactly between groups that do not differ", async () => {
  const tables = fc.array(fc.array(fc.boolean(), { minLength: 9 }), { minLength: 1, maxLength: 9 });
  const property = fc.property(tables, (table) => {
    const differ = (a, b) => a !== b && table[Math.min(a, b)][Math.max(a, b)];
    const letters = compactLetters([...table.keys()], differ);
    expect(letters.at(-1)).toMatch(/^a/);
    for (const [a, held] of letters.entries()) {
      for (const [b, other] of letters.entries()) {
        expect([...held].some((letter) => other.includes(letter))).toBe(!differ(a, b));
      }
    }
  });
  await fc.assert(property, { seed: 1 });
});

it("permutes exactly, and only within blocks", () => {
  const profiles = (count, blocked) =>
    [0, 1].flatMap((group) =>
      Array.from({ length: count }, (_, at) => ({
        heights: [10 * group + at],
        group,
        block: blocked ? `${at}` : undefined,
      })),
    );
  const p = (count, blocked) => permutationTest(profiles(count, blocked), new Random(0)).p;
  expect([p(3, false), p(4, false), p(5, false), p(4, true)]).toEqual([
    0.1,
    1 / 35,
    1 / 126,
    1 / 8,
  ]);
  expect(p(12, false)).toBe(0.001);
});

describe("designs", () => {
  const lettersOf = (dishes) =>
    analyzeGermination(dishes).treatments.map(({ letters }) => letters.germinationPercent);
  const named = (counts) => counts.flatMap((each, at) => finalCounts({ name: `T${at}` }, each));

  it("describes an unreplicated treatment and tests the others", () => {
    const dishes = named([[45, 44, 46], [20, 22, 19], [33]]);
    expect(lettersOf(dishes)).toEqual(["a", "b", null]);
    expect(analyzeGermination(dishes).warnings[0]).toMatch(/one dish \(T2\) are described/);
  });

  it("separates all from none, but not identical replicates a seed apart", () => {
    expect(
      lettersOf(
        named([
          [50, 50, 50],
          [0, 0, 0],
        ]),
      ),
    ).toEqual(["a", "b"]);
    expect(
      lettersOf(
        named([
          [25, 25, 25],
          [26, 26, 26],
        ]),
      ),
    ).toEqual(["a", "a"]);
  });

  it("does not let treatments stuck at 0% shrink the error of the others", () => {
    const empty = new Array(10).fill([0, 0, 0]);
    expect(lettersOf(named([[20, 28, 24], [27, 35, 31], ...empty])).slice(0, 3)).toEqual([
      "a",
      "a",
      "b",
    ]);
  });

  it("finds a difference that blocks hid, and drops blocks that are the treatments", () => {
    const dishes = named([
      [10, 20, 30, 40],
      [14, 25, 34, 43],
    ]);
    expect(lettersOf(dishes)).toEqual(["a", "a"]);
    expect(lettersOf(dishes.map((dish, at) => ({ ...dish, block: `${at % 4}` })))).toEqual([
      "b",
      "a",
    ]);
    const confounded = analyzeGermination(dishes.map((d) => ({ ...d, block: d.levels.name })));
    expect(confounded.warnings).toContainEqual(expect.stringMatching(/Blocks were left out/));
  });

  it("tests every interaction of three factors", () => {
    const random = new Random("three");
    const dishes = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((cell) => {
      const levels = { a: `${"xy"[cell & 1]}`, b: `${"xy"[(cell >> 1) & 1]}`, c: "xy"[cell >> 2] };
      return replicates(levels, { fraction: cell % 4 === 3 ? 0.3 : 0.8 }, random);
    });
    const { anova } = analyzeGermination(dishes).comparisons[0];
    expect(anova).toHaveLength(8);
    const clear = anova.filter(({ p }) => p < 0.001).map(({ term }) => term);
    expect(clear).toEqual(["treatment", "a", "b", "a × b"]);
  });

  it("tests only against the control with over 100 treatments", () => {
    const dishes = named(Array.from({ length: 120 }, (_, at) => [at % 40, 3 + (at % 40)]));
    const { comparisons, treatments } = analyzeGermination(dishes, { control: "T7" });
    expect(comparisons[0].pairs.map(({ second }) => second)).toEqual(new Array(119).fill(7));
    expect(treatments[0].letters.germinationPercent).toBeNull();
  });

  it("measures each treatment against the control at its own other levels", () => {
    const dishes = [
      ...finalCounts({ nacl: 100, cultivar: "A" }, [20, 20]),
      ...finalCounts({ nacl: 0, cultivar: "A" }, [40, 40]),
      ...finalCounts({ nacl: 0, cultivar: "B" }, [25, 25]),
      ...finalCounts({ nacl: 100, cultivar: "B" }, [20, 20]),
    ];
    for (const control of [undefined, "0", { nacl: 0 }]) {
      const { treatments } = analyzeGermination(dishes, { control });
      expect(treatments.map((t) => t.relativeInjury)).toEqual([0, 0, 50, 20]);
    }
    expect(() => analyzeGermination(dishes, { control: "water" })).toThrow(/nacl \(0; 100\)/);
  });
});
