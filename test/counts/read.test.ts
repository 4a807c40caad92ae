import { existsSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InputError } from "../../src/files/errors.js";
import { readCountTable } from "../../src/workflows/count-table/read.js";
import { folderWith } from "../datasets/files.js";

const read = async (content, options) =>
  readCountTable(join(await folderWith({ "c.csv": content }), "c.csv"), options);

/** "salt=0 20: 5@1 3@2", the treatment, seeds and new counts of a dish. */
const brief = ({ dishes }) =>
  dishes.map(({ levels, seeds, intervals }) => {
    const treatment = Object.entries(levels).map(([name, level]) => `${name}=${level}`);
    const counts = intervals.map((seed) => `${seed.count}@${seed.by ?? `lost>${seed.after}`}`);
    return `${treatment.join().toLowerCase()} ${seeds}: ${counts.join(" ")}`;
  });

const TRIAL = [
  { salt: 0, rep: 1, fresh: [9, 6, 1], total: [9, 15, 16] },
  { salt: 0, rep: 2, fresh: [8, 7, 0], total: [8, 15, 15] },
  { salt: 0.5, rep: 1, fresh: [0, 5, 2], total: [0, 5, 7] },
  { salt: 0.5, rep: 2, fresh: [1, 4, 3], total: [1, 5, 8] },
].map((dish, at) => ({ ...dish, name: "ABCD"[at] }));
const DAYS = [1, 2, 4];
const EXPECTED = [
  "salt=0 20: 9@1 6@2 1@4",
  "salt=0 20: 8@1 7@2",
  "salt=0.5 20: 5@2 2@4",
  "salt=0.5 20: 1@1 4@2 3@4",
];
const long = (header, row) =>
  [header, ...TRIAL.flatMap((dish) => DAYS.map((day, at) => row(dish, day, at)))].join("\n");
const wide = (header, row) => [header, ...TRIAL.map(row)].join("\n");
const LONG = long("dish,seeds,time,new,salt", (d, day, at) => [
  d.name,
  20,
  day,
  d.fresh[at],
  d.salt,
]);
const WIDE = wide("salt,rep,seeds,D1,D2,D4", (d) => [d.salt, d.rep, 20, d.fresh]);

