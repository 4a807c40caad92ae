import { DType } from "../../tensor/dtype.js";
import { Tensor } from "../../tensor/tensor.js";
import type { Attribute, Constant, Node } from "./protobuf.js";

/** A value's name, a tensor, a float, a list of whole numbers, or an optional input left out. */
export type Operand = string | Tensor | number | readonly number[] | null | undefined;

/** An ONNX graph in the making. A tensor that does not stem from the input becomes a constant. */
export class Graph {
  readonly nodes: Node[] = [];
  readonly constants: Constant[] = [];
  /** By tensor handle. */
  readonly #variables = new Map<number, string>();
  readonly #constants = new Map<number, string>();

  bind(tensor: Tensor, name: string): void {
    this.#variables.set(tensor.handle, name);
  }

  isVariable(value: unknown): boolean {
    if (Array.isArray(value)) return value.some((item) => this.isVariable(item));
    return value instanceof Tensor && this.#variables.has(value.handle);
  }

  #constant(dtype: DType, shape: readonly number[], bytes: Uint8Array): string {
    const name = `c${this.constants.length}`;
    this.constants.push({ name, dtype, shape, bytes });
    return name;
  }

  /** Whole numbers, or with no `shape` a single one. */
  wholes(values: readonly number[], shape: readonly number[] = []): string {
    return this.#constant(
      DType.int64,
      shape,
      new Uint8Array(BigInt64Array.from(values, BigInt).buffer),
    );
  }

  nameOf(operand: Operand): string {
    if (typeof operand === "string") return operand;
    if (operand === null || operand === undefined) return "";
    if (typeof operand === "number")
      return this.#constant(DType.float32, [], new Uint8Array(Float32Array.of(operand).buffer));
    if (!(operand instanceof Tensor)) return this.wholes(operand, [operand.length]);
    const { handle, dtype, shape } = operand;
    const name =
      this.#variables.get(handle) ??
      this.#constants.get(handle) ??
      this.#constant(dtype, shape, operand.bytes());
    if (!this.#variables.has(handle)) this.#constants.set(handle, name);
    return name;
  }

  addMany(
    count: number,
    type: string,
    operands: Operand[],
    attributes: Record<string, Attribute> = {},
  ): string[] {
    const inputs = operands.map((operand) => this.nameOf(operand));
    const outputs = Array.from({ length: count }, (_, at) => `v${this.nodes.length}_${at}`);
    this.nodes.push({ type, inputs, outputs, attributes });
    return outputs;
  }

  add(type: string, operands: Operand[], attributes?: Record<string, Attribute>): string {
    return this.addMany(1, type, operands, attributes)[0]!;
  }

  reshape(operand: Operand, shape: readonly number[]): string {
    return this.add("Reshape", [operand, shape]);
  }

  select(operand: Operand, axis: number, index: number): string {
    return this.add("Gather", [operand, this.wholes([index])], { axis });
  }

  /** The indices of the boxes that survive, best first. `boxes` is [N, 4] and `scores` [N]. */
  suppress(boxes: Operand, scores: Operand, iou: number, limit: number): string {
    const inputs = [
      this.reshape(boxes, [1, -1, 4]),
      this.reshape(scores, [1, 1, -1]),
      [limit],
      iou,
      0,
    ];
    return this.select(this.add("NonMaxSuppression", inputs), 1, 2);
  }

  expose(operand: Operand, name: string): void {
    this.nodes.push({
      type: "Identity",
      inputs: [this.nameOf(operand)],
      outputs: [name],
      attributes: {},
    });
  }
}
