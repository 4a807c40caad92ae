import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { scratchFolder } from "../scratch.js";
import { tinyTrial } from "../training/tiny-trial.js";
import { plumule, start } from "./plumule.js";

let photos: string;
beforeAll(async () => void ({ photos } = await tinyTrial(4)));

it("saves on Ctrl-C, and resumes to the very model of an unbroken run", async () => {
  const [broken, whole] = [scratchFolder(), scratchFolder()];
  const args = ["train", photos, "--steps", "60", "--size", "128", "--crop", "64", "--batch", "4"];
  const child = start([...args, "--out", broken]);
  child.stderr.on(
    "data",
    (chunk) => String(chunk).includes("unchecked") && setTimeout(() => child.kill("SIGINT"), 200),
  );
  expect((await once(child, "close"))[0]).toBe(130);
  expect(JSON.parse(readFileSync(join(broken, "summary.json"), "utf8")).status).toBe("interrupted");

  expect((await plumule([...args, "--out", broken])).stderr).toMatch(
    /unfinished run. Add --resume/,
  );
  expect((await plumule(["train", "--out", broken, "--resume", "--batch", "8"])).stderr).toMatch(
    /other settings for batch/,
  );
  const resumed = await plumule(["train", "--out", broken, "--resume", "--json"]);
  expect(JSON.parse(resumed.stdout)).toMatchObject({ status: "finished", steps: 60 });
  expect(existsSync(join(broken, "checkpoint.safetensors"))).toBe(false);

  await plumule([...args, "--out", whole]);
  const model = (run: string) => readFileSync(join(run, "model.safetensors"));
  expect(model(broken).equals(model(whole))).toBe(true);
});

it("keeps to a budget of minutes", async () => {
  const { stdout } = await plumule([
    "train",
    photos,
    "--minutes",
    "0.15",
    "--out",
    scratchFolder(),
    "--json",
  ]);
  const { seconds, status } = JSON.parse(stdout);
  expect([status, seconds > 4, seconds < 14]).toEqual(["finished", true, true]);
});

it("answers bad input with a message, without a stack trace or the engine", async () => {
  const out = ["--out", join(scratchFolder(), "run")];
  const config = join(scratchFolder(), "recipe.yaml");
  writeFileSync(config, "learningRat: 0.1\n");
  const unlabeled = (await tinyTrial(0)).photos;
  const wrongClass = await tinyTrial(1);
  writeFileSync(wrongClass.labeledPhotos[0]!.replace(".jpg", ".txt"), "7 0.5 0.5 0.1 0.1\n");
  const cases: [string[], RegExp][] = [
    [["train", scratchFolder(), ...out], /no photos/],
    [["train", unlabeled, ...out], /no training photo has a labelled object/],
    [["train", wrongClass.photos, ...out], /\.txt.*class 7/],
    [["train", photos, "--fast", ...out], /unknown option '--fast'/],
    [["train", photos, "--detector", "yolo99", ...out], /detector.*yolov8n/],
    [["train", photos, "--method", "magic", ...out], /method.*weed-teacher/],
    [["train", photos, "--minutes", "1", "--steps", "5", ...out], /only one of/],
    [["train", photos, "--config", config, ...out], /recipe\.yaml.*learningRat/],
    [["train", "--resume", ...out], /no run here/],
    [["eval", config, photos], /recipe\.yaml: this is not a safetensors file/],
    [
      ["detect", "missing.safetensors", photos, ...out],
      /missing\.safetensors: there is no such file/,
    ],
  ];
  for (const [args, message] of cases) {
    const { code, stderr } = await plumule(args, { LIBTORCH: scratchFolder() });
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/\n\s+at /);
  }
  expect(existsSync(out[1]!)).toBe(false);
}, 60_000);
