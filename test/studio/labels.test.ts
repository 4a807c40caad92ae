import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readDataset } from "../../src/datasets/read.js";
import { Adviser, doubtOf } from "../../src/workflows/project/adviser.js";
import { convertLabels } from "../../src/workflows/project/convert-labels.js";
import { Project } from "../../src/workflows/project/project.js";
import { EditConflict } from "../../src/workflows/project/revisions.js";
import { contentsOf } from "../contents.js";
import { coco, folderWith, noise, outline, PHOTO, voc } from "../datasets/files.js";

const BOX = { x1: 10, y1: 5, x2: 30, y2: 25, classId: 0 };

async function save(project, name, boxes, done = true) {
  const photo = project.photo(name);
  const { revision } = await project.labels.read(photo);
  await project.labels.save(photo, { value: { boxes, done }, revision });
}

function saveClasses({ labels }, value) {
  return labels.saveClasses({ value, revision: labels.classes.revision });
}

/** The folder as every command reads it. */
async function asRead(root) {
  const dataset = await readDataset(root);
  expect(dataset.problems).toEqual([]);
  return outline(dataset, root);
}

describe("labels", () => {
  test("count for the commands only while their photo is done", async () => {
    const root = await folderWith({ "a.jpg": PHOTO, "b.jpg": PHOTO, "classes.txt": "seed\n" });
    const before = contentsOf(root);
    const project = await Project.open(root);
    await project.labels.read(project.photo("a.jpg"));
    expect(contentsOf(root)).toEqual(before);

    await save(project, "a.jpg", [BOX], false);
    expect(await asRead(root)).toEqual(["train a.jpg ?", "train b.jpg ?"]);
    await save(project, "a.jpg", [BOX]);
    await save(project, "b.jpg", []);
    expect(await asRead(root)).toEqual(["train a.jpg [seed 10 5 30 25]", "train b.jpg []"]);
    expect(readFileSync(join(root, "a.txt"), "utf8")).toBe("0 0.2 0.3 0.2 0.4\n");

    await save(project, "a.jpg", [BOX], false);
    expect((await asRead(root))[0]).toBe("train a.jpg ?");
    const { labels } = await Project.open(root);
    expect((await labels.read(join(root, "a.jpg"))).value).toEqual({ boxes: [BOX], done: false });
    expect([...labels.progress.values()].map(({ done }) => done).sort()).toEqual([false, true]);
  });

  test("come back as they were drawn", async () => {
    const root = await folderWith({ "a.png": PHOTO, "classes.txt": "a\nb\nc\n" });
    const project = await Project.open(root);
    const share = fc.double({ min: 0, max: 0.99, noNaN: true });
    const boxes = fc.uniqueArray(fc.tuple(fc.nat(2), share, share), { selector: ([id]) => id });
    const property = fc.property(boxes, fc.boolean(), async (drawn, done) => {
      const given = drawn.map(([classId, x, y]) => ({
        x1: 100 * x,
        y1: 50 * y,
        x2: 100,
        y2: 50,
        classId,
      }));
      await save(project, "a.png", given, done);
      const close = (box) =>
        Object.fromEntries(
          Object.entries(box).map(([key, value]) => [key, expect.closeTo(value, 4)]),
        );
      const { value } = await project.labels.read(project.photo("a.png"));
      expect(value).toEqual({ boxes: given.map(close), done });
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
    expect(existsSync(join(root, "plumule-studio/original-labels"))).toBe(false);
  });

  test.each([
    [["images/train/a.jpg"], ["labels/train/a.txt"]],
    [
      ["a.jpg", "a.png"],
      ["a.txt", "a.png.txt"],
    ],
    [["classes.jpg"], ["classes.jpg.txt"]],
    [["day 1/Schälchen <b>#1%.jpg"], ["day 1/Schälchen <b>#1%.txt"]],
  ])("of %j go to %j", async (photos, files) => {
    const root = await folderWith(Object.fromEntries(photos.map((name) => [name, PHOTO])));
    const project = await Project.open(root);
    await saveClasses(project, ["seed"]);
    for (const [at, name] of photos.entries()) await save(project, name, [{ ...BOX, x1: at }]);
    expect(files.filter((name) => existsSync(join(root, name)))).toEqual(files);
    expect(await asRead(root)).toEqual(
      photos.map((name, at) => `train ${name} [seed ${at} 5 30 25]`),
    );
  });

  test("are not overwritten by a save that has not seen them", async () => {
    const root = await folderWith({ "a.jpg": PHOTO, "classes.txt": "seed\n" });
    const project = await Project.open(root);
    const photo = project.photo("a.jpg");
    const stale = await project.labels.read(photo);
    writeFileSync(join(root, "a.txt"), "0 0.5 0.5 0.2 0.2\n");
    await expect(project.labels.save(photo, stale)).rejects.toThrow(EditConflict);
    expect(await asRead(root)).toEqual(["train a.jpg [seed 40 20 60 30]"]);
  });

  test("with outlines are kept aside before their first edit", async () => {
    const outlined = "0 0.1 0.1 0.3 0.1 0.2 0.5\n";
    const root = await folderWith({ "a.jpg": PHOTO, "a.txt": outlined });
    const project = await Project.open(root);
    await save(project, "a.jpg", [BOX]);
    await save(project, "a.jpg", []);
    expect(readFileSync(join(root, "plumule-studio/original-labels/a.txt"), "utf8")).toBe(outlined);
  });

  test.each([
    ["are paired by name alone", { "pics/a.jpg": PHOTO, "boxes/a.txt": "0 0.5 0.5 0.2 0.2" }],
    [
      "number their classes in two ways",
      { "pics/a.jpg": PHOTO, "pics/classes.txt": "a\nb", "more/classes.txt": "b\na" },
    ],
  ])("that %s are not edited", async (_, files) => {
    const project = await Project.open(await folderWith(files));
    await expect(save(project, "pics/a.jpg", [BOX])).rejects.toThrow(/plumule convert/);
  });

  test.each([
    [
      "COCO",
      {
        "instances_train.json": coco({ "a.jpg": [{ bbox: [10, 5, 20, 20] }] }),
        "instances_val.json": coco({ "b.jpg": [{ bbox: [1, 2, 3, 4] }] }),
      },
    ],
    [
      "Pascal VOC",
      { "a.xml": voc([["seed", 10, 5, 30, 25]]), "b.xml": voc([["weed", 1, 2, 4, 6]]) },
    ],
  ])("in %s are shown, and edited once converted", async (format, labels) => {
    const root = await folderWith({ "a.jpg": PHOTO, "b.jpg": PHOTO, "c.jpg": PHOTO, ...labels });
    const [before, originals] = [await asRead(root), contentsOf(root, /jpg$/)];
    const project = await Project.open(root);
    expect((await project.labels.read(project.photo("a.jpg"))).value.boxes).toMatchObject([BOX]);
    await expect(save(project, "c.jpg", [BOX])).rejects.toThrow(format);

    await convertLabels(project);
    expect(await asRead(root)).toEqual(before);
    expect(contentsOf(join(root, "plumule-studio/original-labels"))).toEqual(originals);
    await save(await Project.open(root), "c.jpg", [BOX]);
    expect(await asRead(root)).toContain("train c.jpg [seed 10 5 30 25]");
  });
});

test("classes change in a data.yaml, and no box is renumbered or orphaned", async () => {
  const root = await folderWith({
    "data.yaml": "# Mine\ntrain: images\nnc: 1\nnames: [seed]\n",
    "images/a.jpg": PHOTO,
  });
  const project = await Project.open(root);
  await saveClasses(project, ["no", "a: #1"]);
  await save(project, "images/a.jpg", [{ ...BOX, classId: 1 }]);
  await expect(saveClasses(project, ["no"])).rejects.toThrow(/Some boxes are "a: #1"/);
  await expect(saveClasses(project, ["no", "NO"])).rejects.toThrow(/already/);
  expect(await asRead(root)).toEqual(["train images/a.jpg [a: #1 10 5 30 25]"]);
  // Readers of YAML 1.1 would take a bare no for false.
  expect(readFileSync(join(root, "data.yaml"), "utf8")).toMatch(
    /^# Mine\ntrain: images\nnc: 2\n.*"no"/s,
  );
});

describe("advice", () => {
  async function twoDishes() {
    const frames = ["A", "B"].flatMap((dish) =>
      [1, 2, 3, 4, 5, 6, 7].map((at) => `${dish}/t${at}.jpg`),
    );
    const photo = await noise().jpeg().toBuffer();
    const root = await folderWith({
      ...Object.fromEntries(frames.map((name) => [name, photo])),
      "A/t4.jpg": await noise().linear(0.05).jpeg().toBuffer(),
      "B/t4.jpg": "no photo",
      "classes.txt": "seed\n",
    });
    return { project: await Project.open(root), adviser: new Adviser(undefined) };
  }

  test("spreads the first photos over dishes and times, and passes over bad ones", async () => {
    const { project, adviser } = await twoDishes();
    const suggested = async () => (await adviser.suggest(project)).map(({ photo }) => photo);
    const first = await suggested();
    expect(first.slice(0, 2)).toEqual(["A/t7.jpg", "B/t1.jpg"]);
    expect(first.filter((name) => name.includes("t4"))).toEqual([]);
    await save(project, "A/t1.jpg", [BOX]);
    expect((await suggested())[0]).toBe("B/t7.jpg");
  });

  test("carries boxes from the nearest frame of the same dish, and saves none", async () => {
    const { project, adviser } = await twoDishes();
    await save(project, "A/t1.jpg", [{ ...BOX, x1: 0 }]);
    await save(project, "A/t7.jpg", [BOX], false);
    expect(await adviser.carry(project, "A/t6.jpg")).toEqual({
      from: { photo: "A/t7.jpg", framesLater: 1 },
      boxes: [BOX],
    });
    expect((await adviser.carry(project, "A/t2.jpg")).from).toEqual({
      photo: "A/t1.jpg",
      framesLater: -1,
    });
    expect(await adviser.carry(project, "B/t1.jpg")).toEqual({ boxes: [] });
    expect(project.labels.progress.size).toBe(2);
  });

  test("doubts a score near its threshold, and an object with two classes", () => {
    const doubt = (...scores) =>
      doubtOf(
        scores.map((score, classId) => ({ ...BOX, score, classId })),
        { thresholds: [0.4, 0.4] },
      );
    expect(doubt(1)).toBe(0);
    expect(doubt(0.4)).toBe(1);
    expect(doubt(0.9, 0.81)).toBeCloseTo(0.9);
  });
});
