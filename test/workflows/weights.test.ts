import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, beforeAll, expect, it, vi } from "vitest";
import { ResNet } from "../../src/detectors/backbones/resnet.js";
import { exportModel, info, readModelCard, train } from "../../src/index.js";
import { readSafetensors, writeSafetensors } from "../../src/nn/safetensors.js";
import { startEngine } from "../../src/tensor/engine.js";
import { ones } from "../../src/tensor/operators.generated.js";
import { findWeights } from "../../src/workflows/train/weights.js";
import { scratchFolder } from "../scratch.js";
import { tinyTrial } from "../training/tiny-trial.js";

let quick;
const strayWeights = join(scratchFolder(), "stray.safetensors");

beforeAll(async () => {
  await startEngine();
  quick = {
    data: [(await tinyTrial(3)).photos],
    steps: 2,
    batch: 2,
    size: 128,
    method: "supervised",
  };
  await writeSafetensors(strayWeights, new Map([["conv1.weight", ones([64, 3, 7, 7])]]), {});
});
afterEach(() => void vi.unstubAllEnvs());

/** A hub on loopback that has one model, and an empty cache. */
async function withHub(work) {
  const asked: string[] = [];
  const server = createServer(({ url }, response) => {
    asked.push(url!);
    if (url === "/lab/net/resolve/main/model.safetensors") response.end(readFileSync(strayWeights));
    else if (url!.startsWith("/lab/portal/")) response.end("<html>Please sign in</html>");
    else response.writeHead(404).end();
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${server.address().port}`);
  vi.stubEnv("PLUMULE_CACHE", scratchFolder());
  await work(asked).finally(() => server.close());
}

it("says what it downloads, keeps it, and keeps nothing that is not weights", () =>
  withHub(async (asked) => {
    const notes: string[] = [];
    const monitor = { onProgress: ({ text }) => notes.push(text) };
    const { path } = await findWeights("lab/net", monitor);
    await findWeights("lab/net", monitor);
    expect([asked.length, notes]).toEqual([1, [expect.stringContaining("Downloading lab/net")]]);
    await expect(findWeights("lab/portal", {})).rejects.toThrow(/could not be downloaded/);
    expect([existsSync(path), existsSync(path.replace("net.safe", "portal.safe"))]).toEqual([
      true,
      false,
    ]);
  }));

it("stops before training, and names the choices, where the default backbone cannot be had", () =>
  withHub(async () => {
    const out = join(scratchFolder(), "run");
    await expect(train({ ...quick, out, detector: "fcos-r18" })).rejects.toThrow(
      /timm\/resnet18.a1_in1k.*--weights none/,
    );
    expect(existsSync(out)).toBe(false);
  }));

it("trains from random weights, and says so, where the default detector cannot get its own", () =>
  withHub(async (asked) => {
    vi.stubEnv("PLUMULE_WEIGHTS", "");
    const { recipe, warnings } = await train({ ...quick, out: scratchFolder() });
    expect([asked.length, recipe.detector, recipe.weights]).toEqual([1, "yolov8n", "none"]);
    expect(warnings).toEqual([expect.stringMatching(/resnet18.*HTTP 404.*random weights/)]);
  }));

it("starts the default detector from the ResNet that PLUMULE_WEIGHTS names", async () => {
  const path = join(scratchFolder(), "resnet18.safetensors");
  const whole = new ResNet({ depth: 18, width: 1, frozenNorm: true }).state();
  const timmName = (own: string) =>
    own
      .replace(/^stages\.(\d)\.blocks/, (_, stage) => `layer${+stage + 1}`)
      .replace(/(?:stem\.blocks|convs)\.(\d)\.(conv|bn)/, (_, at, layer) => `${layer}${+at + 1}`)
      .replace(/shortcut\.(conv|bn)/, (_, layer) => `downsample.${layer === "bn" ? 1 : 0}`)
      .replace(/running(.)/, (_, letter) => `running_${letter.toLowerCase()}`);
  await writeSafetensors(path, new Map([...whole].map(([own, t]) => [timmName(own), t])), {});
  vi.stubEnv("PLUMULE_WEIGHTS", path);
  const { recipe, warnings, model } = await train({ ...quick, out: scratchFolder() });
  expect([recipe.detector, warnings]).toEqual(["sprout", []]);
  const stem = "stem.blocks.0.conv.weight";
  const saved = (await readSafetensors(model)).get(`backbone.${stem}`)!;
  expect(saved.floats()).toEqual(whole.get(stem)!.floats());
});

it("refuses weights that do not fit, and a setting that the detector lacks", async () => {
  const options = { ...quick, out: scratchFolder() };
  await expect(train({ ...options, weights: strayWeights })).rejects.toThrow(/do not fit/);
  await expect(train({ ...options, network: { orepa: true } })).rejects.toThrow(
    /no network setting orepa/,
  );
});

it("fine-tunes a model as the detector that it is, and describes and exports the result", async () => {
  const network = { width: 0.125, orepa: false };
  const first = await train({
    ...quick,
    out: scratchFolder(),
    detector: "rtdetr-soilcuc",
    network,
    crop: 96,
  });
  const { model, warnings } = await train({ ...quick, out: scratchFolder(), weights: first.model });
  expect(warnings).toEqual([]);
  expect((await readModelCard(model)).detector).toEqual(
    (await readModelCard(first.model)).detector,
  );
  expect(await info({ subject: model })).toMatchObject({ detector: "rtdetr-soilcuc", size: 128 });
  const { onnx } = await exportModel({ model, onnx: join(scratchFolder(), "model.onnx") });
  expect(readFileSync(onnx).includes('["ungerminated","germinated"]')).toBe(true);
  await expect(exportModel({ model, onnx: model })).rejects.toThrow(/ends in .onnx/);
});
