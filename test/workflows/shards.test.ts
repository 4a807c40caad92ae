import {
  appendFileSync,
  copyFileSync,
  cpSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { beforeAll, describe, expect, it } from "vitest";
import { detect, merge, train, trial } from "../../src/index.js";
import { modelFile } from "../../src/inference/model-card.js";
import { loadModel } from "../../src/inference/model.js";
import { contentsOf } from "../contents.js";
import { scratchFolder } from "../scratch.js";
import { tinyTrial } from "../training/tiny-trial.js";

let model: string;
let scene: Awaited<ReturnType<typeof tinyTrial>>;
const shardsOf = (count: number) => Array.from({ length: count }, (_, at) => `${at + 1}/${count}`);
const SHARD_TABLES = /\d-of-\d/;

beforeAll(async () => {
  scene = await tinyTrial("all");
  const recipe = { steps: 450, size: 256, batch: 8, crop: 96, network: { width: 0.5 } };
  ({ model } = await train({ data: [scene.photos], out: scratchFolder(), ...recipe }));
}, 300_000);

function copyOfPhotos() {
  const photos = join(scratchFolder(), "photos");
  cpSync(scene.photos, photos, { recursive: true, preserveTimestamps: true });
  return photos;
}

describe("shards of detect", () => {
  it.each([
    { format: "yolo", draw: true },
    { format: "voc" },
    { format: "coco", minScore: 0.05 },
  ] as const)("run at once and merge to the unsharded result with %j", async (outputs) => {
    const photos = copyOfPhotos();
    // Namesakes that a spreadsheet would run, and a damaged photo.
    copyFileSync(scene.labeledPhotos[0]!, join(photos, "=a\u2028,.jpg"));
    await sharp(scene.labeledPhotos[1]!).toFile(join(photos, "=a\u2028,.png"));
    writeFileSync(join(photos, "z.jpg"), "no photo");
    const [whole, parts] = [scratchFolder(), scratchFolder()];
    const options = { model, photos: [photos], ...outputs };
    const { files, ...expected } = await detect({ ...options, out: whole });
    await Promise.all(shardsOf(3).map((shard) => detect({ ...options, out: parts, shard })));
    expect(Object.keys(contentsOf(parts))).toContain("detections.2-of-3.csv");
    expect(await merge({ dir: parts })).toMatchObject({
      command: "detect",
      shards: 3,
      ...expected,
    });
    expect(contentsOf(parts, SHARD_TABLES)).toEqual(contentsOf(whole));
    expect(readFileSync(files.detections, "utf8").split("\n").length).toBeGreaterThan(100);
  });

  it("may outnumber the photos, or hold only damaged ones", async () => {
    const [photos, out] = [scratchFolder(), scratchFolder()];
    copyFileSync(scene.labeledPhotos[0]!, join(photos, "a.jpg"));
    writeFileSync(join(photos, "b.jpg"), "");
    for (const shard of shardsOf(4)) await detect({ model, photos: [photos], out, shard });
    expect(await merge({ dir: out })).toMatchObject({
      photos: 1,
      damaged: [join(photos, "b.jpg")],
    });
  });

  it("all take the scale that the first photo of unusual size sets", async () => {
    const [photos, whole, parts] = [scratchFolder(), scratchFolder(), scratchFolder()];
    const one = scene.labeledPhotos[4]!;
    await sharp(one).resize(1024).toFile(join(photos, "1-sharper.png"));
    await sharp({ create: { width: 1024, height: 1024, channels: 3, background: "grey" } })
      .composite([{ input: one, tile: true, gravity: "northwest" }])
      .toFile(join(photos, "2-scan.png"));
    const total = async (options) => JSON.stringify((await detect({ model, ...options })).counts);
    await detect({ model, photos: [photos], out: whole });
    const inShard = await total({ photos: [photos], out: parts, shard: "2/2" });
    expect(await total({ photos: [join(photos, "2-scan.png")], out: scratchFolder() })).not.toBe(
      inShard,
    );
    await detect({ model, photos: [photos], out: parts, shard: "1/2" });
    await merge({ dir: parts });
    expect(contentsOf(parts, SHARD_TABLES)).toEqual(contentsOf(whole));
  });

  it.each(["0/2", "3/2", "2", "1/0", "a/b", "1.5/2"])("refuse %s", async (shard) => {
    await expect(
      detect({ model, photos: [scene.photos], out: scratchFolder(), shard }),
    ).rejects.toThrow(/I from 1 to N/);
  });
});

describe("merge", () => {
  const job = () => {
    const out = scratchFolder();
    const photos = scene.labeledPhotos.slice(0, 5);
    return {
      out,
      run: (shard: string, other = {}) => detect({ model, photos, out, shard, ...other }),
    };
  };

  it("names the missing and unfinished shards, and accepts them once they are run again", async () => {
    const { out, run } = job();
    await expect(merge({ dir: out })).rejects.toThrow(/no shards here/);
    await run("1/5");
    await run("5/5");
    await expect(run("5/5", { signal: AbortSignal.abort() })).rejects.toThrow();
    await expect(merge({ dir: out })).rejects.toThrow(
      /Missing: shard 2-4\.\nUnfinished.*: shard 5\.\n.*I = 2-5 /,
    );
    for (const shard of shardsOf(5).slice(1)) await run(shard);
    expect(await merge({ dir: out })).toMatchObject({ photos: 5 });
  });

  it("refuses shards with another model, photo list or option", async () => {
    const { out, run } = job();
    const other = join(scratchFolder(), "model.safetensors");
    const { card, detector } = await loadModel(model, {});
    await modelFile.write(
      other,
      { ...card, thresholds: card.thresholds.map(() => 0.123) },
      detector.state(),
    );
    detector.dispose();
    await run("1/2");
    for (const [change, name] of [
      [{ model: other }, "model"],
      [{ photos: scene.labeledPhotos.slice(1, 6) }, "photo list"],
      [{ minScore: 0.5, draw: true }, "--draw and --min-score"],
      [{ size: 128 }, "--size"],
    ] as const) {
      await run("2/2", change);
      const fault = await merge({ dir: out }).catch(String);
      expect(fault).toMatch(/Made with another .* than shard 2\/2.*: shard 1\./);
      for (const word of name.split(" and ")) expect(fault).toContain(word);
    }
  });

  it("never joins shards of another N", async () => {
    const { out, run } = job();
    await run("1/3");
    await run("2/2");
    await expect(merge({ dir: out })).rejects.toThrow(/Missing: shard 1\.\nEarlier shards of 3/);
    await run("1/2");
    const events: unknown[] = [];
    expect(await merge({ dir: out, onProgress: (event) => events.push(event) })).toMatchObject({
      photos: 5,
    });
    expect(JSON.stringify(events)).toMatch(/shards of 3.*left out/);
  });

  it("notices a shard's table that changed, a record from a later version, and a table of the user's", async () => {
    const { out, run } = job();
    const { files } = await run("1/1");
    appendFileSync(files.counts, "x");
    await expect(merge({ dir: out })).rejects.toThrow(/counts\.1-of-1\.csv.*--shard 1\/1 again/);
    await run("1/1");
    writeFileSync(join(out, "counts.csv"), "mine");
    await expect(merge({ dir: out })).rejects.toThrow(/counts\.csv: this file is not from/);
    writeFileSync(join(out, ".shards/1-of-1/shard.json"), '{"formatVersion": 2}');
    await expect(merge({ dir: out })).rejects.toThrow(/newer Plumule/);
  });
});

describe("shards of trial", () => {
  const optionsFor = (photos: string) => ({
    model,
    photos,
    design: scene.design,
    interval: "12h",
    strips: "all" as const,
  });

  it("run at once and merge to the unsharded result, without the model seeing a photo twice", async () => {
    const options = optionsFor(scene.photos);
    const [whole, parts] = [scratchFolder(), scratchFolder()];
    const { analysis } = await trial({ ...options, out: whole });
    const shards = await Promise.all(
      shardsOf(3).map((shard) => trial({ ...options, out: parts, shard })),
    );
    expect(shards.map(({ newPhotos }) => newPhotos)).toEqual([5, 5, 6]);
    expect((await trial({ ...options, out: parts, shard: "2/3" })).newPhotos).toBe(0);
    const link = join(scratchFolder(), "deeper-link");
    symlinkSync(parts, link);
    expect(await merge({ dir: link })).toMatchObject({
      command: "trial",
      analysis,
      photos: 16,
      newPhotos: 0,
    });
    // A workbook holds the time at which it was written.
    expect(contentsOf(parts, /xlsx/)).toEqual(contentsOf(whole, /xlsx/));
  });

  it("look only at the new photos of a growing folder, and must agree", async () => {
    const photos = copyOfPhotos();
    const options = { ...optionsFor(photos), out: scratchFolder() };
    await trial(options);
    const last = scene.labeledPhotos.at(-1)!;
    await trial({ ...options, shard: "1/2" });
    copyFileSync(last, last.replace(scene.photos, photos).replace(/\d+\.jpg$/, "099.jpg"));
    expect((await trial({ ...options, shard: "2/2", sown: "2h" })).newPhotos).toBe(1);
    await expect(merge({ dir: options.out })).rejects.toThrow(
      /another .*(photo list.*--sown|--sown.*photo list)/,
    );
    await trial({ ...options, shard: "1/2", sown: "2h" });
    expect(await merge({ dir: options.out })).toMatchObject({ photos: 17, newPhotos: 0 });
    rmSync(join(options.out, ".shards/2-of-2"), { recursive: true });
    await expect(merge({ dir: options.out })).rejects.toThrow(/Missing: shard 2/);
  });
});
