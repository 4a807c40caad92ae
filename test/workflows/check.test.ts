import { spawnSync } from "node:child_process";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { check } from "../../src/workflows/check.js";
import { folderWith, noise, PHOTO } from "../datasets/files.js";

test("counts a set, and finds hidden damage and photos on both sides of the split", async () => {
  const twin = await noise().jpeg().toBuffer();
  const holed = Buffer.concat([twin.subarray(0, 900), twin.subarray(-2)]);
  const data = await folderWith({
    "classes.txt": "constructor\n__proto__",
    "train/a.jpg": twin,
    "train/a.txt": "1 0.5 0.5 0.1 0.1",
    "train/holed.jpg": holed,
    "train/p_jpg.rf.01.jpg": PHOTO,
    "train/p_jpg.rf.01.txt": "",
    "val/b.jpg": twin,
    "val/p_jpg.rf.02.jpg": PHOTO,
  });
  const { problems, classes, ...counts } = await check({ data });
  expect(counts).toMatchObject({ photos: 4, labeled: 2, unlabeled: 2, empty: 1, boxes: 1 });
  expect(JSON.stringify(classes)).toBe('{"constructor":0,"__proto__":1}');
  expect(problems.map(({ file, message }) => [relative(data, file), message])).toEqual([
    ["train/holed.jpg", expect.stringContaining("damaged")],
    ["train/a.jpg", expect.stringContaining("b.jpg")],
    ["train/p_jpg.rf.01.jpg", expect.stringContaining("rf.02")],
  ]);
});

test("the command prints its result and fails on a fatal problem", async () => {
  const data = await folderWith({ "a.jpg": PHOTO, "a.txt": "seed" });
  const main = join(import.meta.dirname, "../../src/cli/main.ts");
  const run = spawnSync(process.execPath, ["--import", "tsx", main, "check", data, "--json"], {
    encoding: "utf8",
  });
  expect(run.status).toBe(1);
  expect(JSON.parse(run.stdout).problems).toMatchObject([
    { file: join(data, "a.txt"), fatal: true },
  ]);
});
