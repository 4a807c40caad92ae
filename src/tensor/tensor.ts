import { bridge, primitive, type TensorFacts } from "./bridge.js";
import { supplied } from "./constants.js";
import { DType } from "./dtype.js";
import { TensorOperators } from "./operators.generated.js";
import { scope } from "./scope.js";

/** A handle on a libtorch tensor. Its operators are generated; scopes free it. */
export class Tensor extends TensorOperators {
  #facts: TensorFacts | undefined;

  protected describe(): TensorFacts {
    return bridge().describe(this);
  }

  get facts(): TensorFacts {
    return (this.#facts ??= this.describe());
  }

  get shape(): readonly number[] {
    return this.facts.shape;
  }

  get dtype(): DType {
    return this.facts.dtype;
  }

  get device(): string {
    return this.facts.device;
  }

  get requiresGrad(): boolean {
    return this.facts.requiresGrad;
  }

  get count(): number {
    return this.shape.reduce((product, length) => product * length, 1);
  }

  /** The length of one dimension; negative ones count from the end. */
  size(dim: number): number {
    const length = this.shape.at(dim);
    if (length === undefined)
      throw new RangeError(`No dimension ${dim} in [${this.shape.join()}].`);
    return length;
  }

  float(): Tensor {
    return this.cast(DType.float32);
  }

  private read(): ArrayBuffer {
    return primitive("plumule::read", [this], () => bridge().toBytes(this));
  }

  /** The elements in row-major order, as stored. */
  bytes(): Uint8Array {
    return new Uint8Array(this.read());
  }

  floats(): Float32Array {
    return scope(() => new Float32Array(this.float().read()));
  }

  /** For indices and counts, which float32 would round above 16 million. */
  integers(): Int32Array {
    return scope(() => new Int32Array(this.cast(DType.int32).read()));
  }
}

export function fromBytes(
  bytes: ArrayBufferView,
  shape: readonly number[],
  dtype: DType,
  device = "cpu",
): Tensor {
  return supplied(() => bridge().fromBytes(bytes, shape, dtype, device));
}

export function floatTensor(
  values: Float32Array | readonly number[],
  shape: readonly number[] = [values.length],
  device = "cpu",
): Tensor {
  const packed = values instanceof Float32Array ? values : new Float32Array(values);
  return fromBytes(packed, shape, DType.float32, device);
}

/** A one-dimensional int64 tensor, as indexing operators need. */
export function indexTensor(values: readonly number[], device = "cpu"): Tensor {
  const packed = new Int32Array(values);
  return scope(() => fromBytes(packed, [values.length], DType.int32, device).cast(DType.int64));
}

export function liveTensors(): number {
  return bridge().liveTensors();
}
