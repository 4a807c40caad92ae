import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readDataset } from "../../src/datasets/read.js";
import { InputError } from "../../src/files/errors.js";
import { fuzzRuns, mangledText, mangledValue } from "../mangle.js";
import { cvat, cvatBox, cvatImage, labelMe, RECTANGLE, region, task } from "./exports.js";
import { coco, folderWith, PHOTO, voc } from "./files.js";

const TRIANGLE = [
  [10, 10],
  [30, 12],
  [20, 30],
];
const RLE = [0, 0, 78, 32, 57, 27, 254, 31, 0, 183, 255, 124, 2, 127, 252, 54, 0];

test.each([
  ["YOLO", "a.txt", "0 0.2 0.4 0.2 0.4\n1 0.1 0.2 0.3 0.2 0.2 0.6\n"],
  ["a data.yaml", "data.yaml", "path: .\ntrain: [.]\nval: a.jpg\nnames:\n  0: seed\n"],
  [
    "VOC",
    "a.xml",
    voc([["seed", 10, 10, 30, 30]], { filename: "a.jpg" }).replace(
      "</annotation>",
      "<object><name>b</name><polygon><pt><x>1</x><y>1</y></pt><pt><x>9</x><y>9</y></pt></polygon></object>$&",
    ),
  ],
  [
    "COCO",
    "x.json",
    coco({ "a.jpg": [{ bbox: [9, 9, 9, 9] }, { segmentation: [TRIANGLE.flat()] }] }),
  ],
  [
    "LabelMe",
    "a.json",
    labelMe(["polygon", "circle", "mask"].map((kind) => ["a", kind, TRIANGLE, 1])),
  ],
  [
    "CVAT",
    "x.xml",
    cvat(
      cvatImage("a.jpg", `${cvatBox()}<polygon label="b" points="1,1;9,9"/>`, 'subset="Train"') +
        `<track label="seed">${cvatBox('frame="0" rotation="9"')}</track>`,
    ),
  ],
  [
    "Label Studio",
    "x.json",
    [
      task("a.jpg", {
        result: [region({ ...RECTANGLE, labels: ["a"] }), region({ points: TRIANGLE })],
      }),
    ],
  ],
  ["a brush", "x.json", [task("a.jpg", { result: [region({ rle: RLE })] })]],
])("%s, mangled, gives an input error or sound boxes", async (_, name, content) => {
  const root = await folderWith({ "a.jpg": PHOTO });
  const text = typeof content === "string" ? content : JSON.stringify(content);
  const hasValues = /\.(json|xml)$/.test(name);
  const mangled = fc.oneof(mangledText(text), (hasValues ? mangledValue : mangledText)(text));
  const property = fc.property(mangled, async (variant) => {
    writeFileSync(join(root, name), variant);
    const dataset = await readDataset(root).catch((error) => {
      if (!(error instanceof InputError)) throw error;
    });
    for (const { x1, y1, x2, y2, classId } of dataset?.train[0]?.boxes ?? []) {
      expect(0 <= x1 && x1 < x2 && x2 <= 100 && 0 <= y1 && y1 < y2 && y2 <= 50).toBe(true);
      expect(dataset.classes[classId]).toBeTypeOf("string");
    }
  });
  await fc.assert(property, fuzzRuns(80));
});
