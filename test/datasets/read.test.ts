import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readDataset, requireSound } from "../../src/datasets/read.js";
import { summarize } from "../../src/datasets/summary.js";
import { coco, noise, PHOTO, read, voc } from "./files.js";

const LINE = "0 0.2 0.4 0.2 0.4\n";
const BBOX = { bbox: [10, 10, 20, 20] };
const OBJECT = ["seed", 10, 10, 30, 30];
const SEED = "[seed 10 10 30 30]";

describe("layouts", () => {
  const roboflow = {
    "data.yaml": "train: ../train/images\nval: ../valid/images\nnames: ['seed']",
    "train/images/a.jpg": PHOTO,
    "train/labels/a.txt": LINE,
    "valid/images/a.jpg": PHOTO,
    "valid/labels/a.txt": "",
  };
  const official = {
    "annotations/instances_train2017.json": coco({ "1.jpg": [BBOX] }),
    "annotations/instances_val2017.json": coco({ "1.jpg": [] }),
    "train2017/1.jpg": PHOTO,
    "train2017/2.jpg": PHOTO,
    "val2017/1.jpg": PHOTO,
  };
  const within = (folder, files) =>
    Object.fromEntries(Object.entries(files).map(([name, own]) => [`${folder}/${name}`, own]));

  test.each([
    [
      "Roboflow's YOLO",
      roboflow,
      ".",
      [`train train/images/a.jpg ${SEED}`, "val valid/images/a.jpg []"],
    ],
    ["one part of a set", roboflow, "train/images", [`train train/images/a.jpg ${SEED}`]],
    [
      "a set in a wrapping folder",
      within("x", roboflow),
      ".",
      [`train x/train/images/a.jpg ${SEED}`, "val x/valid/images/a.jpg []"],
    ],
    [
      "a data.yaml from another computer",
      {
        "data.yaml":
          "path: C:\\Users\\ana\\set\ntrain: images\\fit\nval: /content/set/images/check\ntest:\nnames:\n  0: seed",
        "images/fit/a.JPG": PHOTO,
        "labels/fit/a.txt": LINE,
        "images/check/b.png": PHOTO,
        "unlabeled/c.png": PHOTO,
      },
      "data.yaml",
      [`train images/fit/a.JPG ${SEED}`, "train unlabeled/c.png ?", "val images/check/b.png ?"],
    ],
    [
      "a data.yaml that lists photos outside its folder",
      {
        "cfg/set.yml": "path: ../d\ntrain: t.txt\nval: [v.txt]\nnames: [seed]",
        "d/t.txt": "./images/a.jpg\n",
        "d/v.txt": "/old/d/images/b.jpg\n",
        "d/images/a.jpg": PHOTO,
        "d/images/b.jpg": PHOTO,
        "d/labels/b.txt": LINE,
      },
      "cfg/set.yml",
      ["train d/images/a.jpg ?", `val d/images/b.jpg ${SEED}`],
    ],
    [
      "Darknet",
      {
        "obj.names": "seed\n",
        "valid.txt": "data/obj/b.jpg\n",
        "obj/a.jpg": PHOTO,
        "obj/a.txt": LINE,
        "obj/b.jpg": PHOTO,
        "README.txt": "Sown in May",
      },
      ".",
      [`train obj/a.jpg ${SEED}`, "val obj/b.jpg ?"],
    ],
    [
      "folders that number their classes differently",
      {
        "a/classes.txt": "seed\nweed",
        "a/1.jpg": PHOTO,
        "a/1.txt": LINE,
        "b/classes.txt": "weed\nseed",
        "b/1.jpg": PHOTO,
        "b/1.txt": LINE,
      },
      ".",
      [`train a/1.jpg ${SEED}`, "train b/1.jpg [weed 10 10 30 30]"],
    ],
    [
      "labels in a folder of any name",
      { "raw/a.jpg": PHOTO, "export/a.txt": LINE },
      ".",
      ["train raw/a.jpg [class 0 10 10 30 30]"],
    ],
    [
      "COCO's own",
      official,
      ".",
      [`train train2017/1.jpg ${SEED}`, "train train2017/2.jpg ?", "val val2017/1.jpg []"],
    ],
    ["one COCO file", official, "annotations/instances_val2017.json", ["val val2017/1.jpg []"]],
    [
      "COCO with stale paths, namesakes and a polygon",
      {
        "result.json": coco({
          "D:\\old\\dish1\\t.jpg": [{ segmentation: [[10, 10, 30, 12, 20, 30]] }],
          "/old/dish2/t.jpg": [{ ...BBOX, iscrowd: 1 }],
        }),
        "settings.json": { images: 3 },
        "dish1/t.jpg": PHOTO,
        "dish2/t.jpg": PHOTO,
      },
      ".",
      [`train dish1/t.jpg ${SEED}`, "train dish2/t.jpg [seed 10 10 30 30 crowd]"],
    ],
    [
      "COCO files that split one folder, with different ids",
      {
        "seeds_train.json": coco({ "a.jpg": [BBOX] }),
        "seeds_test.json": coco({ "b.jpg": [{ ...BBOX, category_id: 7 }] }, [
          { id: 7, name: "seed" },
        ]),
        "images/a.jpg": PHOTO,
        "images/b.jpg": PHOTO,
      },
      ".",
      [`train images/a.jpg ${SEED}`, `test images/b.jpg ${SEED}`],
    ],
    [
      "VOC's own",
      {
        "VOC2007/JPEGImages/a.jpg": PHOTO,
        "VOC2007/JPEGImages/b.jpg": PHOTO,
        "VOC2007/Annotations/a.xml": voc([OBJECT], { filename: "b.jpg", size: [0, 0] }),
        "VOC2007/Annotations/b.xml": voc([]),
        "VOC2007/ImageSets/Main/trainval.txt": "a\nb\n",
        "VOC2007/ImageSets/Main/val.txt": "b\n",
        "VOC2007/ImageSets/Main/seed_val.txt": "a -1\n",
      },
      ".",
      [`train VOC2007/JPEGImages/a.jpg ${SEED}`, "val VOC2007/JPEGImages/b.jpg []"],
    ],
    [
      "VOC named only inside",
      { "a.jpg": PHOTO, "first.xml": voc([OBJECT], { filename: "C:\\x\\a.jpg" }) },
      ".",
      [`train a.jpg ${SEED}`],
    ],
    [
      "germination tests, which are no splits",
      { "germination test/a.jpg": PHOTO, "test 2/a.jpg": PHOTO, "Validation/a.jpg": PHOTO },
      ".",
      ["train germination test/a.jpg ?", "train test 2/a.jpg ?", "val Validation/a.jpg ?"],
    ],
  ])("%s", async (_, files, data, expected) => {
    expect(await read(files, data)).toMatchObject({ lines: expected, problems: [] });
  });

  test("validation photos never train, unless they are all the photos", async () => {
    const photos = { "images/a.jpg": PHOTO, "images/v/b.jpg": PHOTO };
    const nested = await read({ ...photos, "data.yaml": "train: images\nval: images/v" });
    expect(nested.lines).toEqual(["train images/a.jpg ?", "val images/v/b.jpg ?"]);
    const same = await read({ ...photos, "data.yaml": "train: images\nval: images" });
    expect(same.lines).toEqual(["train images/a.jpg ?", "train images/v/b.jpg ?"]);
    expect(same.problems).toEqual([expect.stringContaining("training only")]);
  });

  test("a stale data.yaml does not let the folder of validation photos train", async () => {
    const { lines } = await read({
      "data.yaml": "train: .\nval: gone",
      "a.jpg": PHOTO,
      "valid/b.jpg": PHOTO,
    });
    expect(lines).toEqual(["train a.jpg ?", "val valid/b.jpg ?"]);
  });

  test("of two label files for one photo, the one beside it stands", async () => {
    const files = { "0.jpg": PHOTO, "test.jpg": PHOTO, "test.txt": LINE, "labels/test.txt": "" };
    const { lines, problems } = await read({ ...files, "classes.txt": "seed" });
    expect(lines).toEqual(["train 0.jpg ?", `train test.jpg ${SEED}`]);
    expect(problems).toEqual([expect.stringContaining("no photo of their own")]);
  });

  test("labels of a missing photo do not pass to its namesake", async () => {
    const { lines, problems } = await read({
      "valid/set.json": coco({ "a.jpg": [BBOX] }),
      "train/set.json": coco({ "dish1/t.jpg": [BBOX] }),
      "train/a.jpg": PHOTO,
      "train/dish1/u.jpg": PHOTO,
      "train/dish2/t.jpg": PHOTO,
    });
    expect(lines.every((line) => line.endsWith("?"))).toBe(true);
    expect(problems).toHaveLength(2);
  });
});

