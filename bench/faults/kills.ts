// Kills train, detect, trial and the engine's set-up at random moments, and fills the disk under them.
// No earlier result may be damaged, and the same command must then give an unbroken run's result.
// It mounts small disks, so on Linux: unshare -rm npx tsx bench/faults/kills.ts [COMMAND...]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { train } from "../../src/index.js";
import { disposeState } from "../../src/nn/module.js";
import { readSafetensors } from "../../src/nn/safetensors.js";
import { Random } from "../../src/random/random.js";
import { addResults, inScratchFolder } from "../harness.js";
import { type Ending, start, succeed } from "./command.js";
import { tinyTrial } from "./tiny-trial.js";

const KILLS = 14;
const SETUP_KILLS = 8;
/** Of the largest file that a command writes. */
const SHARES_FREE = [0, 0.02, 0.2, 0.45];

interface Subject {
  args: (out: string) => string[];
  /** Leaves an earlier result in `out`. */
  prepare: (out: string) => Promise<unknown>;
  /** Files that differ from run to run. */
  varying: RegExp;
}

const { photos, design, recipe, model } = await tinyTrial();
const detecting = (out: string): string[] => [
  "detect",
  model,
  photos,
  "--format",
  "yolo",
  "--draw",
  "--out",
  out,
];
const scoring = (out: string): string[] => [
  "trial",
  photos,
  "--model",
  model,
  "--design",
  design,
  "--out",
  out,
];
const SUBJECTS: Record<string, Subject> = {
  train: {
    args: (out) => ["train", "--resume", "--out", out],
    prepare(out) {
      const stop = new AbortController();
      return train({
        ...{ data: [photos], config: recipe, steps: 30, out, signal: stop.signal },
        onProgress: (event) => event.kind === "progress" && event.fraction > 0.4 && stop.abort(),
      });
    },
    varying: /summary\.json|report\.html/,
  },
  detect: {
    args: detecting,
    prepare: (out) => succeed([...detecting(out), "--size", "176"]),
    varying: /$^/,
  },
  trial: {
    args: (out) => [...scoring(out), "--interval", "9h"],
    prepare: (out) => succeed([...scoring(out), "--interval", "8h", "--size", "176"]),
    varying: /\.xlsx/,
  },
};

function filesIn(folder: string): Map<string, Buffer> {
  const names = fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => !/(^|\/)\./.test(name) && fs.statSync(join(folder, name)).isFile());
  return new Map(names.sort().map((name) => [name, fs.readFileSync(join(folder, name))]));
}

async function requireWhole(path: string): Promise<void> {
  const bytes = fs.readFileSync(path);
  if (path.endsWith(".safetensors")) disposeState(await readSafetensors(path));
  else if (path.endsWith(".json")) JSON.parse(String(bytes));
  else if (path.endsWith(".xlsx")) unzipSync(bytes);
  else assert.match(String(bytes), /<\/html>\s*$/, path);
}

function requireNoLitter(folder: string): void {
  assert.deepEqual(
    fs.readdirSync(folder).filter((name) => /partial|journal/.test(name)),
    [],
  );
}

/** Kills after some seconds, or at a numbered change in `folder`. Says whether it was still running. */
async function kill(
  { child, ended }: ReturnType<typeof start>,
  moment: { seconds: number } | { change: number; folder: string },
  withChildren = false,
): Promise<boolean> {
  const strike = (): unknown =>
    child.exitCode ??
    child.signalCode ??
    process.kill(withChildren ? -child.pid! : child.pid!, "SIGKILL");
  let changes = 0;
  const timer = "seconds" in moment ? setTimeout(strike, 1000 * moment.seconds) : undefined;
  const watcher =
    "change" in moment
      ? fs.watch(moment.folder, () => ++changes === moment.change && strike())
      : undefined;
  const { code, stderr } = await ended;
  clearTimeout(timer);
  watcher?.close();
  assert(!code, stderr);
  return code === null;
}

