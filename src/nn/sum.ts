import { floatTensor, type Tensor } from "../tensor/tensor.js";
import { ByteMap, joinMaps } from "./byte-map.js";
import { geometryOf } from "./conv.js";
import { type ConvWeights, convolve, FusableConv } from "./fused-conv.js";

/** Adds two maps. No operator adds bytes of different steps, so in int8 it is a 1x1 convolution. */
export class Sum extends FusableConv {
  protected override readonly givesBytes = true;
  #channels = 0;

  constructor() {
    super(geometryOf({}), "none");
  }

  folded(): ConvWeights {
    const count = this.#channels;
    const ones = new Float32Array(2 * count * count);
    for (let row = 0; row < 2 * count; row++) ones[row * count + (row >> 1)] = 1;
    return { weight: floatTensor(ones, [count, 2 * count, 1, 1]), bias: null };
  }

  protected unfused(joined: Tensor): Tensor {
    return convolve(joined, this.folded(), this.geometry);
  }

  of(a: Tensor, b: Tensor): Tensor {
    this.#channels = a.size(1);
    if (a instanceof ByteMap && b instanceof ByteMap) return this.forward(joinMaps([a, b]));
    const sum = a.add(b);
    this.watch?.(a, sum);
    return sum;
  }
}
