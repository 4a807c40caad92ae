import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, it } from "vitest";
import { gatherData } from "../../src/workflows/train/gather.js";
import { folderWith, PHOTO } from "../datasets/files.js";

const LABEL = "0 0.5 0.5 0.2 0.2\n";

async function gather(request: (root: string) => object) {
  const root = await folderWith({
    "data.yaml": "train: train/images\nval: valid/images\nnames: [seed]\n",
    ...{ "train/images/a.jpg": PHOTO, "train/labels/a.txt": LABEL },
    ...{ "train/images/b.jpg": PHOTO, "train/labels/b.txt": LABEL, "train/images/c.jpg": PHOTO },
    ...{
      "valid/images/v.jpg": PHOTO,
      "valid/labels/v.txt": LABEL,
      "list.txt": "train/images/a.jpg\n",
    },
  });
  writeFileSync(
    join(root, "train/images/copy-of-v.jpg"),
    readFileSync(join(root, "valid/images/v.jpg")),
  );
  const data = await gatherData({ data: [root], unlabeled: [], ...request(root) }, 0, () => {});
  const names = (photos: { path: string; boxes?: unknown }[]) =>
    photos
      .map(
        ({ path, boxes }) => relative(root, path).replace(/.*\/|\.jpg/g, "") + (boxes ? "" : "?"),
      )
      .join(" ");
  return [data.labeled, data.unlabeled, data.validation].map(names);
}

it("trains on no validation photo, nor on a copy of one", async () => {
  expect(await gather(() => ({}))).toEqual(["a b", "c?", "v"]);
  expect(await gather((root) => ({ val: "none", unlabeled: [root] }))).toEqual(["a b", "c?", ""]);
  expect(
    await gather((root) => ({ val: "none", unlabeled: [join(root, "valid/images")] })),
  ).toEqual(["a b", "c?", ""]);
});

it("hides every label that the list leaves out", async () => {
  expect(await gather((root) => ({ labeled: join(root, "list.txt") }))).toEqual([
    "a",
    "b? c?",
    "v",
  ]);
});
