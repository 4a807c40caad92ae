import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { parse } from "csv-parse/sync";
import { XMLValidator } from "fast-xml-parser";
import { parseHTML } from "linkedom";
import { describe, expect, test } from "vitest";
import { analyzeGermination } from "../../src/stats/analysis.js";
import { analyzeSurvey } from "../../src/stats/survey/analysis.js";
import { writeGerminationOutputs } from "../../src/workflows/germination-outputs.js";
import { stats } from "../../src/workflows/stats.js";
import { writeSurveyOutputs } from "../../src/workflows/survey-outputs.js";
import { folderWith } from "../datasets/files.js";

const ROOT = join(import.meta.dirname, "../..");
const rowsOf = (path) => parse(readFileSync(path), { columns: true });
const pageOf = (path) => parseHTML(readFileSync(path, "utf8")).document;
const textsOf = (page, selector) => [...page.querySelectorAll(selector)].map((e) => e.textContent);

const TRIAL = `lot,block,seeds,D1,D2,D3,D5,lost
=A1,1,20,2,9,5,2,0
=A1,2,20,3,8,4,1,1
<i>b</i>,1,20,0,2,4,2,0
<i>b</i>,2,20,1,1,3,1,0
dead,1,20,0,0,0,0,0
dead,2,20,0,0,0,0,0`;

async function run(content, options = {}) {
  const folder = await folderWith({ "mine.csv": content });
  const out = join(folder, "out");
  return { out, ...(await stats({ counts: join(folder, "mine.csv"), out, ...options })) };
}

