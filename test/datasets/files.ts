import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import sharp from "sharp";
import { readDataset } from "../../src/datasets/read.js";
import { scratchFolder } from "../scratch.js";

/** Stands for a 100x50 photo that differs from every other. */
export const PHOTO = Symbol("photo");

let made = 0;

export function noise(width = 100, height = 50) {
  let state = ++made;
  const data = Uint8Array.from({ length: width * height * 3 }, () => {
    state = (state * 48271) % 2147483647;
    return state >> 8;
  });
  return sharp(data, { raw: { width, height, channels: 3 } });
}

/** A temporary folder with these files. Plain objects are written as JSON. */
export async function folderWith(files) {
  const root = realpathSync(scratchFolder());
  for (const [name, content] of Object.entries(files)) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    if (content === PHOTO) await noise().toFile(path);
    else writeFileSync(path, isRaw ? content : JSON.stringify(content));
  }
  return root;
}

/** One line for each photo: split, path, and its boxes or "?" where it is unlabelled. */
export function outline(dataset, root) {
  const describe = ({ classId, x1, y1, x2, y2, crowd }) =>
    [dataset.classes[classId], ...[x1, y1, x2, y2].map((value) => +value.toFixed(2) + 0)]
      .concat(crowd ? "crowd" : [])
      .join(" ");
  return ["train", "val", "test"].flatMap((split) =>
    dataset[split].map(
      ({ path, boxes }) =>
        `${split} ${relative(root, path)} ${boxes ? `[${boxes.map(describe).join(", ")}]` : "?"}`,
    ),
  );
}

export function voc(objects, { size = [100, 50], filename = "" } = {}) {
  const body = objects.map(
    ([name, x1, y1, x2, y2]) =>
      `<object><name>${name}</name><bndbox><xmin>${x1}</xmin><ymin>${y1}</ymin><xmax>${x2}</xmax><ymax>${y2}</ymax></bndbox></object>`,
  );
  return `<annotation><filename>${filename}</filename><size><width>${size[0]}</width><height>${size[1]}</height></size>${body.join("")}</annotation>`;
}

/** `images` maps file names to annotations, whose category is 1, "seed", unless they say so. */
export function coco(images, categories = [{ id: 1, name: "seed" }]) {
  return {
    images: Object.keys(images).map((file_name, id) => ({ id, file_name, width: 100, height: 50 })),
    annotations: Object.values(images).flatMap((own, image_id) =>
      own.map((annotation) => ({ image_id, category_id: 1, ...annotation })),
    ),
    categories,
  };
}

/** Reads a set of these files, and describes its photos and problems in lines. */
export async function read(files, data = ".") {
  const root = await folderWith(files);
  const dataset = await readDataset(join(root, data));
  const problems = dataset.problems.map(
    ({ file, message, fatal }) => `${fatal ? "fatal " : ""}${basename(file)}: ${message}`,
  );
  return { dataset, lines: outline(dataset, root), problems };
}
