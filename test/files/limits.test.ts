import { execFileSync } from "node:child_process";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, noise, PHOTO } from "../datasets/files.js";
import { workbookParts, zipped } from "./xlsx-parts.js";

const MB = 2 ** 20;
const HEADER = "dish,seeds,time,new\n";
const built = (path) => JSON.stringify(new URL(`../../dist/${path}.js`, import.meta.url).href);

/** Reads each path as a command would, and prints the complaint and the processor time. */
const READER = `
import { check } from ${built("workflows/check")};
import { readCountTable } from ${built("workflows/count-table/read")};
import { readSettingsFile } from ${built("files/settings-file")};
const labels = async (path) => (await check({ data: path + "/.." })).problems[0]?.message;
for (const path of process.argv.slice(1)) {
  const read = /csv$|xlsx$/.test(path) ? readCountTable : /recipe/.test(path) ? readSettingsFile : labels;
  const before = process.cpuUsage();
  const said = await read(path).catch((error) => (error.name === "InputError" ? error.message : ""));
  const { user, system } = process.cpuUsage(before);
  console.log(JSON.stringify({ said, seconds: (user + system) / 1e6 }));
}`;

async function hugePhoto() {
  const file = await noise().jpeg().toBuffer();
  for (const at of [5, 7]) file.writeUInt16BE(30_000, file.indexOf("ffc0", 0, "hex") + at);
  return file;
}

function swollenWorkbook() {
  const file = zipped(workbookParts(""), 0);
  // The unpacked size in the directory's last entry.
  file.writeUInt32LE(501 * MB, file.lastIndexOf("504b0102", undefined, "hex") + 24);
  return file;
}

const aliases = Array.from(
  { length: 12 },
  (_, n) => `a${n + 1}: &${n + 1} [${Array(9).fill(`*${n}`)}]`,
);

test("input past a limit is refused within a second, in a heap of 128 MB", async () => {
  // A name, the content, the complaint, and the megabytes to which the file is padded.
  const cases = [
    ["b.jpg", await hugePhoto(), /over 600 megapixels/],
    ["a.json", '{"shapes":', /limit of 500 MB/, 501],
    ["a.xml", "<annotation>", /limit of 100 MB/, 101],
    ["a.txt", "0 ", /limit of 100 MB/, 101],
    ["a.txt", "\n".repeat(10 * MB), /over 2 million lines/],
    ["data.yaml", "names:", /limit of 1 MB/, 2],
    ["recipe.yaml", "steps:", /over 1 MB/, 2],
    ["t.csv", HEADER, /limit of 200 MB/, 201],
    ["t.csv", `${HEADER}${"x".repeat(5001)},1,1,1`, /5000 characters/],
    ["t.csv", HEADER + `${",".repeat(1000)}\n`.repeat(31_000), /30 million cells/],
    ["t.xlsx", zipped(workbookParts("")), /limit of 50 MB/, 51],
    ["t.xlsx", swollenWorkbook(), /unpacks to over the limit of 500 MB/],
    ["t.xlsx", zipped(workbookParts("<a>".repeat(MB))), /nested over 100/],
    ["a.json", `{"shapes":${"[".repeat(10 * MB)}`, /nested over 100/],
    ["a.xml", `<annotation>${"<a>".repeat(MB)}`, /nested over 100/],
    ["data.yaml", "a: ".repeat(300_000), /nested over 100/],
    ["data.yaml", ["a0: &0 [x]", ...aliases].join("\n"), /alias/],
    ["recipe.yaml", "[".repeat(900_000), /nested over 100/],
    ["recipe.yaml", "- ".repeat(400_000), /nested over 100/],
  ];
  const paths = [];
  for (const [name, content, , megabytes] of cases) {
    paths.push(join(await folderWith({ "a.jpg": PHOTO, [name]: content }), name));
    if (megabytes) truncateSync(paths.at(-1), megabytes * MB);
  }
  const flags = ["--max-old-space-size=128", "--input-type=module", "--eval", READER];
  const printed = execFileSync(process.execPath, [...flags, ...paths], { encoding: "utf8" });
  const answers = printed.trim().split("\n").map(JSON.parse);
  expect(answers.map(({ said }) => said)).toEqual(
    cases.map(([, , complaint]) => expect.stringMatching(complaint)),
  );
  expect(answers.filter(({ seconds }) => seconds >= 1)).toEqual([]);
});
