import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { z } from "zod";
import { ConvBlock } from "../../src/detectors/blocks/conv-block.js";
import { copyState, parameter } from "../../src/nn/module.js";
import { Optimizer } from "../../src/nn/optimizer.js";
import { readSafetensors, writeSafetensors } from "../../src/nn/safetensors.js";
import { VersionedFile } from "../../src/nn/versioned-file.js";
import { MemoryFormat } from "../../src/tensor/dtype.js";
import { startEngine } from "../../src/tensor/engine.js";
import { zeros } from "../../src/tensor/operators.generated.js";
import { floatTensor } from "../../src/tensor/tensor.js";
import { scratchFolder } from "../scratch.js";

beforeAll(() => startEngine());

describe("modules", () => {
  it("name their tensors by their fields", () => {
    const block = new ConvBlock(3, 8, { kernel: 3 });
    expect([...block.parameters().keys()]).toEqual(["conv.weight", "bn.weight", "bn.bias"]);
    expect(block.state().has("bn.runningVar")).toBe(true);
  });

  it("report every missing, extra and misshapen tensor", () => {
    const source = new ConvBlock(4, 8).state().set("stray", zeros([1]));
    source.delete("bn.bias");
    expect(() => copyState(new ConvBlock(3, 8).state(), source)).toThrow(
      "stray is extra; conv.weight is [8,4,1,1], not [8,3,1,1]; bn.bias is missing",
    );
  });
});

describe("the optimizer", () => {
  const settings = { kind: "adamw", weightDecay: 0.5, maxGradientNorm: 100 } as const;

  it("moves each weight against its own gradient, whatever their layouts, and decays only kernels", () => {
    const memoryFormat = MemoryFormat.channelsLast;
    const kernel = parameter(zeros([1, 2, 2, 1]).add(1).contiguous({ memoryFormat }));
    const bias = parameter(floatTensor([1]));
    const optimizer = new Optimizer(new Map(Object.entries({ kernel, bias })), settings);
    optimizer.step([floatTensor([1, 2, -3, -4], [1, 2, 2, 1]), floatTensor([5])], 0.1, 1);
    // Adam's first step is the rate times the gradient's sign.
    expect([...kernel.floats(), bias.item()]).toEqual(
      [0.85, 0.85, 1.05, 1.05, 0.9].map((value) => expect.closeTo(value, 5)),
    );
  });

  it("changes nothing when a gradient is not finite", () => {
    const weight = parameter(floatTensor([1, 2]));
    const optimizer = new Optimizer(new Map([["weight", weight]]), settings);
    expect(optimizer.step([floatTensor([1, NaN])], 0.1, 1).item()).toBe(1);
    expect([...weight.floats()]).toEqual([1, 2]);
  });
});

describe("weight files", () => {
  const format = new VersionedFile("model", 1, z.object({ name: z.string() }));
  const path = () => join(scratchFolder(), "weights.safetensors");

  it("hold a channels-last tensor in row-major order", async () => {
    const file = path();
    const kernel = floatTensor([1, 2, 3, 4], [1, 2, 2, 1]);
    await writeSafetensors(
      file,
      new Map([["k", kernel.contiguous({ memoryFormat: MemoryFormat.channelsLast })]]),
      {},
    );
    expect(readFileSync(file).subarray(-16)).toEqual(
      Buffer.from(new Float32Array([1, 2, 3, 4]).buffer),
    );
    expect((await readSafetensors(file)).get("k")!.shape).toEqual([1, 2, 2, 1]);
  });

  it("tell a cut, foreign or newer file from a sound one", async () => {
    const file = path();
    const state = new Map([["k", zeros([100])]]);
    await format.write(file, { name: "胚芽" }, state);
    expect(await format.readContent(file)).toEqual({ name: "胚芽" });
    const whole = readFileSync(file);
    for (const length of [20, whole.length - 1]) {
      writeFileSync(file, whole.subarray(0, length));
      await expect(format.readContent(file)).rejects.toThrow(/cut short/);
    }
    writeFileSync(file, "photo,count\n");
    await expect(format.readContent(file)).rejects.toThrow(/not a safetensors file/);
    await writeSafetensors(file, state, {});
    await expect(format.readContent(file)).rejects.toThrow(/not a Plumule model/);
    await new VersionedFile("model", 2, z.object({})).write(file, {}, state);
    await expect(format.readContent(file)).rejects.toThrow(/newer Plumule/);
  });
});
