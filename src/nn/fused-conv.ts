import type { DType } from "../tensor/dtype.js";
import { oneDnnRuns } from "../tensor/runtime.js";
import { scope } from "../tensor/scope.js";
import type { Tensor } from "../tensor/tensor.js";
import type { ConvGeometry } from "./conv.js";

type Kernel = (x: Tensor) => Tensor;

/** Convolution, bias and SiLU for inference: one oneDNN kernel with prepacked weights, on a CPU. */
export class FusedConvSilu {
  readonly #owned: Tensor[];
  readonly #kernels = new Map<DType, Kernel>();

  constructor(
    private readonly folded: { weight: Tensor; bias: Tensor },
    private readonly geometry: ConvGeometry,
  ) {
    this.#owned = [folded.weight.keep(), folded.bias.keep()];
  }

  #own(tensor: Tensor): Tensor {
    this.#owned.push(tensor.keep());
    return tensor;
  }

  /** The best packing depends on the input's shape, so it waits for the first input. */
  #kernelFor(sample: Tensor): Kernel {
    const { padding, stride, dilation, groups } = this.geometry;
    const weight = this.folded.weight.cast(sample.dtype);
    const bias = this.#own(this.folded.bias.cast(sample.dtype));
    if (sample.device !== "cpu" || !oneDnnRuns(sample.dtype)) {
      this.#own(weight);
      return (x) => x.conv2d(weight, { bias, ...this.geometry }).silu();
    }
    const packed = this.#own(weight.packConvWeight({ ...this.geometry, inputSize: sample.shape }));
    return (x) => x.fusedConv(packed, bias, padding, stride, dilation, groups, "swish", [], "");
  }

  forward(x: Tensor): Tensor {
    let kernel = this.#kernels.get(x.dtype);
    if (!kernel) this.#kernels.set(x.dtype, (kernel = scope(() => this.#kernelFor(x))));
    return kernel(x);
  }

  dispose(): void {
    for (const tensor of this.#owned) tensor.dispose();
  }
}
