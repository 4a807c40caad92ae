import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { standInModel } from "../../bench/trial/stand-in.js";
import { readDataset } from "../../src/datasets/read.js";
import { evaluateDetections } from "../../src/evaluation/evaluate.js";
import { stats } from "../../src/workflows/stats.js";
import { runTrial } from "../../src/workflows/trial/score.js";
import { SCATTERED, seed } from "../tracking/scenes.js";
import { benchTop, dishWith } from "./bench-top.js";

/** The intervals of a dish's germinated seeds, such as "2-4 4-6". */
const intervals = (dish) =>
  dish.seeds
    .filter(({ by }) => by !== undefined)
    .sort((a, b) => a.by - b.by)
    .map(({ after, by }) => `${after}-${by}`)
    .join(" ");

/** One more seed germinates in each photo. */
function series(top, names) {
  names.forEach((name, at) => top.photo(`${name}.jpg`, dishWith(at)));
}

describe("capture times", () => {
  test("follow the frame numbers, so that t10 is after t2 and gaps count", async () => {
    const top = benchTop();
    series(top, ["t1", "t2", "t10"]);
    expect(intervals((await top.run({ interval: "30m" })).dishes[0])).toBe("0-0.5 0.5-4.5");
    expect(intervals((await top.run({ interval: "30m", sown: "2h" })).dishes[0])).toBe(
      "2-2.5 2.5-6.5",
    );
    await expect(top.run({ interval: "30m", sown: "2024-05-01" })).rejects.toThrow(/carry no date/);
    await expect(top.run({ interval: "30" })).rejects.toThrow(/like 30m/);
    await expect(top.run()).rejects.toThrow(/Give --interval/);
  });

  test("come from the names, and count from sowing", async () => {
    const top = benchTop();
    series(top, ["a_2024-05-01_09-00", "a_2024-05-01_21-00", "a_2024-05-02_09-30"]);
    const result = await top.run({ sown: "2024-05-01 08:00" });
    expect(intervals(result.dishes[0])).toBe("1-13 13-25.5");
    expect(result.notes.join()).toMatch(/dates in the file names/);
  });

  test("come from EXIF, which is also checked against the interval", async () => {
    const top = benchTop();
    for (const [at, time] of ["08:00", "12:00", "20:00"].entries()) {
      top.photo(`IMG_${at}.jpg`, dishWith(at), await top.dated(`2024:05:01 ${time}:00`));
    }
    expect(intervals((await top.run()).dishes[0])).toBe("0-4 4-12");
    const { warnings, dishes } = await top.run({ interval: "4h", sown: "2024-05-01 07:00" });
    expect(intervals(dishes[0])).toBe("1-5 5-9");
    expect(warnings.join()).toMatch(/disagree with .*EXIF.* 4.0 h \(IMG_2.jpg\)/);
  });

  test.each([
    ["photo,time\nx.jpg,0h\nz.jpg,1d\ny.jpg,36h"],
    ["File;Time (d)\nC:\\lab\\photos\\X.JPG;0\nz;1\ny;1,5"],
    ["photo,date,time\nx,2024-05-01,08:00\nz,2024-05-02,08:00\ny,2024-05-02,20:00"],
    ["photo,taken\nx,13/05/2024 08:00\nz,14/05/2024 08:00\ny,14/05/2024 20:00"],
  ])("come from the sheet %j", async (sheet) => {
    const top = benchTop();
    series(top, ["x", "z", "y"]);
    const { dishes } = await top.run({ times: top.write("times.csv", sheet) });
    expect(intervals(dishes[0])).toBe("0-24 24-36");
  });

  test("share one origin where a dish lacks its first photo", async () => {
    const top = benchTop();
    series(top, ["A/1", "A/2", "A/3"]);
    series(top, ["B/2", "B/3"]);
    expect((await top.run({ interval: "1h" })).dishes.map(intervals)).toEqual(["0-1 1-2", "1-2"]);
  });
});

