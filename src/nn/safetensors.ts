import { createHash } from "node:crypto";
import { open, readFile } from "node:fs/promises";
import { z } from "zod";
import { writeAtomic } from "../files/atomic.js";
import { InputError } from "../files/errors.js";
import { parseJson } from "../files/json.js";
import { DType } from "../tensor/dtype.js";
import { fromBytes } from "../tensor/tensor.js";
import type { State } from "./module.js";

// The format: the header's length in 8 bytes, a JSON header, then the tensors' bytes.
const LENGTH_BYTES = 8;
const MAX_HEADER_BYTES = 100e6;
const elementTypes = {
  F32: { dtype: DType.float32, bytes: 4 },
  F16: { dtype: DType.float16, bytes: 2 },
  BF16: { dtype: DType.bfloat16, bytes: 2 },
  I64: { dtype: DType.int64, bytes: 8 },
};

/** How the files begin that are most often given in place of a model. */
const MISTAKES: [RegExp, string][] = [
  [/^version /, "this is a Git LFS pointer, not the model. Fetch it with `git lfs pull`."],
  [/^PK/, "this is a zip archive or a PyTorch .pt file. Give a model that Plumule trained."],
];

function isKnown(dtype: string): dtype is keyof typeof elementTypes {
  return Object.hasOwn(elementTypes, dtype);
}

const count = z.int().nonnegative();
const entrySchema = z
  .object({
    dtype: z.string(),
    shape: z.array(count),
    data_offsets: z.tuple([count, count]),
  })
  .refine(
    ({ dtype, shape, data_offsets: [start, end] }) =>
      !isKnown(dtype) ||
      end - start === shape.reduce((product, n) => product * n, elementTypes[dtype].bytes),
  );
const headerSchema = z
  .object({ __metadata__: z.record(z.string(), z.string()).default({}) })
  .catchall(entrySchema);

export interface SafetensorsHeader {
  metadata: Record<string, string>;
  entries: Record<string, z.output<typeof entrySchema>>;
  dataStart: number;
}

/** Reads no tensor, so it needs no engine. */
export async function readSafetensorsHeader(path: string): Promise<SafetensorsHeader> {
  const file = await open(path).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ENOENT" ? new InputError(`${path}: there is no such file.`) : error;
  });
  const foreign = new InputError(`${path}: this is not a safetensors file. Give a trained model.`);
  const cutShort = new InputError(`${path}: this file is cut short. Copy it again.`);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw foreign;
    const lead = (await file.read(Buffer.alloc(LENGTH_BYTES + 1), 0, LENGTH_BYTES + 1, 0)).buffer;
    const length = Number(lead.readBigUInt64LE());
    if (length <= MAX_HEADER_BYTES && stats.size <= LENGTH_BYTES) throw cutShort;
    if (length > MAX_HEADER_BYTES || lead.toString("latin1", LENGTH_BYTES) !== "{") {
      const [, mistake] = MISTAKES.find(([start]) => start.test(lead.toString("latin1"))) ?? [];
      throw mistake ? new InputError(`${path}: ${mistake}`) : foreign;
    }
    const dataStart = LENGTH_BYTES + length;
    if (dataStart > stats.size) throw cutShort;
    const { buffer } = await file.read(Buffer.alloc(length), 0, length, LENGTH_BYTES);
    const { __metadata__: metadata, ...entries } = headerSchema.parse(parseJson(buffer));
    const ends = Object.values(entries).map((entry) => dataStart + entry.data_offsets[1]);
    if (ends.some((end) => end > stats.size)) throw cutShort;
    return { metadata, entries, dataStart };
  } catch (error) {
    throw error instanceof SyntaxError || error instanceof z.ZodError ? foreign : error;
  } finally {
    await file.close();
  }
}

function digestOfBlocks(blocks: readonly Uint8Array[]): string {
  return blocks.reduce((hash, block) => hash.update(block), createHash("sha256")).digest("hex");
}

/** The caller owns the tensors. */
export async function readSafetensors(path: string): Promise<State> {
  const { metadata, entries, dataStart } = await readSafetensorsHeader(path);
  const strange = Object.values(entries).find(({ dtype }) => !isKnown(dtype));
  if (strange) {
    throw new InputError(
      `${path}: it holds ${strange.dtype} numbers. Give weights in F32, F16 or BF16.`,
    );
  }
  const data = (await readFile(path)).subarray(dataStart);
  // A copy that broke off may have its full length, and weights of zero would find nothing.
  if (metadata.dataDigest && metadata.dataDigest !== digestOfBlocks([data])) {
    throw new InputError(`${path}: its weights have changed since it was written. Copy it again.`);
  }
  return new Map(
    Object.entries(entries).map(([name, { dtype, shape, data_offsets: offsets }]) => [
      name,
      fromBytes(
        data.subarray(...offsets),
        shape,
        elementTypes[dtype as keyof typeof elementTypes].dtype,
      ).keep(),
    ]),
  );
}

export async function writeSafetensors(
  path: string,
  state: State,
  metadata: Record<string, string>,
): Promise<void> {
  const header: Record<string, unknown> = {};
  let end = 0;
  const blocks = [...state].map(([name, tensor]) => {
    const dtype = Object.entries(elementTypes).find(([, type]) => type.dtype === tensor.dtype)?.[0];
    if (!dtype) throw new TypeError(`${name} has an element type that cannot be saved.`);
    const bytes = tensor.bytes();
    header[name] = { dtype, shape: tensor.shape, data_offsets: [end, (end += bytes.length)] };
    return bytes;
  });
  const json = Buffer.from(
    JSON.stringify({
      __metadata__: { ...metadata, dataDigest: digestOfBlocks(blocks) },
      ...header,
    }),
  );
  // Spaces align the data, as the format advises.
  const padding = Buffer.alloc(-json.length & 7, " ");
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeBigUInt64LE(BigInt(json.length + padding.length));
  await writeAtomic(path, Buffer.concat([length, json, padding, ...blocks]));
}
