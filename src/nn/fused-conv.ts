import { noGrad } from "../tensor/autograd.js";
import { isRecording } from "../tensor/bridge.js";
import { oneDnnRuns } from "../tensor/runtime.js";
import { scope } from "../tensor/scope.js";
import type { Tensor } from "../tensor/tensor.js";
import { ByteMap } from "./byte-map.js";
import { int8Kernel } from "./int8-conv.js";
import { RangedLayer } from "./ranges.js";
import { suitsWinograd, winograd, winogradKernel } from "./winograd.js";

/** How a convolution walks its input, as [vertical, horizontal]. */
export interface ConvGeometry {
  stride: readonly number[];
  padding: readonly number[];
  dilation: readonly number[];
  groups: number;
}

export interface ConvWeights {
  weight: Tensor;
  bias: Tensor | null;
}

const ONE_DNN_NAMES = { silu: "swish", relu: "relu", none: "none" };
export type Activation = keyof typeof ONE_DNN_NAMES;

function activate(x: Tensor, activation: Activation): Tensor {
  return activation === "none" ? x : x[activation]();
}

/** Computes in the type of `x`; gradients return to the float32 weights through the cast. */
export function convolve(x: Tensor, { weight, bias }: ConvWeights, geometry: ConvGeometry): Tensor {
  if (suitsWinograd(x, weight.shape, geometry)) return winograd(x, winogradKernel(weight), bias);
  return x.conv2d(weight.cast(x.dtype), { bias: bias?.cast(x.dtype), ...geometry });
}

type Kernel = (x: Tensor) => Tensor;

/**
 * A layer that at inference is one convolution and an activation, whatever it is in training. Once
 * fused on a CPU, it is one oneDNN kernel with prepacked weights.
 */
export abstract class FusableConv extends RangedLayer {
  /** In int8. Without an activation a layer is a head, or its output has no floor. */
  protected readonly givesBytes: boolean;
  #kernels: Map<string, Kernel> | undefined;
  #owned: Tensor[] = [];
  #kernelShape: readonly number[] | undefined;

  constructor(
    readonly geometry: ConvGeometry,
    private readonly activation: Activation,
  ) {
    super();
    this.givesBytes = activation !== "none";
  }

  /** The one convolution that equals `unfused` at inference. */
  abstract folded(): ConvWeights;

  /** The layer before its activation. */
  protected abstract unfused(x: Tensor): Tensor;

  forward(x: Tensor): Tensor {
    if (!this.#kernels) return activate(this.unfused(x), this.activation);
    const isPacked = x.device === "cpu" && !isRecording();
    const key =
      x instanceof ByteMap
        ? [...new Set(x.steps)].join()
        : `${x.dtype} ${isPacked} ${this.#isTiled(x)}`;
    const y = this.#kernels.getOrInsertComputed(key, () =>
      noGrad(() => this.#kernelFor(x, isPacked)),
    )(x);
    this.watch?.(x, y);
    return y;
  }

  #isTiled(x: Tensor): boolean {
    if (x.device !== "cpu") return false;
    this.#kernelShape ??= noGrad(() => this.folded().weight.shape);
    return suitsWinograd(x, this.#kernelShape, this.geometry, { isPrepared: true });
  }

  #own(tensor: Tensor): Tensor {
    this.#owned.push(tensor.keep());
    return tensor;
  }

  /** The best packing depends on the input's shape, so it waits for the first input. */
  #kernelFor(sample: Tensor, isPacked: boolean): Kernel {
    const { geometry, activation, range, givesBytes } = this;
    const folded = this.folded();
    const weight = folded.weight.detach().cast(sample.dtype);
    const bias = folded.bias && this.#own(folded.bias.detach().cast(sample.dtype));
    if (!isPacked || !oneDnnRuns(sample.dtype)) {
      this.#own(weight);
      return (x) => activate(x.conv2d(weight, { bias, ...geometry }), activation);
    }
    const name = ONE_DNN_NAMES[activation];
    if (range) {
      const conv = { weight, bias, ...geometry, range, activation: name, givesBytes };
      return int8Kernel(conv, sample, (tensor) => this.#own(tensor));
    }
    if (this.#isTiled(sample)) {
      const kernel = this.#own(winogradKernel(weight));
      return (x) => scope(() => activate(winograd(x, kernel, bias), activation));
    }
    const packed = this.#own(weight.packConvWeight({ ...geometry, inputSize: sample.shape }));
    const { padding, stride, dilation, groups } = geometry;
    return (x) => x.fusedConv(packed, bias, padding, stride, dilation, groups, name, [], "");
  }

  protected override setFused(fused: boolean): void {
    for (const tensor of this.#owned.splice(0)) tensor.dispose();
    this.#kernels = fused ? new Map() : undefined;
  }
}