describe("a time-lapse", () => {
  const twoByTwo = (top) => {
    for (const [dish, pace] of [
      ["dish01", 3],
      ["dish02", 3],
      ["dish03", 1],
      ["dish04", 0],
    ]) {
      for (const frame of [0, 1, 2, 3]) top.photo(`${dish}/${frame}.jpg`, dishWith(pace * frame));
    }
  };

  test("takes its treatments from the sheet, and gives counts that stats reads alike", async () => {
    const top = benchTop();
    twoByTwo(top);
    const sheet =
      "Dish;NaCl;Rep;Seeds\n1;0;1;10\nDISH 2;0;2;10\n3;0,5;1;10\n4;0,5;2;12\n5;1;1;10\n";
    const { analysis, warnings } = await top.run({
      interval: "1d",
      design: top.write("out/dishes.csv", sheet),
    });
    const summary = ({ treatments }) =>
      treatments.map((each) => [each.levels, each.seeds, each.germinated, each.meanTime]);
    expect(summary(analysis)).toEqual([
      [{ NaCl: 0 }, 20, 18, 48],
      [{ NaCl: 0.5 }, 22, 3, 48],
    ]);
    expect(summary(await stats({ counts: join(top.folder, "out/counts.csv") }))).toEqual(
      summary(analysis),
    );
    expect(warnings.join()).toMatch(/Fewer seeds.*4 \(10 of 12\).*lists 5/);
    expect(top.text("seeds.csv")).toMatch(/^dish,seed,x,y,status,after,by,/);
    expect(top.text("dishes.csv")).toBe(sheet);
  });

  test("refuses a dish that the sheet lacks before the model runs", async () => {
    const top = benchTop();
    twoByTwo(top);
    const detect = vi.spyOn(top.model, "detect");
    const design = top.write("design.csv", "dish,salt\ndish01,0\ndish02,1");
    await expect(top.run({ interval: "1d", design })).rejects.toThrow(
      /"dish03" has photos but no row/,
    );
    await expect(top.run({ interval: "1d", germinated: ["root"] })).rejects.toThrow(
      /no class "root"/,
    );
    await expect(top.run({ interval: "1d", design, control: "salt=5" })).rejects.toThrow(/control/);
    await expect(top.run({ interval: "1d", soil: true })).rejects.toThrow(/how many were sown/);
    expect(detect).not.toHaveBeenCalled();
  });

  test("detects in new and changed photos only, even after a torn write", async () => {
    const top = benchTop();
    series(top, ["0", "1", "2"]);
    const detect = vi.spyOn(top.model, "detect");
    const newPhotos = async () => (await top.run({ interval: "1h" })).newPhotos;
    expect([await newPhotos(), await newPhotos()]).toEqual([3, 0]);
    expect(detect).toHaveBeenCalledTimes(1);
    appendFileSync(
      join(top.folder, "out/.cache/detections-stand-in.bin"),
      "half of a record, and no more",
    );
    top.photo("3.jpg", dishWith(3));
    top.photo("1.jpg", [], "no photo");
    expect([await newPhotos(), await newPhotos()]).toEqual([2, 0]);
    expect(top.table("gaps.csv")).toEqual([
      { dish: "photos", photo: "1.jpg", reason: "unreadable" },
    ]);
  });

  test("keeps corrections and seed numbers as the folder grows", async () => {
    const top = benchTop();
    series(top, ["0", "1", "2"]);
    await top.run({ interval: "1h" });
    const path = join(top.folder, "out/corrections.csv");
    const rows = [
      "10,,,germinated,,1",
      "7,101,119,ungerminated,0,1",
      "9,,,ignored,,",
      ",480,20,germinated,1,2",
      "99,,,lost,,",
    ];
    appendFileSync(path, rows.map((row) => `photos,${row}\n`).join(""));
    const before = readFileSync(path, "utf8");
    for (let frame = 3; frame < 12; frame++)
      top.photo(`${frame}.jpg`, [...dishWith(2), seed([250, 20])]);
    const { dishes, warnings } = await top.run({ interval: "1h" });
    const corrected = dishes[0].seeds.filter((each) => each.corrected);
    expect(corrected.map(({ x, status, by }) => [x, status, by])).toEqual([
      [100, "ungerminated", undefined],
      [370, "germinated", 1],
      [480, "germinated", 2],
    ]);
    expect(dishes[0].seeds.map(({ x }) => x)).not.toContain(240);
    expect(dishes[0].seeds.find(({ x }) => x === 250).seed).toBe(11);
    expect(warnings.join()).toMatch(/corrections.csv:6: this correction was not applied/);
    expect(readFileSync(path, "utf8")).toBe(before);
    appendFileSync(path, "photos,1,,,germinated,5,4\n");
    await expect(top.run({ interval: "1h" })).rejects.toThrow(
      /corrections.csv:7: "after" must be earlier/,
    );
  });

  test("in soil needs the seeds sown, and counts from them", async () => {
    const top = benchTop();
    for (const frame of [0, 1, 2, 3]) top.photo(`${frame}.jpg`, dishWith(10).slice(0, 2 * frame));
    await expect(top.run({ interval: "1d" })).rejects.toThrow(/how many were sown/);
    const { analysis } = await top.run({ interval: "1d", seeds: 8 });
    expect(analysis.treatments[0]).toMatchObject({ germinationPercent: 75, lost: 0, meanTime: 48 });
    expect(top.table("seeds.csv").at(-1)).toMatchObject({
      x: "",
      status: "ungerminated",
      after: "72",
    });
  });

  test("times and draws each stage", async () => {
    const top = benchTop(["long", "seed", "short"]);
    [1, 2, 2, 0, 0].forEach((classId, frame) =>
      top.photo(
        `${frame}.jpg`,
        SCATTERED.map((at) => seed(at, 0, classId)),
      ),
    );
    const { analysis, laterStages, files } = await top.run({
      interval: "1h",
      germinated: ["short", "long"],
    });
    expect(
      [analysis, laterStages[0].analysis].map(({ treatments }) => treatments[0].meanTime),
    ).toEqual([1, 3]);
    expect(top.table("stages.csv")[1]).toMatchObject({ stage: "long", after: "2", by: "3" });
    expect(files.join()).toMatch(/stage-2.*svg/);
  });

  test("parts a photo into the regions given, and keeps their names as text", async () => {
    const top = benchTop();
    series(top, ["0", "1", "2", "3", "4", "5"]);
    const regions = top.write(
      "regions.csv",
      "dish,x,y,width,height\n<b>top,0,0,500,200\n__proto__,0,200,500,300",
    );
    const { dishes, files } = await top.run({ interval: "1h", regions, strips: "all" });
    expect(dishes.map((dish) => [dish.name, dish.seeds.length, intervals(dish)])).toEqual([
      ["<b>top", 4, "0-1 1-2 2-3 3-4"],
      ["__proto__", 6, "4-5"],
    ]);
    expect(top.text("report.html")).toMatch(
      /Where the dishes lie[^]*Seeds to check[^]*model is unchecked/,
    );
    expect(top.text("report.html")).not.toContain("<b>top");
    expect(readFileSync(files.at(-1), "utf8").match(/class="strip"/g)).toHaveLength(6);
    await top.run({ interval: "1h", regions });
    expect(existsSync(files.at(-1))).toBe(false);
  });

  test("finds two dishes in a photo, and takes its own regions back", async () => {
    const top = benchTop();
    const beside = (boxes) => boxes.map((box) => ({ ...box, x1: box.x1 + 900, x2: box.x2 + 900 }));
    for (const frame of [0, 1, 2])
      top.photo(`${frame}.jpg`, [...dishWith(frame), ...beside(dishWith(0))], await top.wide());
    const found = await top.run({ interval: "1h" });
    expect(found.dishes.map((dish) => [dish.name, intervals(dish)])).toEqual([
      ["photos-1", "0-1 1-2"],
      ["photos-2", ""],
    ]);
    const given = await top.run({
      interval: "1h",
      regions: top.write("mine.csv", top.text("regions.csv")),
    });
    expect(given.dishes).toEqual(found.dishes);
  });
});

