import type { Tensor } from "../tensor/tensor.js";
import { type Initial, initialize, uniformParameter } from "./initial.js";
import { Module } from "./module.js";

export class Linear extends Module {
  readonly weight: Tensor;
  readonly bias: Tensor;
  #isFused = false;
  /** While fused, the weight in the type of the last input. */
  #cast: Tensor | undefined;

  constructor(from: number, to: number, initial?: Initial) {
    super();
    this.weight = uniformParameter([to, from], from);
    this.bias = uniformParameter([to], from);
    initialize(this.weight, this.bias, initial);
  }

  forward(x: Tensor): Tensor {
    if (this.#isFused && this.#cast?.dtype !== x.dtype) {
      this.#cast?.dispose();
      this.#cast = this.weight.detach().cast(x.dtype).keep();
    }
    return x.linear(this.#cast ?? this.weight.cast(x.dtype), { bias: this.bias.cast(x.dtype) });
  }

  protected override setFused(fused: boolean): void {
    this.#cast?.dispose();
    [this.#isFused, this.#cast] = [fused, undefined];
  }
}

/** Linear layers through the given widths, with ReLU between them. */
export class Perceptron extends Module {
  readonly layers: Linear[];

  constructor(widths: readonly number[], last?: Initial) {
    super();
    this.layers = widths
      .slice(1)
      .map((to, at) => new Linear(widths[at]!, to, at === widths.length - 2 ? last : undefined));
  }

  forward(x: Tensor): Tensor {
    return this.layers.reduce((y, layer, at) => layer.forward(at === 0 ? y : y.relu()), x);
  }
}
