import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import writeXlsxFile from "write-excel-file/node";
import { writeCsv } from "../../src/files/csv.js";
import { readTable } from "../../src/files/table.js";
import { formatWorkbook } from "../../src/files/workbook.js";
import { folderWith } from "../datasets/files.js";

const shape = { isHeader: (keys) => keys.includes("dish"), expected: 'a column "dish"' };
const read = async (content, more = {}) =>
  readTable(join(await folderWith({ "t.csv": content }), "t.csv"), { ...shape, ...more });
const workbook = (sheets) => writeXlsxFile(sheets).toBuffer();

const CLEAN = "dish,dose\nA é,0.5\nB,1250\n";

describe("a table as spreadsheets save it", () => {
  test.each(
    Object.entries({
      clean: CLEAN,
      "semicolons and decimal commas": "dish;dose\r\nA é;0,5\r\nB;1.250\r\n",
      "quoted decimal commas": 'dish,dose\n"A é","0,5"\n"B","1250"',
      "a byte-order mark": `\ufeff${CLEAN}`,
      "Excel's Unicode text": Buffer.from(`\ufeff${CLEAN.replaceAll(",", "\t")}`, "utf16le"),
      "old Mac line ends": CLEAN.replaceAll("\n", "\r"),
      "a title, details and empty rows": `My "best" trial; 2024\nDish,\n\n${CLEAN.replace("B", ",\n \nB")},\n`,
      "a separator line": "sep=;\ndish;dose\nA é;0,5\nB;1250",
      "header case, spaces and units": " DISH , Dose (mM)\nA\u00a0e\u0301 , 0.5\nB, 1250\n",
      "a row of units": "dish,dose\n,mM\nA é,0.5\nB,1250\n",
      "an empty margin": ",dish,dose,\n,A é,0.5,\n,B,1250,\n",
      "a repeated header and a total": "dish,dose\nA é,0.5\ndish,dose\nB,1250\nTotal,1250.5\n",
    }),
  )("%s", async (_, content) => {
    const table = await read(content);
    const [dish, dose] = [table.require("dish"), table.require("dose")];
    expect(table.rows.map((row) => [table.text(row, dish), table.number(row, dose)])).toEqual([
      ["A é", 0.5],
      ["B", 1250],
    ]);
  });

  test("a workbook's dates, durations and later sheet", async () => {
    const data = [
      [],
      [null, "dish", "taken", "elapsed"],
      [
        null,
        "A",
        { value: new Date(Date.UTC(2024, 1, 1, 9, 10)), format: "dd/mm/yyyy hh:mm" },
        { value: 1.5, format: "[h]:mm" },
      ],
    ];
    const table = await read(
      await workbook([
        { sheet: "Notes", data: [["Read me"]] },
        { sheet: "Data", data },
      ]),
    );
    const [row] = table.rows;
    expect(row.line).toBe(3);
    expect(table.dateTime(row, 1).clockMs).toBe(Date.UTC(2024, 1, 1, 9, 10));
    expect(table.hours(row, 2)).toBe(36);
  });

  test("two sheets that could be the table need a name", async () => {
    const file = await workbook(
      ["May", "June"].map((sheet) => ({ sheet, data: [["dish"], [sheet]] })),
    );
    await expect(read(file)).rejects.toThrow(/"May", "June"/);
    expect((await read(file, { sheet: "june" })).rows[0].cells).toEqual(["June"]);
  });

  test("one date of a column settles the order of the others", async () => {
    const table = await read("dish,date\nA,01/02/2024\nB,13/02/2024");
    expect(table.dateTime(table.rows[0], 1).clockMs).toBe(Date.UTC(2024, 1, 1));
  });
});

describe("what cannot be read with certainty is named", () => {
  test.each([
    ["dish;x\nA;1.234", "number", /t.csv:2: column "x": "1.234" is ambiguous/],
    ['dish,x\nA,"1,234"', "number", /"1,234" is ambiguous/],
    [
      'Title\n\ndish,x\n"two\nlines",1\n\nB,five',
      "number",
      /t.csv:7: column "x": "five" is not a number/,
    ],
    ["dish,x\nA,2.5", "count", /2.5 is not a count/],
    ["dish,x\nA,36", "hours", /"36" has no unit/],
    ["dish,x\nA,01/02/2024", "dateTime", /t.csv:2: .*"01\/02\/2024" is ambiguous/],
  ])("%j", async (content, reader, message) => {
    const table = await read(content);
    expect(() => table.rows.map((row) => table[reader](row, 1))).toThrow(message);
  });

  test.each([
    ["", /it is empty/],
    ["a,b\n1,2", /no header row \(it begins "a, b"\). Expected a column "dish"/],
    [`dish,x\nA,${"1".repeat(6000)}`, /t.csv:2: a cell is over the limit/],
    ["dish,x\nA,0,5", /t.csv:2: this row has more cells/],
    ['dish,x\nA,"1\nB,2', /quotation marks/],
    [Buffer.from("dish,x\nAé,1", "latin1"), /t.csv:2: .*UTF-8/],
    [Buffer.from("d0cf11e0a1b11ae1", "hex"), /old .xls/],
    [Buffer.from("504b0304ffff", "hex"), /cannot be read as a workbook/],
  ])("file %#", (content, message) => expect(read(content)).rejects.toThrow(message));
});

describe("written tables", () => {
  const names = [
    "=1+1",
    "+N",
    "-P",
    "@x",
    "'=quoted",
    "'Ailsa Craig'",
    'a,"b"',
    "<b>盐</b>",
    "-1.5",
  ];

  test("formulas stay text, numbers stay numbers, and blanks are blank", async () => {
    const path = join(await folderWith({}), "out.csv");
    await writeCsv(
      path,
      ["dish", "=x"],
      [
        ["=1+1", -1.5],
        ["-P", null],
        ["A", NaN],
        ["B", true],
      ],
    );
    expect(await readFile(path, "utf8")).toBe("dish,'=x\n'=1+1,-1.5\n'-P,\nA,\nB,TRUE\n");
  });

  test("names come back from CSV and from a workbook", async () => {
    const rows = names.map((name) => [name, -2]);
    const path = join(await folderWith({}), "out.csv");
    await writeCsv(path, ["dish", "x"], rows);
    const sheet = await formatWorkbook([{ name: "t", columns: ["dish", "x"], rows }]);
    expect((await readTable(path, shape)).rows.map(({ cells }) => cells[0])).toEqual(names);
    expect((await read(sheet)).rows.map(({ cells }) => cells)).toEqual(rows);
  });
});

test("a date that lost its format is no time since sowing", async () => {
  const table = await read("dish,time (h)\nA,45365.33\n");
  expect(() => table.hours(table.rows[0], 1)).toThrow(/looks like a spreadsheet's date/);
});
