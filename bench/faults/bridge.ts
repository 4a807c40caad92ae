// Takes real calls of each operator from training and detecting, and repeats them with one argument
// made wrong. Any of them may throw, but this process must live. DEBUG=1 prints each call first.
import { writeSync } from "node:fs";
import { join } from "node:path";
import { operatorList } from "../../scripts/operator-list.js";
import { detect, train, type TrainOptions } from "../../src/index.js";
import { noGrad } from "../../src/tensor/autograd.js";
import { attachBridge, bridge, operatorId } from "../../src/tensor/bridge.js";
import { DType } from "../../src/tensor/dtype.js";
import { startEngine } from "../../src/tensor/engine.js";
import { zeros } from "../../src/tensor/operators.generated.js";
import { Tensor } from "../../src/tensor/tensor.js";
import { inScratchFolder, saveResults } from "../harness.js";
import { tinyTrial } from "./tiny-trial.js";

const NUMBERS = [0, -1, 1, 2, 3, 7, 1000, -1000, 0.5, NaN, 2 ** 53, -(2 ** 53)];
const JUNK = [null, undefined, "", "sum", true, {}, [], [[]], 1];
const RECIPES: Partial<TrainOptions>[] = [
  { detector: "yolo11n", augment: { filters: 1 } },
  { detector: "yolov5n", optimizer: "sgd", precision: "fp16" },
  { detector: "rtdetr-soilcuc" },
  { detector: "deformable-detr", network: { width: 1 / 16, dropout: 0.1 } },
  { detector: "faster-rcnn-r18", method: { kind: "kd-ssgd", burnIn: 0 } },
  { detector: "fcos-r18", method: { kind: "dense-teacher", burnIn: 0 } },
];

function wrongTensors(tensor: Tensor): (() => unknown)[] {
  const { shape, dtype } = tensor;
  const resized = shape.flatMap((side, axis) =>
    [0, 1, side + 1, 4 * side].map((other) => shape.with(axis, other)),
  );
  const types = [DType.float32, DType.bfloat16, DType.int64, DType.uint8, DType.bool];
  return [
    ...[[], [0], [1], [...shape, 2], shape.slice(1), ...resized].map(
      (other) => () => zeros(other, { dtype }),
    ),
    ...types.map((other) => () => tensor.cast(other)),
    ...[-1e6, -1, 1e6, NaN].map((value) => () => tensor.clone().fill_(value)),
    () => tensor.to("meta", dtype),
    () => zeros([1], { dtype }).expand(shape),
  ];
}

/** Makers of values that differ from `value` in one way. */
function wrongValues(value: unknown): (() => unknown)[] {
  if (value instanceof Tensor) return wrongTensors(value);
  if (!Array.isArray(value)) return NUMBERS.map((number) => () => number);
  const items: unknown[] = value;
  const changed = [...new Set([0, items.length - 1])].flatMap((at) =>
    wrongValues(items[at]).map((make) => () => items.with(at, make())),
  );
  return [() => items.slice(1), () => [...items, items[0]], ...changed];
}

/** So that an operator that works in place spoils nothing of the run's. */
function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf);
  return value instanceof Tensor ? value.clone() : value;
}

const { photos, model } = await tinyTrial();
await startEngine();
const real = bridge();
const names = new Map(Object.values(operatorList).map((name) => [operatorId(name), name]));
const tried = new Set<number>();
const tally = { calls: 0, refused: 0 };

function spoil(operator: number, args: unknown[]): void {
  for (const [at, { name }] of real.schemaOf(operator).parameters.entries()) {
    const makers = [...wrongValues(args[at]), ...JUNK.map((junk) => () => junk), () => zeros([2])];
    for (const [kind, make] of makers.entries()) {
      const label = `${names.get(operator)} ${name} ${kind}`;
      if (process.env.DEBUG) writeSync(2, `${label}\n`);
      tally.calls++;
      try {
        noGrad(() => {
          const given = args.map(copyOf);
          given[at] = make();
          real.callOperator(operator, given);
        });
      } catch {
        tally.refused++;
      }
    }
  }
}

const spy: typeof real = {
  ...real,
  callOperator(operator, args) {
    if (names.has(operator) && !tried.has(operator)) {
      tried.add(operator);
      attachBridge(real);
      spoil(operator, args);
      attachBridge(spy);
    }
    return real.callOperator(operator, args);
  },
};
attachBridge(spy);
await inScratchFolder(async (folder) => {
  const tiny = {
    data: [photos],
    val: "none",
    labeled: 0.2,
    steps: 2,
    size: 64,
    crop: 64,
    batch: 2,
  };
  for (const [at, recipe] of RECIPES.entries())
    await train({ ...tiny, network: { width: 1 / 16 }, ...recipe, out: join(folder, `${at}`) });
  await detect({ model, photos: [photos], out: folder, precision: "int8" });
});
const unreached = [...names].flatMap(([operator, name]) => (tried.has(operator) ? [] : name));
const results = { operators: tried.size, ...tally, unreached };
console.log(results);
await saveResults("bridge-faults", results);
