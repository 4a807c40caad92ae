import { describe, expect, test } from "vitest";
import { requireSound } from "../../src/datasets/read.js";
import { cvat, cvatBox, cvatImage, labelMe, RECTANGLE, region, task } from "./exports.js";
import { noise, PHOTO, read, voc } from "./files.js";

const SEED = "seed 10 10 30 30";
const SQUARE = [
  [10, 10],
  [30, 30],
];

async function boxesOf(files) {
  const { lines, problems } = await read({ "a.jpg": PHOTO, ...files });
  expect(problems).toEqual([]);
  return /\[(.*)\]/.exec(lines[0])[1];
}

describe("LabelMe", () => {
  // prettier-ignore
  test.each([
    ["a rectangle drawn from any corner", [["seed", "rectangle", [[30, 10], [10, 30]]]], SEED],
    ["a polygon", [["seed", "polygon", [[10, 10], [30, 12], [20, 30]]]], SEED],
    ["a polygon of an old version", [["seed", undefined, [[10, 10], [30, 12], [20, 30]]]], SEED],
    ["a circle", [["seed", "circle", [[20, 20], [26, 28]]]], SEED],
    ["a mask", [["seed", "mask", [[10, 10], [29, 29]]]], SEED],
    ["a turned rectangle", [["seed", "oriented_rectangle", [[20, 10], [30, 20], [20, 30], [10, 20]]]], SEED],
    ["two parts of one object", [["seed", "polygon", [[10, 10], [15, 15]], 0], ["seed", "polygon", [[25, 25], [30, 30]], 0]], SEED],
    ["two rectangles in one group", [["seed", "rectangle", SQUARE, 1], ["seed", "rectangle", [[40, 0], [50, 9]], 1]], `${SEED}, seed 40 0 50 9`],
    ["a region to ignore", [["__ignore__", "polygon", SQUARE]], ""],
  ])("%s", async (_, shapes, expected) => {
    expect(await boxesOf({ "a.json": labelMe(shapes) })).toBe(expected);
  });

  test("labels in a folder of their own, with a stale path and the list's order", async () => {
    const shapes = [["seed", "rectangle", SQUARE]];
    const { dataset, lines, problems } = await read({
      "labels.txt": "__ignore__\n_background_\nweed\nseed\n",
      "photos/a.jpg": PHOTO,
      "photos/b.jpg": PHOTO,
      "json/a.json": labelMe(shapes, { imagePath: "..\\..\\Desktop\\IMG_1.jpg" }),
    });
    expect(lines).toEqual([`train photos/a.jpg [${SEED}]`, "train photos/b.jpg ?"]);
    expect([dataset.classes, problems]).toEqual([["weed", "seed"], []]);
  });

  test("a photo marked only with points is not empty, and a slip of case is no class", async () => {
    const { dataset, lines, problems } = await read({
      "a.jpg": PHOTO,
      "a.json": labelMe([["seed", "point", [[5, 5]]]]),
      "b.jpg": PHOTO,
      "b.json": labelMe(
        ["seed", "Seed", "seed"].map((name, at) => [name, "rectangle", [[at, 0], SQUARE[1]]]),
      ),
    });
    expect([lines[0], dataset.classes]).toEqual(["train a.jpg ?", ["seed"]]);
    expect(problems.join()).toMatch(/"Seed" is taken to mean "seed".*points and lines/);
  });
});