test.each([
  "\uFEFF0 0.2 0.4 0.2 0.4\r\n\r\n",
  "0\t0,2\t0,4\t0,2\t0,4",
  "0,0.2,0.4,0.2,0.4",
  "0, 0.2, 0.4, 0.2, 0.4",
  "0.0 2e-1 .4 0.2 0.4 0.93",
  "0 0.1 0.2 0.3 0.2 0.2 0.6",
])("the YOLO line %j", async (line) => {
  const { lines } = await read({ "a.jpg": PHOTO, "a.txt": line, "classes.txt": "seed" });
  expect(lines).toEqual([`train a.jpg ${SEED}`]);
});

describe("problems", () => {
  test.each([
    [
      { "a.txt": `${LINE}3 0.5 0.5 0.1 0.1`, "classes.txt": "seed" },
      /a.txt: line 2: class 3 is unknown/,
    ],
    [{ "a.txt": "0 0.5 0.5" }, /a.txt: line 1/],
    [{ "a.txt": "0 50 25 10 10" }, /look like pixels/],
    [{ "a.xml": voc([OBJECT]).slice(0, -20) }, /a.xml: this is not valid XML/],
    [{ "x.json": "" }, /not valid JSON/],
    [{ "x.json": coco({ "a.jpg": [] }, [{ id: 1, name: " " }]) }, /categories\[0\].name/],
    [{ "a.xml": "" }, /a.xml: this is not valid XML/],
    [{ "a.xml": voc([["seed", "", 1, 2, 3]]) }, /object 1 needs/],
    [{ "a.xml": voc([OBJECT], { size: [50, 100] }) }, /50x100, but upright it is 100x50/],
    [{ "x.json": JSON.stringify(coco({ "a.jpg": [BBOX] })).slice(0, -9) }, /not valid JSON/],
    [{ "x.json": coco({ "a.jpg": [{ ...BBOX, category_id: 4 }] }) }, /category 4 is unknown/],
    [{ "x.json": coco({ "a.jpg": [{ bbox: [1, 2] }] }) }, /four numbers/],
  ])("%j is fatal", async (files, message) => {
    const { dataset } = await read({ "a.jpg": PHOTO, ...files });
    expect(() => requireSound(dataset)).toThrow(message);
  });

  test("a broken file is fatal among sound ones too", async () => {
    const { dataset } = await read({
      "a.jpg": PHOTO,
      "a.xml": voc([OBJECT]),
      "b.jpg": PHOTO,
      "b.xml": "<annotation><obj",
    });
    expect(() => requireSound(dataset)).toThrow(/b.xml/);
  });

  test("unsound boxes are repaired and reported", async () => {
    const { lines, problems } = await read({
      "a.jpg": PHOTO,
      "a.xml": voc([OBJECT, OBJECT, ["seed", 5, 5, 5, 9], ["seed", 90, 40, 120, 60]]),
      "b.jpg": PHOTO,
      "b.xml": voc([["seed", 20, 20, 60, 60]], { size: [200, 100] }),
      "c.jpg": PHOTO,
      "c.xml": voc([["seed", 30, 30, 10, 10]]),
      "d.xml": voc([OBJECT]),
    });
    expect(lines).toEqual([
      "train a.jpg [seed 10 10 30 30, seed 90 40 100 50]",
      `train b.jpg ${SEED}`,
      "train c.jpg ?",
    ]);
    expect(problems).toEqual(
      [
        /^d.xml.*no photo/,
        /^a.xml.*degenerate/,
        /^a.xml.*out of bounds/,
        /^a.xml.*duplicate/,
        /^b.xml.*200x100/,
        /^c.xml.*degenerate/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });

  test.each(["jpeg", "png", "webp", "tiff"])(
    "a truncated %s photo is named and left out",
    async (kind) => {
      const whole = await noise().toFormat(kind).toBuffer();
      const { lines, problems } = await read({
        [`a.${kind}`]: whole,
        [`b.${kind}`]: whole.subarray(0, whole.length * 0.7),
      });
      expect(lines).toEqual([`train a.${kind} ?`]);
      expect(problems).toEqual([expect.stringMatching(/^b\..*damaged/)]);
    },
  );
});

const shared = join(import.meta.dirname, "../../../shared/data");
describe.skipIf(!existsSync(shared))("real sets (skipped without ../shared/data)", () => {
  test.each([
    ["pollen", 1050, 75, 50, ["Germinated", "Not germinated"]],
    ["soy", 690, 144, 0, ["caruru_weed", "grassy_weed", "soy_plant"]],
    ["seedlings/field-valid", 0, 160, 0, ["weed"]],
    ["millet", 21, 0, 0, ["pg_el", "pg_im"]],
    ["maize", 20, 0, 20, []],
  ])("%s", async (name, train, val, unlabeled, classes) => {
    const dataset = await readDataset(join(shared, name));
    requireSound(dataset);
    expect(summarize(dataset)).toMatchObject({ splits: { train, val, test: 0 }, unlabeled });
    expect(dataset.classes).toEqual(classes);
  });
});
