import { readdir, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { replaceResults } from "../../src/files/results-folder.js";
import { folderWith } from "../datasets/files.js";

const write = (folder, files, { command = "stats", inputs = [] } = {}) =>
  replaceResults(
    folder,
    command,
    Object.entries(files).map(([name, content]) => ({ name, content })),
    inputs,
  );

async function contents(folder) {
  const names = (await readdir(folder)).filter((name) => !name.startsWith("."));
  return Object.fromEntries(
    await Promise.all(
      names.map(async (name) => [name, await readFile(join(folder, name), "utf8")]),
    ),
  );
}

test("a rerun replaces its results and removes those it no longer gives", async () => {
  const folder = await folderWith({});
  await write(folder, { "seeds.csv": "trial" }, { command: "trial" });
  await write(folder, { "a.csv": "1", "dose.csv": "1", "edited.csv": "1" });
  await writeFile(join(folder, "edited.csv"), "mine");
  await write(folder, { "a.csv": "2" });
  expect(await contents(folder)).toEqual({
    "a.csv": "2",
    "edited.csv": "mine",
    "seeds.csv": "trial",
  });
});

test("a file that Plumule did not write is kept, run after run", async () => {
  const folder = await folderWith({ "counts.csv": "mine" });
  await write(folder, { "counts.csv": "1" });
  const { notes } = await write(folder, { "counts.csv": "2" });
  expect(await contents(folder)).toEqual({ "counts.csv": "mine", "counts.plumule.csv": "2" });
  expect(notes[0]).toMatch(/counts.plumule.csv/);
});

test("an earlier result is kept while it is the input, by whatever path", async () => {
  const folder = await folderWith({});
  const link = join(await folderWith({}), "link");
  await symlink(folder, link);
  await write(folder, { "counts.csv": "1" });
  await write(folder, { "counts.csv": "2" }, { inputs: [join(link, "counts.csv")] });
  expect(await contents(folder)).toEqual({ "counts.csv": "1", "counts.plumule.csv": "2" });
  await write(folder, { "counts.csv": "3" });
  expect(await contents(folder)).toEqual({ "counts.csv": "3" });
});

test("a result that was corrected and fed back in stays the user's", async () => {
  const folder = await folderWith({});
  await write(folder, { "counts.csv": "1" });
  await writeFile(join(folder, "counts.csv"), "corrected");
  await write(folder, { "counts.csv": "2" }, { inputs: [join(folder, "counts.csv")] });
  await write(folder, { "counts.csv": "3" });
  expect(await contents(folder)).toEqual({ "counts.csv": "corrected", "counts.plumule.csv": "3" });
});

test("another command's result and an edited one are kept", async () => {
  const folder = await folderWith({});
  await write(folder, { "report.html": "trial" }, { command: "trial" });
  await write(folder, { "report.html": "1", "a.csv": "1" });
  await writeFile(join(folder, "a.csv"), "edited");
  await write(folder, { "report.html": "2", "a.csv": "2" });
  expect(await contents(folder)).toEqual({
    ...{ "report.html": "trial", "report.plumule.html": "2" },
    ...{ "a.csv": "edited", "a.plumule.csv": "2" },
  });
});

test("a run that was cut short is replaced whole by the next", async () => {
  const folder = await folderWith({});
  await write(folder, { "a.csv": "1", "b.csv": "1" });
  const unwritable = { "a.csv": "2", "figures/x.svg": "2", "b.csv": "2" };
  await writeFile(join(folder, "figures"), "in the way");
  await expect(write(folder, unwritable)).rejects.toThrow();
  expect(await contents(folder)).toMatchObject({ "a.csv": "2", "b.csv": "1" });
  await write(folder, { "a.csv": "3", "b.csv": "3" });
  expect(await contents(folder)).toEqual({ "a.csv": "3", "b.csv": "3", figures: "in the way" });
});