describe("one trial, however it is typed", () => {
  const tables = {
    long: LONG,
    wide: WIDE,
    "rows in reverse": LONG.split("\n")
      .toSpliced(1, 3, ...LONG.split("\n").slice(1, 4).reverse())
      .join("\n"),
    "semicolons and decimal commas": LONG.replaceAll(",", ";").replaceAll("0.5", "0,5"),
    "a dish once in lower case": LONG.replace("B,20,2", "b,20,2"),
    cumulative: long("dish,seeds,time,cumulative,salt", (d, day, at) => [
      d.name,
      20,
      day,
      d.total[at],
      d.salt,
    ]),
    "new and cumulative": long("dish,seeds,day,new,cumulative,salt", (d, day, at) => [
      d.name,
      20,
      day,
      d.fresh[at],
      d.total[at],
      d.salt,
    ]),
    "headers in words": long(
      "Petri dish,Seeds sown,Days after sowing,No. germinated,Salt,Notes,Germination (%)",
      (d, day, at) => [d.name, 20, day, d.fresh[at], d.salt, at ? "" : "ok", 5 * d.total[2]],
    ),
    Chinese: long("培养皿,种子数,天数,发芽数,salt", (d, day, at) => [
      d.name,
      20,
      day,
      d.total[at],
      d.salt,
    ]),
    "dish numbers that start again": long("salt,dish,seeds,time,new,humidity", (d, day, at) => [
      d.salt,
      d.rep,
      20,
      day,
      d.fresh[at],
      50 + day + d.salt,
    ]),
    "no dish column": long("salt,rep,seeds,time,new", (d, day, at) => [
      d.salt,
      d.rep,
      20,
      day,
      d.fresh[at],
    ]),
    "merged cells, long": long("dish,salt,seeds,time,new", (d, day, at) => [
      at ? ",," : [d.name, d.salt, 20],
      day,
      d.fresh[at],
    ]),
    "merged cells, wide": wide("salt,rep,seeds,D1,D2,D4", (d) => [
      d.rep === 1 ? d.salt : "",
      d.rep,
      20,
      d.fresh,
    ]),
    "units in the cells": long("dish,seeds,time,new,salt", (d, day, at) => [
      d.name,
      20,
      ["24 h", "2d", "Day 4"][at],
      d.fresh[at],
      d.salt,
    ]),
    "dates and a sowing date": long("dish,seeds,sown,date,new,salt", (d, day, at) => [
      d.name,
      20,
      "2024-02-28",
      ["29/02/2024", "01/03/2024", "03/03/2024"][at],
      d.fresh[at],
      d.salt,
    ]),
    "R's row names": long('"","dish","seeds","time","new","salt"', (d, day, at) => [
      `"${d.name}${day}"`,
      d.name,
      20,
      day,
      d.fresh[at],
      d.salt,
    ]),
    "a mean and a deviation under each treatment": WIDE.replace(
      /^(.*),2,20.*$/gm,
      "$&\n$1,Mean,20,4,5,1\n$1,SD,0,1,1,1",
    ),
    "bare days under a title": `Trial 7\n,,,Days after sowing\n${WIDE.replaceAll("D", "")}`,
    "wide totals and results": wide("salt,N,Day 1,Day 2,Day 4,Total,T50,weight", (d) => [
      d.salt,
      20,
      d.total,
      d.total[2],
      2,
      d.fresh[0] / 7,
    ]),
    "a column per dish": [
      "Day,A,B,C,D",
      "salt,0,0,0.5,0.5",
      "seeds,20,20,20,20",
      ...DAYS.map((day, at) => [day, ...TRIAL.map((d) => d.total[at])]),
    ].join("\n"),
    "a column per dish, among dates, totals and remarks": [
      "Date,Day,A,B,C,D,Total,SD,Remarks",
      ",salt,0,0,0.5,0.5,1,,",
      ",seeds,20,20,20,20,80,0,",
      ...DAYS.map((day, at) => [
        `2024-03-0${day + 1}`,
        day,
        ...TRIAL.map((d) => d.total[at]),
        [18, 40, 46][at],
        4,
        "checked",
      ]),
    ].join("\n"),
  };
  test.each(Object.entries(tables))("%s", async (_, content) => {
    const table = await read(content);
    expect(brief(table)).toEqual(EXPECTED);
    expect(table.reading.timeUnit).toBe("day");
  });

  test("a length may repeat its column's unit, but give no other", async () => {
    const table = (length) => `dish,seeds,germinated,root length (mm)\nA,20,15,${length}`;
    expect((await read(table("10.5 mm"))).dishes[0].seedlings).toEqual([{ root: 10.5 }]);
    await expect(read(table("10.5 cm"))).rejects.toThrow(/"10.5 cm" is not a number/);
  });

  test("a slip in one of two dishes does not pool their treatments", async () => {
    const content = "dish,salt,seeds,day,new\nA,0,20,1,5\nA,9,20,2,3\nB,50,20,1,2\nB,50,20,2,4";
    await expect(read(content)).rejects.toThrow(/dish A has "9" here but "0" in line 2/);
  });

  test("dates as headers, with options for the rest", async () => {
    const content = wide("salt,2024-03-02,2024-03-03,2024-03-05", (d) => [d.salt, d.fresh]);
    await expect(read(content, { seeds: 20 })).rejects.toThrow(/--sown/);
    await expect(read(content, { sown: "2024-03-01" })).rejects.toThrow(/--seeds/);
    expect(brief(await read(content, { seeds: 20, sown: "1 March 2024" }))).toEqual(EXPECTED);
  });
});

describe("new or cumulative", () => {
  const dish = (counts) => `dish,seeds,${counts.map((_, at) => `D${at + 1}`)}\nA,50,${counts}`;

  test("where both are plausible, a flag decides", async () => {
    await expect(read(dish([1, 2, 4]))).rejects.toThrow(/--new.*--cumulative/);
    expect(brief(await read(dish([1, 2, 4]), { cumulative: false }))).toEqual([" 50: 1@1 2@2 4@3"]);
    expect(brief(await read(dish([1, 2, 4]), { cumulative: true }))).toEqual([" 50: 1@1 1@2 2@3"]);
  });

  test("running totals with a slip are not taken for new counts", async () => {
    await expect(read(dish([1, 3, 2, 5, 6, 6]))).rejects.toThrow(
      /dish A at time 3 they fall from 3 to 2/,
    );
    await expect(read(dish([10, 30, 20, 35, 36, 36]))).rejects.toThrow(
      /Dish A, time 3: .* falls from 30 to 20/,
    );
  });

  test("more germinated than sown", () =>
    expect(read(LONG.replace("B,20,2,7", "B,20,2,17"))).rejects.toThrow(
      /Dish B, time 2: 25 seeds/,
    ));
});

