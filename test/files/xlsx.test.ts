import { join } from "node:path";
import { expect, test } from "vitest";
import { readGrids } from "../../src/files/grid.js";
import { folderWith } from "../datasets/files.js";
import { workbookParts, zipped } from "./xlsx-parts.js";

async function rowsOf(rows, more) {
  const folder = await folderWith({ "t.xlsx": zipped(workbookParts(rows, more)) });
  const [sheet] = await readGrids(join(folder, "t.xlsx"));
  return sheet.rows();
}

test.each([
  ["<c><v>0.30000000000000004</v></c>", 0.3],
  ['<c t="s"><v>0</v></c>', "R&D 𠮷 lot"],
  ['<c t="inlineStr"><is><t>a_x000D_b</t></is></c>', "a b"],
  ['<c t="str"><f>A9</f><v>007</v></c>', "007"],
  ["<c><f>1+1</f><v>2</v></c>", 2],
  ["<c><f>1+1</f><v></v></c>", "#UNCALCULATED!"],
  ['<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', "#DIV/0!"],
  ['<c t="b"><v>0</v></c>', "FALSE"],
  ['<c s="1"><v>45376.604166666664</v></c>', "2024-03-25 14:30:00"],
  ['<c t="d"><v>2024-03-25T14:30:00</v></c>', "2024-03-25 14:30:00"],
  ['<c s="2"><v>1.5208333333333333</v></c>', "36:30:00"],
  ['<c s="3"><v>2.5</v></c>', 2.5],
  ['<x:c xmlns:x="x"><x:v>7</x:v></x:c>', 7],
])("the cell %s", async (cell, value) => {
  const strings =
    '<si><r><t>R&amp;D &#134071;</t></r><r><t xml:space="preserve"> lot</t></r><rPh><t>よし</t></rPh></si>';
  expect(await rowsOf(`<row>${cell}</row>`, { strings })).toEqual([{ line: 1, cells: [value] }]);
});

test("old Mac workbooks count their days from 1904", async () => {
  const [row] = await rowsOf('<row><c s="1"><v>43914</v></c></row>', {
    properties: 'date1904="1"',
  });
  expect(row.cells).toEqual(["2024-03-25 00:00:00"]);
});

test("cells keep their places, and a stray one far away costs nothing", async () => {
  const rows = await rowsOf(
    '<row r="2"><c r="B2"><v>1</v></c><c s="1"/><c><v>2</v></c></row><row><c><v>3</v></c></row>' +
      '<row r="1048576"><c r="XFD1048576"><v>4</v></c></row>',
  );
  expect(rows.slice(0, 2)).toEqual([
    { line: 2, cells: ["", 1, "", 2] },
    { line: 3, cells: [3] },
  ]);
  expect([rows[2].line, rows[2].cells.indexOf(4)]).toEqual([1048576, 16383]);
});