describe("one look", () => {
  /** Ten grains, placed differently in every field of view. */
  const field = (view, germinated) =>
    Array.from({ length: 10 }, (_, at) =>
      seed(
        [((at + view) ** 3 * 37) % 470, ((at + 3 * view) ** 2 * 53) % 470],
        0,
        at < germinated ? 1 : 0,
      ),
    );

  test("adds up the photos of a dish once it sees that they show different seeds", async () => {
    const top = benchTop();
    for (const view of [1, 2, 3]) {
      top.photo(`sugar/${view}.jpg`, field(view, 8));
      top.photo(`water/${view}.jpg`, field(view + 3, 2));
    }
    top.photo("water/4.jpg", [], "no photo");
    const { kind, analysis, warnings } = await top.run();
    expect(kind).toBe("one-look");
    expect(analysis.treatments.map(({ seeds, germinated }) => [seeds, germinated])).toEqual([
      [30, 24],
      [30, 6],
    ]);
    expect(warnings.join()).toMatch(/not counted as empty: 4.jpg/);
  });

  test.each([
    "dish,medium\nP1,a\nP2,a\nP3,b",
    "photo,dish,medium\nP1.jpg,x,a\nP2.jpg,y,a\nP3.jpg,z,b",
  ])("takes a photo per dish from the sheet %j", async (sheet) => {
    const top = benchTop();
    series(top, ["P1", "P2", "P3"]);
    const { analysis } = await top.run({ design: top.write("design.csv", sheet) });
    expect(
      analysis.treatments.map(({ dishes, germinationPercent }) => [dishes, germinationPercent]),
    ).toEqual([
      [2, 5],
      [1, 20],
    ]);
  });
});