describe("what a table may also hold", () => {
  test("a blank is a missed look", async () => {
    const { dishes, warnings } = await read(WIDE.replace("9,6,1", "9,,1"));
    expect(dishes[0].looks).toEqual([1, 4]);
    expect(dishes[0].intervals[1]).toEqual({ status: "germinated", after: 1, by: 4, count: 1 });
    expect(warnings.join()).toMatch(/1 blank count/);
  });

  test("lost seeds", async () =>
    expect(brief(await read("dish,seeds,time,new,lost\nA,9,1,2,\nA,9,2,,1\nA,9,3,1,2"))).toEqual([
      " 9: 2@1 1@3 3@lost>1",
    ]));

  test("seedling lengths are no treatments", async () => {
    const content = wide("salt,seeds,D1,D2,D4,Root 1 (mm),Shoot 1 (mm),Root 2 (mm)", (d) => [
      d.salt,
      20,
      d.fresh,
      12.5,
      4,
      9,
    ]);
    const table = await read(content);
    expect(brief(table)).toEqual(EXPECTED);
    expect(table.dishes[0].seedlings).toEqual([{ root: 12.5, shoot: 4 }, { root: 9 }]);
  });

  test.each([
    ["Day,Control,Control,Salt\n1,4,5,2\n2,1,2,1", ["Control", "Control", "Salt"]],
    ["Day,Rep 1,Rep 2\n1,4,5\n2,1,2", [undefined, undefined]],
    ["Sample,Rep,D1,D2\nX,1,4,1\nX,2,4,1\nY,1,4,1", ["X", "X", "Y"]],
    ["dose;D1;D2\nCK;4;1\n0,5 mM;4;1\n2,4-D;4;1", ["CK", "0.5 mM", "2,4-D"]],
  ])("the treatments of %j", async (content, levels) => {
    const { dishes } = await read(content, { seeds: 9 });
    expect(dishes.map((dish) => Object.values(dish.levels)[0])).toEqual(levels);
  });

  test("one count per dish", async () => {
    const { dishes, reading } = await read("variety,rep,seeds,germinated\nX,1,50,40\nX,2,50,42");
    expect(reading).toMatchObject({ layout: "final", by: ["variety"] });
    expect(dishes.map(({ looks, intervals }) => [looks.length, intervals[0].count])).toEqual([
      [1, 40],
      [1, 42],
    ]);
  });

  test("named columns, in any case", async () => {
    const { dishes } = await read(WIDE, { by: ["SALT"], block: "Rep" });
    expect(dishes[1]).toMatchObject({ name: "0-2", levels: { salt: 0 }, block: "2" });
  });

  test("a column called __proto__ is a treatment like any other", async () =>
    expect(brief(await read(WIDE.replace("salt", "__proto__")))[2]).toBe(
      "__proto__=0.5 20: 5@2 2@4",
    ));

  test.each(["n/a", "NA", "#DIV/0!", "#REF!"])(
    "%s among doses is named, not made a treatment",
    async (dose) => {
      const rows = [0, 0, 50, 50, dose].map((nacl, dish) => `d${dish},${nacl},9,5`);
      await expect(read(["dish,nacl,seeds,germinated", ...rows].join("\n"))).rejects.toThrow(
        `:6: column "nacl": dish d4 has "${dose}" in place of a value`,
      );
    },
  );

  test("AA and Aa stay two genotypes, but a lone CONTROL joins Control", async () => {
    const names = ["AA", "AA", "Aa", "Aa", "Control", "Control", "CONTROL"];
    const { dishes } = await read(
      ["genotype,seeds,germinated", ...names.map((n) => `${n},9,5`)].join("\n"),
    );
    expect(dishes.map(({ levels }) => levels.genotype)).toEqual(names.with(6, "Control"));
  });

  test.each([
    [
      ["Early", "EARLY", "Late", "Late"],
      ["Early", "Early", "Late", "Late"],
    ],
    [["Early", "Early", "Early.", "Ｅａｒｌｙ", "Early."], Array(5).fill("Early")],
    [
      ["AA", "Aa", "aa"],
      ["AA", "Aa", "aa"],
    ],
  ])("the spellings %j", async (names, levels) => {
    const { dishes } = await read(
      ["variety,seeds,germinated", ...names.map((n) => `${n},9,5`)].join("\n"),
    );
    expect(dishes.map((dish) => dish.levels.variety)).toEqual(levels);
  });

  test.each([
    ["time", [24, 48, 96], {}, "hour"],
    ["time", [30, 60, 90], {}, "day"],
    ["time", [1, 2, 3], { timeUnit: "week" }, "week"],
    ["Time (min)", [10, 20, 30], {}, "minute"],
  ])("%s at %j", async (header, times, options, unit) => {
    const content = [`dish,seeds,${header},new`, ...times.map((time) => `A,9,${time},1`)].join(
      "\n",
    );
    const { dishes, reading } = await read(content, options);
    expect([dishes[0].looks, reading.timeUnit]).toEqual([times, unit]);
  });
});

