import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readDataset } from "../../src/datasets/read.js";
import { writeLabels } from "../../src/datasets/write.js";
import { convert } from "../../src/workflows/convert.js";
import { coco, folderWith, outline, PHOTO } from "../datasets/files.js";

const CLASSES = ["no", "a <b> & 'c'", "__proto__", "007", "発芽"];
const SOURCE = {
  "in/data.yaml": `train: train\nval: valid\ntest: test\nnames: ${JSON.stringify(CLASSES)}`,
  "in/train/dish1/t.jpg": PHOTO,
  "in/train/dish1/t.txt": "1 0.2025 0.4 0.2 0.4\n4 0.7 0.5 0.1 0.1",
  "in/train/dish1/t.png": PHOTO,
  "in/train/dish2/t.jpg": PHOTO,
  "in/train/dish2/t.txt": "",
  "in/train/t.jpg": PHOTO,
  "in/valid/t.jpg": PHOTO,
  "in/valid/t.txt": "2 0.5 0.5 0.2 0.2",
  "in/valid/u.jpg": PHOTO,
  "in/test/v.jpg": PHOTO,
  "in/test/v.txt": "3 0.5 0.5 1 1",
};

/** The outline with each photo's bytes in place of its path. */
async function contents(folder) {
  const dataset = await readDataset(folder);
  const lines = outline(dataset, folder).map((line) =>
    line.replace(
      / (\S+) /,
      (_, path) => ` ${readFileSync(join(folder, path), "base64").slice(-60)} `,
    ),
  );
  return { classes: dataset.classes, problems: dataset.problems, lines: lines.sort() };
}

test("every step of a trip through all formats keeps photos, splits and labels", async () => {
  const root = await folderWith(SOURCE);
  let data = join(root, "in");
  const expected = await contents(data);
  expect(expected.lines).toHaveLength(7);
  for (const [step, to] of ["coco", "voc", "yolo", "voc", "coco", "yolo"].entries()) {
    ({ out: data } = await convert({ data, to, out: join(root, `step${step}`) }));
    expect(await contents(data)).toEqual(expected);
  }
});

test("a conversion replaces the last one, but nothing of the user's", async () => {
  const root = await folderWith({ ...SOURCE, "other/data.yaml": "mine", "album/a.jpg": PHOTO });
  const [data, out] = [join(root, "in"), join(root, "in/train/out")];
  const expected = await contents(data);
  await convert({ data, to: "voc", out });
  await convert({ data, to: "yolo", out });
  expect(existsSync(join(out, "classes.txt"))).toBe(false);
  expect(await contents(out)).toEqual(expected);
  expect(await contents(data)).toEqual(expected);

  writeFileSync(join(out, "labels/test/v.txt"), "edited");
  await expect(convert({ data, to: "yolo", out })).rejects.toThrow(/v.txt.*edited/);
  for (const folder of ["in", ".", "in/valid", "other", "album", "album/a.jpg"]) {
    await expect(convert({ data, to: "yolo", out: join(root, folder) })).rejects.toThrow(
      /Give --out/,
    );
  }
  expect(readFileSync(join(root, "other/data.yaml"), "utf8")).toBe("mine");
});

test("crowd regions survive in VOC and are reported as lost in YOLO", async () => {
  const root = await folderWith({
    "in/a.jpg": PHOTO,
    "in/a.json": coco({ "a.jpg": [{ bbox: [1, 1, 9, 9], iscrowd: 1 }] }),
  });
  const { out } = await convert({ data: join(root, "in"), to: "voc", out: join(root, "voc") });
  expect(outline(await readDataset(out), out)).toEqual([
    "train JPEGImages/a.jpg [seed 1 1 10 10 crowd]",
  ]);
  expect(await convert({ data: out, to: "yolo", out: join(root, "yolo") })).toMatchObject({
    empty: 0,
    problems: [{ message: expect.stringContaining("crowd") }],
  });
});

test.each(["yolo", "coco", "voc"])(
  "%s labels written beside namesakes read back",
  async (format) => {
    const names = ["a/t.jpg", "a/t.png", "b/t.jpg"];
    const root = await folderWith(Object.fromEntries(names.map((name) => [name, PHOTO])));
    const photos = names.map((name, at) => ({
      name,
      width: 100,
      height: 50,
      boxes: [{ x1: at, y1: 0, x2: 10, y2: 10, classId: 0, score: 0.5 }],
    }));
    expect(await writeLabels(format, root, photos, ["seed"])).toEqual({ kept: [] });
    expect(outline(await readDataset(root), root)).toEqual(
      names.map((name, at) => `train ${name} [seed ${at} 0 10 10]`),
    );
  },
);

test("written labels leave the user's own alone", async () => {
  const root = await folderWith({ "labels/a.txt": "mine" });
  const photos = [{ name: "a.jpg", width: 9, height: 9, boxes: [] }];
  const file = join(root, "labels/a.txt");
  expect(await writeLabels("yolo", root, photos, ["seed"])).toEqual({ kept: [file] });
  expect(readFileSync(file, "utf8")).toBe("mine");
});