async function onSmallDisk(
  folder: string,
  megabytes: number,
  work: () => Promise<void>,
): Promise<void> {
  fs.mkdirSync(folder);
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${megabytes}m`, "small", folder]);
  try {
    await work();
  } finally {
    execFileSync("umount", [folder]);
    fs.rmdirSync(folder);
  }
}

function requireNoRoom({ code, stderr }: Ending): void {
  assert.equal(code, 1, stderr);
  assert.match(stderr, /Error: \/.*: there is no room for this on the disk/);
  assert.doesNotMatch(stderr, /\n\s+at /);
}

async function torment(
  { args, prepare, varying }: Subject,
  scratch: string,
  random: Random,
): Promise<object> {
  // Photos are cached by their paths from the results, so every run has its folder at one place.
  const [disk, saved] = [join(scratch, "disk"), join(scratch, "earlier")];
  const out = join(disk, "out");
  const tally = { kills: 0, whileWriting: 0, fullDisks: 0 };
  await onSmallDisk(disk, 64, async () => {
    await prepare(out);
    fs.cpSync(out, saved, { recursive: true });
    const earlier = filesIn(out);
    let changes = 0;
    const watcher = fs.watch(out, () => changes++);
    const { seconds } = await succeed(args(out));
    watcher.close();
    const unbroken = filesIn(out);
    const reset = (): void => {
      fs.rmSync(out, { recursive: true });
      fs.cpSync(saved, out, { recursive: true });
    };
    const checkAndRerun = async (): Promise<void> => {
      const left = filesIn(out);
      for (const name of earlier.keys()) assert(left.has(name) || !unbroken.has(name), name);
      for (const [name, bytes] of left) {
        if (varying.test(name)) await requireWhole(join(out, name));
        else
          assert(
            [earlier, unbroken].some((files) => files.get(name)?.equals(bytes)),
            name,
          );
      }
      await succeed(args(out));
      const result = filesIn(out);
      assert.deepEqual([...result.keys()], [...unbroken.keys()]);
      for (const [name, bytes] of result)
        assert(varying.test(name) || unbroken.get(name)!.equals(bytes), name);
    };

    while (tally.kills < KILLS) {
      reset();
      // Writing takes a small part of the time, and is where a kill can do harm.
      const whileWriting = tally.kills % 2 === 0;
      const moment = whileWriting
        ? { folder: out, change: Math.ceil(random.uniform(0, changes)) }
        : { seconds: random.uniform(0.2, 1) * seconds };
      if (!(await kill(start(args(out)), moment))) continue;
      await checkAndRerun();
      requireNoLitter(out);
      tally.kills++;
      tally.whileWriting += Number(whileWriting);
    }
    const needed = Math.max(...Array.from(unbroken.values(), ({ length }) => length));
    for (const share of SHARES_FREE) {
      reset();
      const { bavail, bsize } = fs.statfsSync(disk);
      fs.writeFileSync(
        join(disk, "filler"),
        Buffer.alloc(bavail * bsize - Math.round(share * needed)),
      );
      const ending = await start(args(out)).ended;
      fs.rmSync(join(disk, "filler"));
      requireNoRoom(ending);
      await checkAndRerun();
      tally.fullDisks++;
    }
  });
  return tally;
}

async function tormentSetup(scratch: string, random: Random): Promise<object> {
  const cacheAt = (name: string): NodeJS.ProcessEnv => ({ PLUMULE_CACHE: join(scratch, name) });
  const { seconds } = await succeed(["setup"], cacheAt("unbroken"));
  const tally = { kills: 0, withChildren: 0, fullDisks: 0 };
  // Each set-up follows a killed one, whose pip or compiler may still be running.
  while (tally.kills < SETUP_KILLS) {
    const withChildren = tally.kills % 4 > 0;
    const moment = { seconds: random.uniform(0, 0.7) * seconds };
    if (await kill(start(["setup"], cacheAt("killed")), moment, withChildren)) {
      tally.kills++;
      tally.withChildren += Number(withChildren);
    } else {
      await succeed(["info", model], cacheAt("killed"));
      fs.rmSync(join(scratch, "killed"), { recursive: true });
    }
  }
  await succeed(["info", model], cacheAt("killed"));
  requireNoLitter(join(scratch, "killed"));

  const libtorch = fs.readFileSync(join(scratch, "unbroken/libtorch.txt"), "utf8");
  for (const [megabytes, env] of [
    [300, {}],
    [1, { LIBTORCH: libtorch }],
  ] as const) {
    await onSmallDisk(join(scratch, "small"), megabytes, async () => {
      requireNoRoom(await start(["setup"], { ...cacheAt("small"), ...env }).ended);
      assert.deepEqual(fs.readdirSync(join(scratch, "small")), []);
      tally.fullDisks++;
    });
  }
  return tally;
}

const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : [...Object.keys(SUBJECTS), "setup"]) {
  const random = new Random("kills", name);
  const tally = await inScratchFolder((scratch) =>
    name === "setup" ? tormentSetup(scratch, random) : torment(SUBJECTS[name]!, scratch, random),
  );
  console.log(name, tally);
  await addResults("kills", { [name]: tally });
}