describe("slips are named", () => {
  test.each([
    [
      LONG.replace("C,20,2,5,0.5", "C,20,2,5,5"),
      {},
      /c.csv:9: column "salt": dish C has "5" here but "0.5"/,
    ],
    [LONG.replace("C,20,2", "C,25,2"), {}, /c.csv:9: column "seeds"/],
    [`${LONG}\nA,20,2,6,0`, {}, /Dish A, time 2: there are two counts/],
    [LONG.replace("A,20,2,6", "A,20,,6"), {}, /c.csv:3: column "time": the time is blank/],
    [LONG.replace("A,20,2,6", "A,20,2,six"), {}, /c.csv:3: column "new"/],
    [LONG.replace("time", "when"), {}, /no column "time"/],
    [`${WIDE}\n0,1,20,9,6,1`, {}, /c.csv:6: dish 0-1 is also in line 2/],
    [WIDE.replace("0.5,1", ",1"), {}, /c.csv:4: column "salt"/],
    [WIDE, { by: ["nacl"] }, /no column "nacl". The columns are: salt, rep/],
    [WIDE, { timeUnit: "hour" }, /in days, but --time-unit says hours/],
    [
      wide("salt,D1,D2,D4,Total", (d) => [d.salt, d.fresh, d.total[2]]),
      {},
      /no column gives the seeds sown/,
    ],
    ["dish,seeds,time,new", {}, /no counts under the header/],
    ["dish,seeds,day,new,cumulative\nA,9,1,2,2\nA,9,2,1,4", {}, /c.csv:3: .* add up to 3/],
    ["Day,A,B\n1,2,3\n2,x,4", { seeds: 9 }, /c.csv:3: column "A": "x"/],
  ])("%#", (content, options, message) => expect(read(content, options)).rejects.toThrow(message));

  test("a damaged table gives dishes or an InputError", async () => {
    const junk = fc.constantFrom(
      "",
      "x",
      "-1",
      "1.5",
      "day",
      "new",
      "2024-01-01",
      "\n",
      "3 h",
      "dish",
    );
    const edits = fc.array(fc.tuple(fc.nat(70), junk), { minLength: 1, maxLength: 6 });
    await fc.assert(
      fc.property(fc.constantFrom(LONG, WIDE), edits, (content, changes) => {
        const byCell = new Map(changes);
        let cell = 0;
        return read(content.replace(/[^,\n]+/g, (text) => byCell.get(cell++) ?? text)).then(
          ({ dishes }) => dishes.every(({ looks }) => looks.every(Number.isFinite)),
          (error) => (error instanceof InputError ? true : Promise.reject(error)),
        );
      }),
      { seed: 3, numRuns: 400 },
    );
  });
});

const SHARED = join(import.meta.dirname, "../../../shared/data/counts");

describe.skipIf(!existsSync(SHARED))("published tables (skipped without ../shared/data)", () => {
  test.each(["gcdata", "prosopis"])("%s reads the same wide and long", async (name) => {
    const [asWide, asLong] = await Promise.all(
      ["wide", "counts"].map((form) => readCountTable(join(SHARED, `${name}.${form}.csv`))),
    );
    expect(brief(asWide).sort()).toEqual(brief(asLong).sort());
    expect(asWide.reading).toMatchObject({ layout: "wide", counts: "new", timeUnit: "day" });
  });
});
