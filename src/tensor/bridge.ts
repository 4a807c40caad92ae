import type { DType } from "./dtype.js";
import type { Tensor } from "./tensor.js";

export interface SchemaEntry {
  name: string;
  type: string;
  hasDefault: boolean;
}

export interface Schema {
  text: string;
  parameters: SchemaEntry[];
  returns: SchemaEntry[];
}

export interface TensorFacts {
  shape: number[];
  dtype: DType;
  device: string;
  requiresGrad: boolean;
}

export interface Hardware {
  /** Instruction sets and cache sizes, under cpuinfo's names. */
  cpu: Record<string, boolean | number | string>;
  threads: number;
  oneDnn: boolean;
  /** CUDA devices. */
  gpus: number;
  mps: boolean;
}

/** What native/bridge.cc exports. */
export interface Bridge {
  setWrapper(wrap: (handle: number) => Tensor): void;
  findOperator(name: string, overload: string): number;
  schemaOf(operator: number): Schema;
  /** An `undefined` argument takes the schema's default. */
  callOperator(operator: number, args: unknown[]): unknown;
  fromBytes(
    values: ArrayBufferView,
    shape: readonly number[],
    dtype: DType,
    device: string,
  ): Tensor;
  toBytes(tensor: Tensor): ArrayBuffer;
  describe(tensor: Tensor): TensorFacts;
  freeHandles(handles: number[]): void;
  liveTensors(): number;
  /** `seeds` are the gradients of the outputs; a scalar output needs none. */
  grad(
    outputs: readonly Tensor[],
    inputs: readonly Tensor[],
    seeds: readonly Tensor[],
  ): (Tensor | null)[];
  /** Returns the mode that was in force. */
  setGradMode(enabled: boolean): boolean;
  setThreads(count: number): void;
  setSeed(seed: number): void;
  hardware(): Hardware;
  /** Makes `cuda:N` the current device. Returns whether it computes in bf16. */
  useGpu(device: string): boolean;
  /** Returns the share of the card that is then free. */
  releaseGpuMemory(): number;
  /** While on, cuDNN times its kernels for each new shape of convolution, and keeps the fastest. */
  setAutotuning(enabled: boolean): void;
}

let attached: Bridge | undefined;
const operatorIds = new Map<string, number>();

export function attachBridge(loaded: Bridge): void {
  attached = loaded;
}

export function bridge(): Bridge {
  if (!attached) throw new Error("Await startEngine() before using tensors.");
  return attached;
}

/** `name` is a qualified name with its overload, such as `aten::add.Tensor`. */
export function operatorId(name: string): number {
  return operatorIds.getOrInsertComputed(name, () => {
    const [qualified = "", overload = ""] = name.split(".");
    return bridge().findOperator(qualified, overload);
  });
}

/** Hears of each operation after it has run. */
export type Listener = (name: string, args: readonly unknown[], result: unknown) => void;

let listener: Listener | undefined;

export function isRecording(): boolean {
  return listener !== undefined;
}

/** Runs `body`, and tells `hearer` of its operations. */
export function recording<T>(hearer: Listener | undefined, body: () => T): T {
  const before = listener;
  listener = hearer;
  try {
    return body();
  } finally {
    listener = before;
  }
}

/** Makes `body` one operation to a recording, which sees nothing of its inside. */
export function primitive<Result>(name: string, args: unknown[], body: () => Result): Result {
  const result = recording(undefined, body);
  listener?.(name, args, result);
  return result;
}

export function dispatch<Result>(name: string, args: unknown[]): Result {
  const result = bridge().callOperator(operatorId(name), args) as Result;
  listener?.(name, args, result);
  return result;
}
