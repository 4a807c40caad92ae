import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseDateTime } from "../../src/files/dates.js";
import { parseDuration } from "../../src/files/durations.js";
import { InputError } from "../../src/files/errors.js";
import { parseJson } from "../../src/files/json.js";
import { parseNumber } from "../../src/files/numbers.js";
import { readTable } from "../../src/files/table.js";
import { parseYaml } from "../../src/files/yaml.js";
import { timeInName } from "../../src/photos/capture-time.js";
import { fuzzRuns, mangledText, mangledValue } from "../mangle.js";
import { scratchFolder } from "../scratch.js";
import { workbookParts, zipped } from "./xlsx-parts.js";

const shape = { isHeader: (keys) => keys.includes("dish"), expected: 'a column "dish"' };
const textOf = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: "max" }).map((own) => own.join(""));

function unlessRefused(error) {
  if (!(error instanceof InputError)) throw error;
}

async function tableOrRefusal(contents, runs) {
  const path = join(scratchFolder(), "table");
  const property = fc.property(contents, async (content) => {
    writeFileSync(path, content);
    const table = await readTable(path, shape).catch(unlessRefused);
    if (table) expect(table.columns.length).toBeGreaterThan(0);
    for (const cell of table?.rows.flatMap(({ cells }) => cells) ?? []) {
      expect(typeof cell === "string" || Number.isFinite(cell)).toBe(true);
    }
  });
  return await fc.assert(property, fuzzRuns(runs));
}

test("any text gives a table or an input error", () =>
  tableOrRefusal(textOf("dish", ",", ";", "\t", "\n", "\r", '"', "1", "x", " ", "\0", "(h)"), 200));

test("a mangled workbook gives a table or an input error", async () => {
  const parts = workbookParts(
    '<row r="1"><c r="A1" t="s"><v>0</v></c><c t="inlineStr"><is><t>x</t></is></c></row><row r="2"><c r="A2" s="1"><v>45376</v></c><c s="2"><f>1</f><v>1.5</v></c></row>',
    { strings: "<si><t>dish</t></si>" },
  );
  const inside = Object.entries(parts).map(([name, xml]) =>
    fc.oneof(mangledText(xml), mangledValue(xml)).map((own) => zipped({ ...parts, [name]: own })),
  );
  const whole = zipped(parts);
  const outside = fc
    .tuple(fc.noBias(fc.nat(whole.length - 1)), fc.nat(255))
    .map(([at, byte]) => whole.with(at, byte));
  await tableOrRefusal(fc.oneof(...inside, outside), 200);
});

test("any spelling of a number, duration or date gives a finite value or none", async () => {
  const spellings = fc.oneof(
    textOf("1", "0", "24", ",", ".", ":", "-", "/", " ", "h", "d", "e", "_"),
    ...["2024-03-25T14:30:00+01:00", "3/25/24 2:30 PM", "2 days 6 h", "1.234,5"].map(mangledText),
  );
  const property = fc.property(spellings, (text) => {
    const { hours, clock } = timeInName(text);
    const values = [
      ...[parseNumber(text, () => ","), parseDuration(text), hours, clock?.clockMs],
      parseDateTime(text, "day-first")?.clockMs,
    ];
    return values.every((value) => value === undefined || Number.isFinite(value));
  });
  await fc.assert(property, fuzzRuns(1000));
});

test("the guards on nesting let ordinary JSON through, whatever its strings hold", async () => {
  const strings = textOf("[[[[[[[[[[", "{{{{{{{{{{", "\\", '"', ": ", "- ");
  const property = fc.property(fc.dictionary(fc.nat().map(String), strings), (value) => {
    const text = JSON.stringify(value);
    expect(parseJson(Buffer.from(text))).toEqual(value);
    expect(parseYaml("a.json", text)).toEqual(value);
  });
  await fc.assert(property, fuzzRuns(100));
});
