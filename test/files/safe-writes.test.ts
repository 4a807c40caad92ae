import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { writeAtomic } from "../../src/files/atomic.js";
import { withFolderLock } from "../../src/files/lock.js";
import { scratchFolder } from "../scratch.js";

const onWindows = process.platform === "win32";

/** Node's arguments for a script that has the built writers, and `path`. */
const script = (body: string, path: string) => [
  "--input-type=module",
  "-e",
  `import { streamAtomic, writeAtomic } from "${new URL("../../dist/files/atomic.js", import.meta.url)}";
   import { withFolderLock } from "${new URL("../../dist/files/lock.js", import.meta.url)}";
   const path = process.argv[1];
   ${body}`,
  path,
];

test.skipIf(onWindows)(
  "a write that only partly fits keeps the old file, and names it",
  async () => {
    const folder = scratchFolder();
    const path = join(folder, "model");
    await writeAtomic(path, "good");
    const body = "await writeAtomic(path, Buffer.alloc(1e6)).catch((e) => console.log(e.message));";
    const limited = ["-c", 'ulimit -f 64 && exec "$@"', "sh", process.execPath];
    const { stdout } = await promisify(execFile)("sh", [...limited, ...script(body, path)]);
    expect(stdout).toContain(`${path}: there is no room`);
    expect([fs.readdirSync(folder), fs.readFileSync(path, "utf8")]).toEqual([["model"], "good"]);
  },
);

test("the last of overlapping writes wins", async () => {
  const path = join(scratchFolder(), "labels");
  await Promise.all([Buffer.alloc(2e7), "last"].map((content) => writeAtomic(path, content)));
  expect(fs.statSync(path).size).toBe(4);
});

test.skipIf(onWindows)("a replaced file keeps its link and its permissions", async () => {
  const [path, link] = ["labels", "link"].map((name) => join(scratchFolder(), name));
  fs.writeFileSync(path, "old", { mode: 0o600 });
  fs.symlinkSync(path, link);
  await writeAtomic(link, "new");
  expect([fs.readFileSync(path, "utf8"), fs.statSync(path).mode & 0o777]).toEqual(["new", 0o600]);
});

test("a busy holder keeps its lock, and a killed one leaves neither lock nor litter", async () => {
  const folder = scratchFolder();
  const body = `await withFolderLock(path, () => streamAtomic(path + "/table", async (append) => {
    await append("half");
    process.stdout.write("held", () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0));
    await new Promise(() => {});
  }));`;
  const holder = spawn(process.execPath, script(body, folder));
  const enter = () => withFolderLock(folder, async () => "entered", { waitSeconds: 0.2 });
  try {
    await once(holder.stdout, "data");
    for (const name of fs.readdirSync(folder)) fs.utimesSync(join(folder, name), 0, 0);
    await expect(enter()).rejects.toThrow(/another Plumule command is writing here/);
  } finally {
    holder.kill("SIGKILL");
  }
  await once(holder, "close");
  expect([await enter(), fs.readdirSync(folder)]).toEqual(["entered", []]);
});

test("those that wait for a folder have it one at a time", async () => {
  const path = join(scratchFolder(), "count");
  await writeAtomic(path, "");
  const add = async () => writeAtomic(path, `${await fs.promises.readFile(path, "utf8")}x`);
  const adding = () => withFolderLock(join(path, ".."), add, { waitSeconds: 60 });
  await Promise.all(Array.from({ length: 8 }, adding));
  expect(fs.readFileSync(path, "utf8")).toHaveLength(8);
});