describe("CVAT", () => {
  test.each([
    [cvatBox(), SEED],
    [cvatBox('label="seed" rotation="45.00"'), "seed 5.86 5.86 34.14 34.14"],
    [cvatBox('label="R&amp;D 种"'), "R&D 种 10 10 30 30"],
    ['<ellipse label="seed" cx="20" cy="20" rx="10" ry="5" rotation="90"/>', "seed 15 10 25 30"],
    ['<polygon label="seed" points="10.00,10.00;30.00,12.00;20.00,30.00"/>', SEED],
    ['<mask label="seed" rle="0, 400" left="10" top="10" width="20" height="20"/>', SEED],
    [
      '<polygon label="seed" points="10,10;15,15" group_id="2"/><polygon label="seed" points="25,25;30,30" group_id="2"/>',
      SEED,
    ],
    [
      '<polygon label="seed" points="10,10;30,30" group_id="0"/><polygon label="seed" points="40,0;50,9" group_id="0"/>',
      `${SEED}, seed 40 0 50 9`,
    ],
    ['<tag label="blurred" source="manual"></tag>', ""],
  ])("%s", async (shapes, expected) => {
    expect(await boxesOf({ "annotations.xml": cvat(cvatImage("a.jpg", shapes)) })).toBe(expected);
  });

  test("a project's subsets are splits, and its labels the classes", async () => {
    const images = [
      cvatImage("a.jpg", cvatBox(), 'subset="Train" task_id="1"'),
      cvatImage("a.jpg", "", 'subset="Validation" task_id="2"'),
    ];
    const files = {
      "annotations.xml": cvat(images.join(""), { owner: "project", labels: ["weed", "seed"] }),
      "images/Train/a.jpg": PHOTO,
      "images/Validation/a.jpg": PHOTO,
    };
    for (const data of [".", "annotations.xml"]) {
      expect(await read(files, data)).toMatchObject({
        dataset: { classes: ["weed", "seed"] },
        lines: [`train images/Train/a.jpg [${SEED}]`, "val images/Validation/a.jpg []"],
        problems: [],
      });
    }
  });

  test("a video's tracks label the frames that they are seen in", async () => {
    const boxes = [cvatBox('frame="0" outside="0"'), cvatBox('frame="1" outside="1"')];
    const meta = "<original_size><width>100</width><height>50</height></original_size>";
    const { lines } = await read({
      "annotations.xml": cvat(`<track id="0" label="seed">${boxes.join("")}</track>`, { meta }),
      "images/frame_000000.PNG": await noise().png().toBuffer(),
      "images/frame_000001.PNG": await noise().png().toBuffer(),
    });
    expect(lines).toEqual([
      `train images/frame_000000.PNG [${SEED}]`,
      "train images/frame_000001.PNG ?",
    ]);
  });

  test("the rest of a task that was only begun is unlabelled", async () => {
    const names = Array.from({ length: 11 }, (_, at) => `${at}.jpg`);
    const images = names.map((name, at) => cvatImage(name, at === 0 ? cvatBox() : ""));
    const { lines, problems } = await read({
      "annotations.xml": cvat(images.join("")),
      ...Object.fromEntries(names.map((name) => [name, PHOTO])),
    });
    expect(lines.filter((line) => line.endsWith("?"))).toHaveLength(10);
    expect(problems).toEqual([expect.stringContaining("not labelled yet")]);
  });
});

describe("Label Studio", () => {
  const box = region({ ...RECTANGLE, rectanglelabels: ["seed"] });
  const exported = (...result) => ({ "project-1.json": [task("a.jpg", { result })] });

  // The turned box's corners are those that label-studio-sdk works out.
  // prettier-ignore
  test.each([
    [{ ...RECTANGLE, rectanglelabels: ["seed"] }, SEED],
    [{ x: 40, y: 20, width: 20, height: 20, rotation: 30, labels: ["seed"] }, "seed 35 10 57.32 28.66"],
    [{ points: [[10, 20], [30, 20], [20, 60]], closed: true, polygonlabels: ["seed"] }, SEED],
    [{ x: 20, y: 40, radiusX: 10, radiusY: 20, rotation: 0, ellipselabels: ["seed"] }, SEED],
    [RECTANGLE, "label 10 10 30 30"],
  ])("%j", async (value, expected) => {
    expect(await boxesOf(exported(region(value)))).toBe(expected);
  });

  test("a brush's mask, as label-studio-sdk packs it", async () => {
    const rle = [0, 0, 0, 96, 57, 27, 254, 31, 0, 183, 255, 124, 2, 127, 252, 54, 0];
    const size = { original_width: 6, original_height: 4 };
    const files = exported(region({ format: "rle", rle, brushlabels: ["seed"] }, size));
    const photo = await noise(6, 4).jpeg().toBuffer();
    expect(await boxesOf({ ...files, "a.jpg": photo })).toBe("seed 2 1 5 3");
  });

  test("one tool draws and another names", async () => {
    const drawn = region(RECTANGLE, { id: "k", from_name: "box" });
    const named = region({ ...RECTANGLE, labels: ["seed"] }, { id: "k" });
    const relation = { from_id: "k", to_id: "k", type: "relation" };
    expect(await boxesOf(exported(drawn, named, relation))).toBe(SEED);
  });

  test.each([
    "/data/upload/3/3fa85f64-dish_1_a.jpg",
    "/data/local-files/?d=trial/dish%201%20(a).jpg",
    "s3://bucket/trial/dish 1 (a).jpg",
    "https://example.org/dish%201%20(a).jpg?token=1",
  ])("the address %s", async (address) => {
    const files = { "x.json": [task(address, { result: [box] })], "p/dish 1 (a).jpg": PHOTO };
    expect((await read(files)).lines).toEqual([`train p/dish 1 (a).jpg [${SEED}]`]);
  });

  test("only submitted work is a label, and the latest stands", async () => {
    const { lines } = await read({
      ...Object.fromEntries([..."abcde"].map((name) => [`${name}.jpg`, PHOTO])),
      "x.json": [
        task("a.jpg", { result: [box], updated_at: "2024-06-01T00:00:00Z" }, { result: [] }),
        task("b.jpg", { result: [] }),
        task("c.jpg", { result: [], was_cancelled: true }),
        { ...task("d.jpg"), predictions: [{ result: [box] }], drafts: [{ result: [box] }] },
        task("e.jpg", { result: [box], ground_truth: true }, { result: [] }),
      ],
    });
    const labels = lines.map((line) => line.slice("train a.jpg ".length));
    expect(labels).toEqual([`[${SEED}]`, "[]", "?", "?", `[${SEED}]`]);
  });

  test("JSON-MIN", async () => {
    const label = [{ ...box.value, original_width: 100, original_height: 50 }];
    const { lines } = await read({
      ...Object.fromEntries([..."abc"].map((name) => [`${name}.jpg`, PHOTO])),
      "x.json": [
        { image: "a.jpg", id: 1, label, annotator: 1, annotation_id: 1 },
        { image: "b.jpg", id: 2, annotator: 1, annotation_id: 2 },
        { image: "c.jpg", id: 3, annotator: null, annotation_id: null, updated_at: null },
      ],
    });
    expect(lines).toEqual([`train a.jpg [${SEED}]`, "train b.jpg []", "train c.jpg ?"]);
  });

  test("its YOLO export finds the photos under the names they had before the upload", async () => {
    const { lines } = await read({
      "classes.txt": "seed\n",
      "labels/3fa85f64-dish_1.txt": "0 0.2 0.4 0.2 0.4\n",
      "images/dish 1.jpg": PHOTO,
    });
    expect(lines).toEqual([`train images/dish 1.jpg [${SEED}]`]);
  });
});

