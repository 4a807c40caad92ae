import * as fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { gradients, noGrad } from "../../src/tensor/autograd.js";
import { bridge, dispatch } from "../../src/tensor/bridge.js";
import { DType } from "../../src/tensor/dtype.js";
import { startEngine } from "../../src/tensor/engine.js";
import { cat, ones, zeros } from "../../src/tensor/operators.generated.js";
import { chooseRuntime } from "../../src/tensor/runtime.js";
import { scope } from "../../src/tensor/scope.js";
import { floatTensor, fromBytes, liveTensors } from "../../src/tensor/tensor.js";

beforeAll(() => startEngine());

describe("operators", () => {
  it("return the values that went in, from any offset of a buffer", async () => {
    await fc.assert(
      fc.property(fc.float32Array({ minLength: 1 }), (values) =>
        scope(() => void expect(floatTensor(values.subarray(1)).floats()).toEqual(values.slice(1))),
      ),
      { seed: 1 },
    );
  });

  it("take their schemas' defaults and options", () => {
    scope(() => {
      const x = floatTensor([1, 2, 3, 4], [2, 2]);
      expect([...x.add(x).floats()]).toEqual([2, 4, 6, 8]);
      expect([...x.add(x, { alpha: 10 }).floats()]).toEqual([11, 22, 33, 44]);
      expect([...x.matmul(x).transpose(0, 1).floats()]).toEqual([7, 15, 10, 22]);
      expect(cat([x, x], { dim: 1 }).shape).toEqual([2, 4]);
    });
  });

  it("keep a tensor's type when it meets a number", () => {
    scope(() => expect(ones([2], { dtype: DType.bfloat16 }).mul(0.5).dtype).toBe(DType.bfloat16));
  });

  it("differentiate, except under noGrad", () => {
    scope(() => {
      const [x, unused] = [floatTensor([1, -3]).requiresGrad_(), ones([1]).requiresGrad_()];
      const [slope, none] = gradients(x.square().sum(), [x, unused]);
      expect([...slope!.floats()]).toEqual([2, -6]);
      expect(none).toBeNull();
      expect(noGrad(() => x.square()).requiresGrad).toBe(false);
      expect(x.square().requiresGrad).toBe(true);
    });
  });

  it("throw on wrong arguments, naming the operator and the argument", () => {
    scope(() => {
      expect(() => dispatch("aten::reshape", [ones([2]), "wide"])).toThrow(
        /reshape, argument shape/,
      );
      expect(() => dispatch("aten::nothing", [])).toThrow(/aten::nothing/);
      expect(() => ones([2]).add(ones([3]))).toThrow(/must match/);
      expect(() => fromBytes(new Uint8Array(3), [4], DType.uint8)).toThrow(/as many values/);
      expect(() => zeros([1], { dtype: 99 as DType })).toThrow(/known code/);
    });
  });

  it("refuse anything that is no tensor, without a crash", async () => {
    const junk = fc.anything().filter((value) => typeof value !== "number");
    await fc.assert(
      fc.property(junk, (value) => {
        expect(() => dispatch("aten::sigmoid", [value])).toThrow();
        expect(() => bridge().toBytes(value as never)).toThrow();
      }),
      { seed: 1 },
    );
  });
});

describe("the bridge", () => {
  it("refuses what would crash the operators that trust their callers", () => {
    scope(() => {
      const [row, kernel, indices] = [
        ones([64]),
        ones([2, 2, 3, 3]),
        zeros([2], { dtype: DType.int64 }),
      ];
      const sgd = (gradient) => [[row], [gradient], [row], 0, 0.9, 0.1, 0, false, false, false];
      const adamW = [
        [row],
        [row],
        [ones([1])],
        [row],
        [],
        [ones([])],
        0.1,
        0.9,
        0.9,
        0,
        1,
        false,
        false,
      ];
      const cases: [string, unknown[], RegExp][] = [
        ["aten::_fused_sgd_", sgd(ones([1])), /argument grads/],
        ["aten::_fused_sgd_", sgd(ones([1]).expand([64])), /argument grads/],
        ["aten::_fused_adamw_", adamW, /argument exp_avgs/],
        ["mkldnn::_reorder_convolution_weight", [kernel, [0, 0], [1, 0]], /argument stride/],
        [
          "aten::embedding_bag",
          [ones([2, 2]), indices, indices.narrow(0, 0, 0), false, 0, false, null, false],
          /argument offsets/,
        ],
        ["aten::sigmoid", new Array(2 ** 32 - 1), /shorter array/],
      ];
      for (const [name, args, fault] of cases) {
        if (name.startsWith("aten") || bridge().hardware().oneDnn)
          expect(() => dispatch(name, args)).toThrow(fault);
      }
    });
  });

  it("survives any arguments to any of its functions, and leaks no tensor", async () => {
    const before = liveTensors();
    const tensors = scope(() => [
      ones([2]),
      ones([2]),
      ones([2]).requiresGrad_().square(),
      ones([2]).to("meta", DType.float32),
    ]);
    tensors[0]!.dispose();
    const detached = new Float32Array(4);
    structuredClone(detached, { transfer: [detached.buffer] });
    const lookalikes = [
      ...tensors,
      ...[detached, new Uint8Array(new SharedArrayBuffer(2)), new Float32Array(2)],
      ...["cpu", "meta", "cuda:9", 0, 2, 6, 12, -1, 2 ** 53, { handle: -1 }],
      Object.defineProperty({}, "handle", { get: () => expect.fail() }),
    ];
    const item = fc.oneof(fc.constantFrom(...lookalikes), fc.anything({ maxDepth: 1 }));
    const names = [
      "findOperator",
      "schemaOf",
      "callOperator",
      "fromBytes",
      "toBytes",
      "describe",
      "grad",
    ];
    const calls = fc.tuple(
      fc.constantFrom(...names),
      fc.array(fc.oneof(item, fc.array(item, { maxLength: 2 })), { maxLength: 4 }),
    );
    const drawn = await fc.sample(calls, { numRuns: 4000, seed: 1 });
    scope(() => {
      const outcomes = drawn.map(([name, args]) => {
        try {
          return void bridge()[name](...args);
        } catch (error) {
          return error instanceof Error;
        }
      });
      expect(new Set(outcomes)).toEqual(new Set([undefined, true]));
    });
    for (const tensor of tensors) tensor.dispose();
    expect(liveTensors()).toBe(before);
  });
});

describe("scopes", () => {
  it("free what they do not return, and pass the rest outwards", () => {
    const before = liveTensors();
    scope(() => {
      const { list } = scope(() => ({ list: [ones([2]).add(1).mul(3)] }));
      expect(liveTensors()).toBe(before + 1);
      expect(list[0]!.sum().item()).toBe(12);
    });
    expect(liveTensors()).toBe(before);
  });

  it("free everything on a throw", () => {
    const before = liveTensors();
    expect(() => scope(() => ones([2]).add(1).reshape([3]))).toThrow(/invalid for input/);
    expect(liveTensors()).toBe(before);
  });

  it("leave a kept tensor to its owner, and a freed one throws", () => {
    let kept = undefined as ReturnType<typeof ones> | undefined;
    scope(() => void (kept = ones([3]).keep()));
    expect(kept!.floats()).toHaveLength(3);
    kept!.dispose();
    expect(() => kept!.sum()).toThrow(/freed/);
  });

  it("refuse to span an await", () => {
    expect(() => scope((async () => 1) as never)).toThrow(/synchronous/);
  });
});

it("names a device that is not there", () => {
  expect(() => chooseRuntime({ device: "tpu" })).toThrow(/no device "tpu"/);
});
