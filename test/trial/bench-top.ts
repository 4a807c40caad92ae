import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "csv-parse/sync";
import sharp from "sharp";
import { standInModel } from "../../bench/trial/stand-in.js";
import { runTrial } from "../../src/workflows/trial/score.js";
import { scratchFolder } from "../scratch.js";
import { SCATTERED, seed } from "../tracking/scenes.js";

const grey = (width = 500) =>
  sharp({ create: { width, height: 500, channels: 3, background: "#667" } });
const PLAIN_PHOTO = await grey().jpeg().toBuffer();

/** Ten seeds, of which the first `germinated` have a root. */
export function dishWith(germinated) {
  return SCATTERED.map((place, index) => seed(place, index < germinated ? 4 : 0));
}

/** A scratch folder of blank photos, with a stand-in model that sees in each what the test says. */
export function benchTop(classes = ["ungerminated", "germinated"]) {
  const folder = scratchFolder();
  const boxes = new Map();
  const model = standInModel(classes, (path) => boxes.get(path));
  const write = (name, content) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  };
  const text = (name) => readFileSync(join(folder, "out", name), "utf8");
  return {
    folder,
    model,
    write,
    text,
    photo: (name, seen, content = PLAIN_PHOTO) => boxes.set(write(`photos/${name}`, content), seen),
    dated: (time) =>
      grey()
        .withExif({ IFD2: { DateTimeOriginal: time } })
        .jpeg()
        .toBuffer(),
    wide: () => grey(1400).jpeg().toBuffer(),
    table: (name) => parse(text(name), { columns: true }),
    run: (options = {}) =>
      runTrial(
        {
          photos: join(folder, "photos"),
          model: "stand-in",
          out: join(folder, "out"),
          strips: 1,
          ...options,
        },
        {},
        model,
      ),
  };
}
