// The feature maps of int8 inference.
import type { TensorFacts } from "../tensor/bridge.js";
import { DType } from "../tensor/dtype.js";
import { cat } from "../tensor/operators.generated.js";
import { scope } from "../tensor/scope.js";
import { floatTensor, Tensor } from "../tensor/tensor.js";

/** The byte that means 0. All maps share it, so that they join as they are. SiLU dips just below. */
export const ZERO_BYTE = 10;

/**
 * A map of [B, C, H, W] that is held in bytes. It is split, pooled, enlarged, joined and convolved
 * as bytes. To every other operator it is a float32 tensor, so no network needs to know of it.
 */
export class ByteMap extends Tensor {
  /** Takes `stored` over. `steps` has what one more in a byte is worth, for each channel. */
  constructor(
    readonly stored: Tensor,
    readonly steps: readonly number[],
  ) {
    super(stored.keep().handle);
  }

  override get handle(): number {
    const floats = (): Tensor =>
      this.stored
        .float()
        .add_(-ZERO_BYTE)
        .mul_(floatTensor(this.steps, [this.steps.length, 1, 1]));
    return scope(floats).handle;
  }

  protected override describe(): TensorFacts {
    return { ...this.stored.facts, dtype: DType.float32 };
  }

  override chunk(count: number, options: { dim?: number } = {}): Tensor[] {
    if (options.dim !== 1) return super.chunk(count, options);
    const steps = [...this.steps];
    return this.stored
      .chunk(count, options)
      .map((part) => new ByteMap(part, steps.splice(0, part.size(1))));
  }

  override maxPool2d(...args: Parameters<Tensor["maxPool2d"]>): Tensor {
    // libtorch pools bytes only in maps of under 128 cells.
    return new ByteMap(
      this.stored
        .float()
        .maxPool2d(...args)
        .cast(DType.uint8),
      this.steps,
    );
  }

  override upsampleNearest2d(...args: Parameters<Tensor["upsampleNearest2d"]>): Tensor {
    return new ByteMap(this.stored.upsampleNearest2d(...args), this.steps);
  }
}

/** One map with the channels of all. */
export function joinMaps(maps: readonly Tensor[]): Tensor {
  if (!maps.every((map) => map instanceof ByteMap)) return cat(maps, { dim: 1 });
  return new ByteMap(
    cat(
      maps.map((map) => map.stored),
      { dim: 1 },
    ),
    maps.flatMap(({ steps }) => steps),
  );
}