describe("the stats workflow", () => {
  test("its tables hold the values, and blanks with reasons", async () => {
    const { out } = await run(TRIAL, { control: "LOT==A1" });
    const [first, second, dead] = rowsOf(join(out, "treatments.csv"));
    expect(first).toMatchObject({
      lot: "'=A1",
      germinationPercent: "85",
      lost: "1",
      isControl: "TRUE",
    });
    expect(Number(first.meanTime)).toBeCloseTo((5 + 17 * 2 + 9 * 3 + 3 * 5) / 34, 8);
    expect(Number(second.relativeGermination)).toBeCloseTo((100 * 35) / 85, 6);
    expect(dead).toMatchObject({ germinationPercent: "0", meanTime: "", t50: "" });
    expect(dead.reasons).toMatch(/meanTime.*No seed germinated/);
    expect(rowsOf(join(out, "dishes.csv"))[0]).toMatchObject({ block: "1", germinated: "18" });
  });

  test("its report leads with the finding, and names stay text", async () => {
    const { report, files } = await run(TRIAL);
    const page = pageOf(report);
    expect(textsOf(page, ".finding p")[0]).toMatch(
      /^Final germination ranged from 0% \(dead\) to 85%/,
    );
    expect(textsOf(page, "td")).toContain("<i>b</i>");
    expect(page.querySelectorAll("i, script")).toHaveLength(0);
    expect(page.querySelector("main").innerHTML).not.toMatch(/NaN|undefined|\bnull\b/);
    const figures = files.filter((file) => file.endsWith(".svg"));
    expect(figures.map((file) => basename(file))).toEqual(["curves.svg", "treatments.svg"]);
    for (const file of figures)
      expect(XMLValidator.validate(readFileSync(file, "utf8"))).toBe(true);
  });

  test.each([
    ["lost seeds and blocks", TRIAL.replaceAll(/D(\d)/g, "$1 h")],
    ["one look", "treatment,seeds,germinated\nA,20,9\nA,20,11\nB,20,3\nB,20,5"],
    ["a treatment called time", "time,seeds,D1,D2\n6,20,9,1\n6,20,8,2\n12,20,3,1\n12,20,5,0"],
  ])("its counts.csv and workbook give the same analysis: %s", async (_, content) => {
    const first = await run(content);
    const essence = ({ treatments, timeUnit }) => [
      timeUnit,
      treatments.map((each) => ({ ...each, label: "", levels: Object.values(each.levels) })),
    ];
    for (const input of [
      { counts: join(first.out, "counts.csv") },
      { counts: join(first.out, "results.xlsx"), sheet: "counts" },
    ]) {
      expect(essence(await stats(input))).toEqual(essence(first));
    }
  });

  test("one look gives percentages and no curves", async () => {
    const { report } = await run("variety,seeds,germinated\nA,20,9\nA,20,11\nB,20,3\nB,20,5");
    const page = pageOf(report);
    expect(textsOf(page, "h2")).not.toContain("Germination over time");
    expect(textsOf(page, "td")[1]).toMatch(/^50\.0 \(\d+\.\d–\d+\.\d\)$/);
  });

  test("an input named like a result is kept", async () => {
    const out = await folderWith({ "counts.csv": TRIAL });
    await stats({ counts: join(out, "counts.csv"), out });
    expect(readFileSync(join(out, "counts.csv"), "utf8")).toBe(TRIAL);
    expect(rowsOf(join(out, "counts.plumule.csv"))).toHaveLength(24);
  });

  test("the manual's tables are one trial", async () => {
    const manual = readFileSync(join(ROOT, "docs/counts.md"), "utf8");
    const tables = [...manual.matchAll(/```csv\n([^`]+)```/g)].map(([, table]) => table);
    expect(tables).toHaveLength(3);
    for (const table of tables) {
      const { treatments } = await run(table, { out: undefined });
      expect(treatments.map((each) => [each.levels.nacl, each.germinationPercent])).toEqual([
        [0, 90],
        [100, 50],
      ]);
    }
  });

  test("the command prints one JSON object, or one message", async () => {
    const folder = await folderWith({ "a.csv": TRIAL, "b.csv": "dish,seeds,D1,D2\nA,20,1,2" });
    const plumule = (name) =>
      promisify(execFile)(
        process.execPath,
        ["--import", "tsx", "src/cli/main.ts", "stats", join(folder, name), "--json"],
        { cwd: ROOT },
      );
    const { stdout, stderr } = await plumule("a.csv");
    expect(JSON.parse(stdout).treatments[0]).toMatchObject({ levels: { lot: "=A1" }, seeds: 40 });
    expect(stderr).toMatch(/The counts are new.*Treatments are by lot/);
    await expect(plumule("b.csv")).rejects.toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/^Error: .*--cumulative[^\n]*\n$/),
    });
  });
});

test("a trial's own tables, sections and truth join the outputs", async () => {
  const out = await folderWith({});
  const intervals = [
    { status: "germinated", after: 1, by: 3, count: 1 },
    { status: "lost", after: 1, count: 1 },
    { status: "ungerminated", after: 3, count: 1 },
  ];
  const dishes = [{ name: "A", levels: {}, seeds: 3, looks: [1, 2, 3], intervals }];
  const { report } = await writeGerminationOutputs({
    ...{ out, command: "trial", inputs: [], dishes, analysis: analyzeGermination(dishes) },
    simulated: true,
    tables: [{ name: "seeds", columns: ["seed"], rows: [[1]] }],
    sections: [{ title: "Dishes", body: "Photos" }],
    methods: ["Seeds were photographed."],
    trueCurves: [{ levels: {}, points: [0, 3].map((time) => ({ time, percent: 10 * time })) }],
  });
  const page = pageOf(report);
  expect(textsOf(page, "h2").slice(-2)).toEqual(["Dishes", "Methods"]);
  expect(textsOf(page, "section p").at(-1)).toMatch(/^Seeds were photographed\. /);
  expect(page.querySelectorAll('.wide g[stroke-dasharray="2 3"] path')).toHaveLength(1);
  expect(page.querySelectorAll(".banner")).toHaveLength(1);
  expect(rowsOf(join(out, "seeds.csv"))).toEqual([{ seed: "1" }]);
  expect(rowsOf(join(out, "counts.csv")).map((row) => row.new + row.lost)).toEqual([
    "00",
    "01",
    "10",
  ]);
});

test("a survey's outputs give densities and control", async () => {
  const out = await folderWith({});
  const plots = [
    ["untreated", 18],
    ["untreated", 22],
    ["sprayed", 4],
    ["sprayed", 6],
  ].map(([treatment, grass], at) => ({
    name: `P${at}`,
    levels: { treatment },
    photos: [{ area: 0.5, counts: { grass, soy: 10 } }],
  }));
  const analysis = analyzeSurvey(plots, { crop: ["soy"] });
  const { report } = await writeSurveyOutputs({ out, command: "trial", inputs: [], analysis });
  expect(rowsOf(join(out, "treatments.csv"))).toContainEqual(
    expect.objectContaining({
      treatment: "sprayed",
      species: "grass",
      density: "10",
      percentControl: "75",
    }),
  );
  expect(textsOf(pageOf(report), "h2")).toContain("Crop");
});

const SHARED = join(ROOT, "../shared/data/counts");

describe.skipIf(!existsSync(SHARED))("published counts (skipped without ../shared/data)", () => {
  test.each(["gcdata", "prosopis", "verbascum", "chickweed", "alfalfa", "eryngium", "hordeum"])(
    "%s: treatments.csv agrees with R",
    async (name) => {
      const out = await folderWith({});
      const { report } = await stats({ counts: join(SHARED, `${name}.counts.csv`), out });
      const { treatments } = JSON.parse(
        readFileSync(join(SHARED, `${name}.expected.json`), "utf8"),
      );
      const rounded = (values) => values.map((value) => Number(value).toFixed(2)).sort();
      const written = rowsOf(join(out, "treatments.csv"));
      expect(rounded(written.map((row) => row.germinationPercent))).toEqual(
        rounded(treatments.map((each) => each.finalPercent)),
      );
      expect(readFileSync(report, "utf8")).not.toMatch(/NaN|undefined/);
    },
  );
});
