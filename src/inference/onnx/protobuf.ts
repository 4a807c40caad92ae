// The few messages of onnx.proto that a graph needs, by their field numbers.
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { DType } from "../../tensor/dtype.js";

const IR_VERSION = 8;
const OPSET = 17;

const ELEMENT_TYPES = new Map<DType, number>([
  [DType.float32, 1],
  [DType.int64, 7],
  [DType.bool, 9],
]);

export function elementType(dtype: DType): number {
  const code = ELEMENT_TYPES.get(dtype);
  if (code === undefined) throw new TypeError(`Element type ${dtype} cannot be exported.`);
  return code;
}

/** A number is a whole one. */
export type Attribute = number | string | readonly number[] | { float: number };

export interface Node {
  type: string;
  inputs: string[];
  outputs: string[];
  attributes: Record<string, Attribute>;
}

/** A name in a shape is a length that varies. */
export interface Port {
  name: string;
  dtype: DType;
  shape: readonly (number | string)[];
}

export interface Constant extends Port {
  shape: readonly number[];
  bytes: Uint8Array;
}

export interface GraphParts {
  nodes: Node[];
  constants: Constant[];
  inputs: Port[];
  outputs: Port[];
}

/** A field's number and its value: whole numbers, text, bytes, a float, or a message's fields. */
type Field = [number, number | string | Uint8Array | { float: number } | Field[]];

function write(writer: BinaryWriter, fields: readonly Field[]): BinaryWriter {
  for (const [number, value] of fields) {
    if (typeof value === "number") writer.tag(number, WireType.Varint).int64(value);
    else if (typeof value === "string") writer.tag(number, WireType.LengthDelimited).string(value);
    else if (value instanceof Uint8Array) writer.tag(number, WireType.LengthDelimited).bytes(value);
    else if (Array.isArray(value))
      write(writer.tag(number, WireType.LengthDelimited).fork(), value).join();
    else writer.tag(number, WireType.Bit32).float(value.float);
  }
  return writer;
}

function each(number: number, values: readonly Field[1][]): Field[] {
  return values.map((value) => [number, value]);
}

function attributeFields([name, value]: [string, Attribute]): Field[] {
  const typed = (type: number, fields: Field[]): Field[] => [[1, name], ...fields, [20, type]];
  if (typeof value === "number") return typed(2, [[3, value]]);
  if (typeof value === "string") return typed(3, [[4, value]]);
  return "float" in value ? typed(1, [[2, value]]) : typed(7, each(8, value));
}

function nodeFields({ type, inputs, outputs, attributes }: Node): Field[] {
  return [
    ...each(1, inputs),
    ...each(2, outputs),
    [4, type],
    ...each(5, Object.entries(attributes).map(attributeFields)),
  ];
}

function constantFields({ name, dtype, shape, bytes }: Constant): Field[] {
  return [...each(1, shape), [2, elementType(dtype)], [8, name], [9, bytes]];
}

function portFields({ name, dtype, shape }: Port): Field[] {
  const dimensions = shape.map((length): Field[] => [[typeof length === "number" ? 1 : 2, length]]);
  const tensorType: Field[] = [
    [1, elementType(dtype)],
    [2, each(1, dimensions)],
  ];
  return [
    [1, name],
    [2, [[1, tensorType]]],
  ];
}

export function encodeModel(
  { nodes, constants, inputs, outputs }: GraphParts,
  metadata: Record<string, string>,
): Uint8Array {
  const graph: Field[] = [
    ...each(1, nodes.map(nodeFields)),
    [2, "detector"],
    ...each(5, constants.map(constantFields)),
    ...each(11, inputs.map(portFields)),
    ...each(12, outputs.map(portFields)),
  ];
  const properties = Object.entries(metadata).map(([key, value]): Field[] => [
    [1, key],
    [2, value],
  ]);
  return write(new BinaryWriter(), [
    [1, IR_VERSION],
    [2, "plumule"],
    [7, graph],
    [8, [[2, OPSET]]],
    ...each(14, properties),
  ]).finish();
}
