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
  cuda: boolean;
  mps: boolean;
}

/** What native/bridge.cc exports. */
export interface Bridge {
  setWrapper(wrap: (handle: number) => Tensor): void;
  findOperator(name: string, overload: string): number;
  schemaOf(operator: number): Schema;
  /** An `undefined` argument takes the schema's default. */
  callOperator(operator: number, args: unknown[]): unknown;
  fromBytes(values: ArrayBufferView, shape: readonly number[], dtype: DType): Tensor;
  toBytes(tensor: Tensor): ArrayBuffer;
  describe(tensor: Tensor): TensorFacts;
  freeHandles(handles: number[]): void;
  liveTensors(): number;
  grad(output: Tensor, inputs: readonly Tensor[]): (Tensor | null)[];
  /** Returns the mode that was in force. */
  setGradMode(enabled: boolean): boolean;
  setThreads(count: number): void;
  setSeed(seed: number): void;
  hardware(): Hardware;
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
  let id = operatorIds.get(name);
  if (id === undefined) {
    const [qualified = "", overload = ""] = name.split(".");
    id = bridge().findOperator(qualified, overload);
    operatorIds.set(name, id);
  }
  return id;
}

export function dispatch<Result>(name: string, args: unknown[]): Result {
  return bridge().callOperator(operatorId(name), args) as Result;
}
