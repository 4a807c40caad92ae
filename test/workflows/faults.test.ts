import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { withFolderLock } from "../../src/files/lock.js";
import { detect, train } from "../../src/index.js";
import { start } from "../cli/plumule.js";
import { contentsOf } from "../contents.js";
import { scratchFolder } from "../scratch.js";
import { tinyTrial } from "../training/tiny-trial.js";

let photos: string;
let model: string;
const recipe = { steps: 6, size: 256, crop: 64, batch: 2, network: { width: 1 / 16 } };

beforeAll(async () => {
  ({ photos } = await tinyTrial(4));
  ({ model } = await train({ data: [photos], out: scratchFolder(), ...recipe }));
});

/** Aborts once `task` has made some progress. */
function stoppedIn(task: string) {
  const stop = new AbortController();
  return { signal: stop.signal, onProgress: (event) => event.task === task && stop.abort() };
}

it("detect keeps its earlier result when cut short, and goes on from where it was", async () => {
  const [out, whole] = [scratchFolder(), scratchFolder()];
  const options = { model, photos: [photos], minScore: 0, size: 320 };
  await detect({ ...options, size: 64, out });
  const before = contentsOf(out);
  await expect(detect({ ...options, out, ...stoppedIn("Detecting") })).rejects.toThrow(/abort/);
  expect(contentsOf(out)).toEqual(before);

  let last = "";
  await detect({ ...options, out, onProgress: ({ detail }) => (last = detail ?? last) });
  await detect({ ...options, out: whole });
  expect(last).toBe("8 of 8 photos");
  expect(contentsOf(out)).toEqual(contentsOf(whole));
  expect(contentsOf(out)).not.toEqual(before);
  expect(readdirSync(out).sort()).toEqual(["counts.csv", "detections.csv"]);
});

it("detect goes on from nothing that other options found", async () => {
  const [out, whole] = [scratchFolder(), scratchFolder()];
  const options = { model, photos: [photos], minScore: 0, size: 64 };
  await expect(detect({ ...options, size: 320, out, ...stoppedIn("Detecting") })).rejects.toThrow();
  for (const folder of [out, whole]) await detect({ ...options, out: folder });
  expect(contentsOf(out)).toEqual(contentsOf(whole));
});

it("a killed train resumes at once, to the model of an unbroken run", async () => {
  const [out, config] = [scratchFolder(), join(scratchFolder(), "recipe.json")];
  const { steps, ...settings } = recipe;
  writeFileSync(config, JSON.stringify(settings));
  const child = start(["train", photos, "--config", config, "--steps", `${steps}`, "--out", out]);
  child.stderr.on("data", (text) => String(text).includes("Training") && child.kill("SIGKILL"));
  await once(child, "close");
  expect(existsSync(join(out, "summary.json"))).toBe(false);
  const resumed = await train({ out, resume: true });
  expect(readFileSync(resumed.model).equals(readFileSync(model))).toBe(true);
});

it("of two trainings aimed at one folder, one is refused", async () => {
  const out = scratchFolder();
  const both = await Promise.allSettled(
    [0, 1].map((seed) => train({ data: [photos], out, ...recipe, seed })),
  );
  expect(both.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  const winner = both.findIndex(({ status }) => status === "fulfilled");
  for (const name of ["run.json", "summary.json"])
    expect(JSON.parse(readFileSync(join(out, name), "utf8")).recipe.seed).toBe(winner);
});

it("a resumption that waited for another does not train the finished run again", async () => {
  const out = scratchFolder();
  await train({ data: [photos], out, ...recipe, ...stoppedIn("Training") });
  const both = await Promise.allSettled([0, 1].map(() => train({ out, resume: true })));
  expect(both.map(({ reason }) => reason?.message).join()).toMatch(/meantime|another Plumule/);
});

it("detect is refused a folder in which another command writes", async () => {
  const out = scratchFolder();
  await withFolderLock(out, () =>
    expect(detect({ model, photos: [photos], out })).rejects.toThrow(/another Plumule command/),
  );
});

it("a model whose copy broke off at its full length is refused", async () => {
  const copy = join(scratchFolder(), "model.safetensors");

  const bytes = readFileSync(model);
  writeFileSync(copy, bytes.fill(0, bytes.length - 4096));
  await expect(detect({ model: copy, photos: [photos], out: scratchFolder() })).rejects.toThrow(
    /model\.safetensors: its weights have changed/,
  );
});
