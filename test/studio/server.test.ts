import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import { killWhileSaving } from "../../bench/studio/kills.js";
import { Project, studio, trainProject } from "../../src/index.js";
import { check } from "../../src/workflows/check.js";
import { folderWith, noise, PHOTO } from "../datasets/files.js";
import { scoredProject } from "./scored-project.js";

async function serve(folder) {
  const { url, close } = await studio({ folder });
  onTestFinished(close);
  const post = (address, body) => fetch(url + address, { method: "POST", body });
  return { url, post, call: (name, input = {}) => post(`calls/${name}`, JSON.stringify(input)) };
}

async function statusOf(url, headers = {}) {
  const [response] = await once(request(url, { method: "POST", headers }).end("{}"), "response");
  response.resume();
  return response.statusCode;
}

test("a request needs this launch's token, and the studio's own host and origin", async () => {
  const folder = await folderWith({ "a.jpg": PHOTO });
  const [{ url }, other] = [await serve(folder), await serve(folder)];
  const { origin, port } = new URL(url);
  const address = `${url}calls/state`;
  expect(await statusOf(address, { origin })).toBe(200);
  expect(await statusOf(address, { host: `localhost:${port}` })).toBe(200);
  const refused = [
    await statusOf(`${origin}/calls/state`),
    await statusOf(`${origin}${new URL(other.url).pathname}calls/state`),
    await statusOf(address, { host: `localhost.example.test:${port}` }),
    await statusOf(address, { origin: new URL(other.url).origin }),
    await statusOf(address, { origin: "null" }),
  ];
  expect(refused).toEqual([403, 403, 403, 403, 403]);
  await expect(studio({ folder, port: Number(port) })).rejects.toThrow(/another program uses/);
  if (process.platform !== "linux") return;
  const listening = `0100007F:${Number(port).toString(16).toUpperCase().padStart(4, "0")} 00000000:0000 0A`;
  expect(readFileSync("/proc/net/tcp", "utf8")).toContain(listening);
});

test("nothing outside the folder is shown or written, by any name or link", async () => {
  const top = await folderWith({
    "outside/b.jpg": PHOTO,
    "outside/notes.txt": "private words\n",
    "project/a.jpg": PHOTO,
    "project/c.jpg": PHOTO,
    "project/d.jpg": PHOTO,
    "project/classes.txt": "seed\n",
  });
  const [root, outside] = [join(top, "project"), join(top, "outside")];
  symlinkSync(join(outside, "b.jpg"), join(root, "link.jpg"));
  symlinkSync(outside, join(root, "linked"));
  symlinkSync(join(outside, "notes.txt"), join(root, "c.txt"));
  symlinkSync(join(outside, "notes.txt"), join(root, "design.csv"));
  const { url, call, post } = await serve(root);
  rmSync(join(root, "d.jpg"));
  symlinkSync(join(outside, "b.jpg"), join(root, "d.jpg"));

  const picture = async (photo) =>
    (await fetch(`${url}picture?side=64&photo=${encodeURIComponent(photo)}`)).status;
  expect(await picture("a.jpg")).toBe(200);
  for (const name of [
    "link.jpg",
    "linked/b.jpg",
    "d.jpg",
    "../outside/b.jpg",
    join(outside, "b.jpg"),
  ])
    expect(await picture(name), name).toBe(400);
  for (const address of [
    "results/..%2F..%2Fclasses.txt",
    "app/..%2Fstudio.js",
    "models/1/..%2F..%2F..%2Fa.jpg",
  ])
    expect((await fetch(url + address)).ok, address).toBe(false);
  const labeling = { value: { boxes: [], done: true }, revision: "" };
  const answers = [
    await call("labels", { photo: "c.jpg" }),
    await call("saveLabels", { photo: "c.jpg", ...labeling }),
    await post("uploads/photo?name=../outside/e.jpg", "x"),
    await post("uploads/photo?name=linked/e.jpg", "x"),
    await call("design"),
  ];
  expect(answers.map(({ status }) => status)).toEqual([400, 400, 400, 400, 200]);
  for (const answer of answers) expect(await answer.text()).not.toContain("private");
  expect(readdirSync(outside)).toEqual(["b.jpg", "notes.txt"]);

  const dataset = await (await Project.open(root)).dataset();
  expect(dataset.train.map(({ path }) => path)).toEqual([join(root, "a.jpg"), join(root, "c.jpg")]);
  expect(JSON.stringify(dataset)).not.toContain("private");
  mkdirSync(join(root, "plumule-studio"), { recursive: true });
  writeFileSync(join(root, "plumule-studio/training.yaml"), "weights: ../../outside/b.safetensors");
  await expect(trainProject(await Project.open(root), { run: 1 })).rejects.toThrow(
    /b.safetensors: this lies outside/,
  );
  rmSync(join(root, "classes.txt"));
  symlinkSync(join(outside, "notes.txt"), join(root, "classes.txt"));
  await expect(Project.open(root)).rejects.toThrow(/classes.txt: this lies outside/);
});

test("photos are shown upright, are added but never replaced, and bad input is named", async () => {
  const turned = await noise().withMetadata({ orientation: 6 }).tiff().toBuffer();
  const root = await folderWith({ "broken.jpg": "no photo" });
  const { url, call, post } = await serve(root);
  const failure = async (answer) => (await (await answer).json()).failure;
  expect((await post("uploads/photo?name=A/a.tif", turned)).ok).toBe(true);
  expect(await failure(post("uploads/photo?name=A/a.tif", "other"))).toMatch(
    /another photo has this name/,
  );
  await call("reopen");
  const picture = await fetch(`${url}picture?side=50&photo=A/a.tif`);
  expect(await sharp(await picture.arrayBuffer()).metadata()).toMatchObject({
    width: 25,
    height: 50,
  });

  expect(await failure(call("labels", { photo: "broken.jpg" }))).toMatch(
    /^broken.jpg: this photo is damaged/,
  );
  expect(await failure(post("uploads/model?name=mine.safetensors", "no model"))).toMatch(
    /^mine.safetensors: /,
  );
  expect(await failure(post("uploads/sheet?name=mine.xlsx", ""))).toMatch(/^mine.xlsx: /);
  expect(await failure(call("train", { minutes: -1 }))).toMatch(/minutes/);
  expect(existsSync(join(root, "plumule-studio/models/1"))).toBe(false);
});

test("a project from a newer Plumule is refused", async () => {
  const root = await folderWith({ "a.jpg": PHOTO });
  mkdirSync(join(root, "plumule-studio"));
  writeFileSync(join(root, "plumule-studio/project.json"), '{"formatVersion": 2}');
  await expect(studio({ folder: root })).rejects.toThrow(/from a newer Plumule/);
});

test("a server that is killed at any moment loses no saved label or correction", async () => {
  const { root } = await scoredProject();
  const tally = await killWhileSaving(root, { photo: "A/t0.jpg", dish: "A", kills: 3 });
  expect(Math.min(tally.labelSaves, tally.corrections)).toBeGreaterThanOrEqual(3);
  expect((await check({ data: root })).problems).toEqual([]);
});
