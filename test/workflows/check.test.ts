import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { parseHTML } from "linkedom";
import sharp from "sharp";
import { expect, test } from "vitest";
import { planTrial } from "../../src/simulate/plan.js";
import { renderFrame } from "../../src/simulate/render.js";
import { check } from "../../src/workflows/check.js";
import { plumule } from "../cli/plumule.js";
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
  const { code, stdout } = await plumule(["check", data, "--json"]);
  expect(code).toBe(1);
  expect(JSON.parse(stdout).problems).toMatchObject([{ file: join(data, "a.txt"), fatal: true }]);
});

test("a resaved copy across the split is found, but not the next frame or another dish", async () => {
  const plan = planTrial({ doses: [0], dishesPerDose: 2, size: 400 });
  const frame = (dish, at) => renderFrame(plan, plan.series[dish], at);
  const [first, second] = [await frame(0, 8), await frame(0, 2)];
  const data = await folderWith({
    "train/a[1].jpg": first,
    "train/b.jpg": second,
    "val/smaller.jpg": await sharp(first).resize(333).jpeg({ quality: 70 }).toBuffer(),
    "val/lossless.png": await sharp(second).png().toBuffer(),
    "val/next.jpg": await frame(0, 9),
    "val/other.jpg": await frame(1, 8),
  });
  const { problems } = await check({ data });
  expect(problems.map(({ file, message }) => [relative(data, file), message]).sort()).toEqual([
    ["train/a[1].jpg", expect.stringContaining("smaller.jpg")],
    ["train/b.jpg", expect.stringContaining("lossless.png")],
  ]);
});

test("damage is found in a photo that is decoded at an eighth of its size", async () => {
  const whole = await noise(400, 400).jpeg().toBuffer();
  const data = await folderWith({
    "whole.jpg": whole,
    "holed.jpg": Buffer.concat([whole.subarray(0, -9000), whole.subarray(-2)]),
    "misnamed.jpg": await noise(400, 400).png().toBuffer(),
  });
  expect(await check({ data })).toMatchObject({
    photos: 2,
    problems: [{ file: join(data, "holed.jpg") }],
  });
});

test("the contact sheet draws the boxes, and names stay text", async () => {
  const data = await folderWith({
    "classes.txt": "<script>x</script>",
    "<i>a.jpg": PHOTO,
    "<i>a.txt": "0 0.2 0.4 0.2 0.4\n0 0.5 0.5 0 0",
    "b.jpg": PHOTO,
  });
  const { sheet } = await check({ data, out: join(data, "sheet") });
  const { document } = parseHTML(readFileSync(sheet, "utf8"));
  const all = (selector) => [...document.querySelectorAll(selector)];
  expect(all("figcaption").map(({ textContent }) => textContent)).toEqual([
    "<i>a.jpg: training, 1 box",
    "b.jpg: training, unlabelled",
  ]);
  const place = (rect) => ["x", "y", "width", "height"].map((name) => rect.getAttribute(name));
  expect(all("rect").map(place)).toEqual([["100", "100", "200", "200"]]);
  expect(all("script")).toEqual([]);
  expect(document.querySelector("table").textContent).toContain("degenerate");
});
