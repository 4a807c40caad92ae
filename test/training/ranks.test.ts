import { execFile } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { beforeAll, expect, it, vi } from "vitest";
import { loadModel } from "../../src/inference/model.js";
import { startEngine } from "../../src/tensor/engine.js";
import { launchedPlace } from "../../src/tensor/ranks.js";
import { loadAddon } from "../../src/tensor/setup/installation.js";
import { plumule, start } from "../cli/plumule.js";
import { scratchFolder } from "../scratch.js";
import { launchVariables } from "./launch.js";
import { gapOf } from "./learners.js";
import { tinyTrial } from "./tiny-trial.js";

let photos: string;
const small = { size: 128, crop: 64, batch: 6, weights: "none" };

beforeAll(async () => {
  expect(await loadAddon("ranks", (await startEngine()).libtorch, {})).toBeTypeOf("object");
  ({ photos } = await tinyTrial(4));
}, 300_000);

function command(recipe: object, steps: number) {
  const folder = scratchFolder();
  const [config, out] = [join(folder, "recipe.json"), join(folder, "run")];
  writeFileSync(config, JSON.stringify({ ...small, method: "supervised", ...recipe }));
  const flags = `--steps ${steps} --val none --device cpu --precision fp32 --json`.split(" ");
  return { out, args: ["train", photos, "--config", config, "--out", out, ...flags] };
}

const onRanks = async (args: string[], count = 2) =>
  Promise.all((await launchVariables(count)).map((variables) => plumule(args, variables)));

async function weightsIn(out: string) {
  const { detector } = await loadModel(join(out, "model.safetensors"), { device: "cpu" });
  const weights = [...detector.state().values()].flatMap((tensor) => Array.from(tensor.floats()));
  detector.dispose();
  return weights;
}

it("reaches on two ranks the weights of one process with the joint batch", async () => {
  const recipe = {
    detector: "fcos-r18",
    network: { width: 1 / 8, frozenNorm: true },
    optimizer: "sgd",
  };
  const [alone, joint] = [command(recipe, 6), command(recipe, 6)];
  const untrained = command({ ...recipe, learningRate: 1e-12 }, 1);
  await Promise.all([alone, untrained].map(({ args }) => plumule(args, { OMP_NUM_THREADS: "1" })));
  const [first, second] = await onRanks(joint.args);
  expect([first!.code, JSON.parse(first!.stdout).steps]).toEqual([0, 6]);
  expect(second).toEqual({ code: 0, stdout: "", stderr: "" });
  expect(readdirSync(joint.out)).toEqual(readdirSync(alone.out));
  const [a, b, begun] = [
    await weightsIn(alone.out),
    await weightsIn(joint.out),
    await weightsIn(untrained.out),
  ];
  expect(gapOf(a, b, begun)).toBeLessThan(1e-3);
});

it.each([
  { kind: "weed-teacher", lowestThreshold: 0.001 },
  { kind: "soft-teacher", minScore: 0.001 },
  { kind: "kd-ssgd", minScore: 0.001 },
])("keeps all of $kind's state the same on all ranks, under a budget of time", async (method) => {
  const options = JSON.stringify({
    ...{ ...small, data: [photos], out: join(scratchFolder(), "run"), minutes: 0.1, device: "cpu" },
    ...{
      network: { width: 0.5 },
      method: { ...method, burnIn: 0 },
    },
  });
  const script = fileURLToPath(new URL("rank.mjs", import.meta.url));
  const [first, second] = await Promise.all(
    (await launchVariables(2)).map(async (variables) => {
      const env = { ...process.env, ...variables };
      return JSON.parse(
        (await promisify(execFile)(process.execPath, [script, options], { env })).stdout,
      );
    }),
  );
  expect(
    Math.max(...first.history.stretches.map(({ pseudoLabels }) => pseudoLabels)),
  ).toBeGreaterThan(0);
  expect(second).toEqual(first);
});

it.each([0, 1])("ends with a message when rank %i dies, and resumes", async (victim) => {
  const { out, args } = command({ network: { width: 1 / 4 } }, 40);
  const ranks = (await launchVariables(2)).map((variables) => start(args, variables));
  const message = text(ranks[1 - victim]!.stderr);
  const checkpoint = join(out, "checkpoint.safetensors");
  await vi.waitUntil(() => existsSync(checkpoint), { timeout: 60_000, interval: 10 });
  ranks[victim]!.kill("SIGKILL");
  expect(await message).toMatch(/lost touch with another of the 2.*--resume/);
  expect(await message).not.toMatch(/\n\s+at /);
  const [resumed] = await onRanks([...args, "--resume"], 2 - victim);
  expect(JSON.parse(resumed!.stdout)).toMatchObject({ status: "finished", steps: 40 });
});

it("refuses ranks that were given different runs", async () => {
  const { out, args } = command({}, 2);
  const outcomes = await Promise.all(
    (await launchVariables(2)).map((variables) =>
      plumule([...args, "--seed", variables.RANK], variables),
    ),
  );
  expect(outcomes.map(({ stderr }) => /The ranks differ/.test(stderr))).toEqual([true, true]);
  expect(existsSync(out)).toBe(false);
});

it("reads its place from srun's variables, and is alone in a job array", () => {
  const srun = {
    SLURM_STEP_NUM_TASKS: "8",
    SLURM_PROCID: "5",
    SLURM_LOCALID: "1",
    MASTER_ADDR: "node",
  };
  expect(launchedPlace(srun)).toEqual({
    rank: 5,
    count: 8,
    localRank: 1,
    host: "node",
    port: 29_500,
  });
  expect(launchedPlace({ ...srun, SLURM_STEP_NUM_TASKS: "1", SLURM_PROCID: "0" })).toBeUndefined();
  expect(
    launchedPlace({ SLURM_NTASKS: "8", SLURM_PROCID: "0", MASTER_ADDR: "node" }),
  ).toBeUndefined();
  expect(() => launchedPlace({ ...srun, SLURM_PROCID: "8" })).toThrow(/RANK below WORLD_SIZE/);
});