test.each([
  [{ "a.json": labelMe([["", "rectangle", SQUARE]]) }, /a.json: shapes\[0\].label/],
  [{ "a.json": labelMe([["seed", "polygon", []]]) }, /shapes\[0\] has no points/],
  [{ "a.json": labelMe([["seed", "polygon", SQUARE]], { imageWidth: 50 }) }, /50x50, but/],
  [{ "x.xml": cvat(cvatImage("a.jpg", cvatBox(""))) }, /x.xml: a box has no label/],
  [{ "x.xml": cvat(cvatImage("a.jpg", '<box label="a" xtl="1"/>')) }, /image\[0\].box\[0\].ytl/],
  [{ "x.json": [task("notes.pdf", { result: [] })] }, /task 1 names no photo/],
  [{ "x.json": [task("a.jpg", { result: [region({ rle: [0, 0] })] })] }, /a.jpg: .*cut short/],
])("the fault in %# is named", async (files, message) => {
  const { dataset } = await read({ "a.jpg": PHOTO, ...files });
  expect(() => requireSound(dataset)).toThrow(message);
});

test("of two formats in one folder the fuller is read, and the other reported", async () => {
  const { lines, problems } = await read({
    ...Object.fromEntries([..."abc"].map((name) => [`${name}.jpg`, PHOTO])),
    "a.json": labelMe([]),
    "b.json": labelMe([]),
    "c.txt": "0 0.2 0.4 0.2 0.4",
  });
  expect(lines).toEqual(["train a.jpg []", "train b.jpg []", "train c.jpg ?"]);
  expect(problems).toEqual([expect.stringContaining("only YOLO labels")]);
});

test.each([
  { "a.json": labelMe([["germe\u0301e\n2", "rectangle", SQUARE]]) },
  { "a.xml": voc([["germe\u0301e\n2", 10, 10, 30, 30]]) },
  { "a.txt": "0 0.2 0.4 0.2 0.4", "data.yaml": 'names: ["germe\u0301e\\n2"]' },
])("a class's name is one line, in one spelling (%#)", async (files) => {
  expect(await boxesOf(files)).toBe("germ\u00e9e 2 10 10 30 30");
});

test("an empty export is a fault, and no set without labels", async () => {
  const { problems } = await read({ "a.jpg": PHOTO, "annotations.xml": "" });
  expect(problems).toContainEqual(
    expect.stringMatching(/^fatal annotations.xml: .* not valid XML/),
  );
});