test("a survey gives plants per square metre and percent control", async () => {
  const top = benchTop(["Maize", "pigweed"]);
  for (const [plot, weeds] of [
    ["101", 8],
    ["102", 8],
    ["201", 3],
    ["202", 1],
  ]) {
    for (const view of [1, 2]) top.photo(`${plot}/${view}.jpg`, dishWith(weeds));
  }
  const sheet =
    "Plot,Herbicide,Area (cm²)\n101,untreated,2500\n102,untreated,2500\n201,B,2500\n202,B,2500";
  const { kind, analysis } = await top.run({ design: top.write("design.csv", sheet) });
  expect(kind).toBe("survey");
  expect(analysis.groups.at(-1)).toEqual({ name: "Maize", kind: "crop" });
  expect(analysis.treatments.map(({ plants }) => plants[0].density)).toEqual([32, 8]);
  expect(analysis.treatments[1].plants[0].percentControl).toBeCloseTo(75);
});

test("the report gives a checked model's error", async () => {
  const top = benchTop();
  const photos = [{ truth: dishWith(5), detections: dishWith(2).slice(0, 8) }];
  top.model.card.check = { photos: 1, evaluation: evaluateDetections(photos, top.model.card) };
  top.photo("dish.jpg", dishWith(3));
  await top.run({ germinated: ["germinated"] });
  expect(top.text("report.html")).toMatch(
    /counted 8 objects where the labels have 10.*at 25.0%, and the labels at 50.0%/,
  );
  expect(top.text("report.html")).not.toContain("unchecked");
});

const MILLET = resolve(import.meta.dirname, "../../../shared/data/millet");

test.skipIf(!existsSync(MILLET))(
  "real millet is timed as labelled (needs ../shared/data)",
  async () => {
    const { classes, train } = await readDataset(MILLET);
    const labels = new Map(
      train.map(({ path, boxes }) => [path, boxes.map((box) => ({ ...box, score: 0.8 }))]),
    );
    const options = {
      photos: MILLET,
      model: "labels",
      out: benchTop().folder,
      interval: "30m",
      germinated: ["pg_el"],
    };
    const { dishes } = await runTrial(
      options,
      {},
      standInModel(classes, (path) => labels.get(path)),
    );
    expect(dishes.map(({ seeds }) => seeds.length)).toEqual([10]);
    expect(intervals(dishes[0])).toBe("4.5-5 4.5-5 5-20 5-20 5-20 5-20 5-20");
  },
);
