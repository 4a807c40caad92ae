// A pass of a network, and its backward pass, as CUDA graphs: one launch each instead of hundreds.
import { deferGradients, noGrad } from "./autograd.js";
import { bridge } from "./bridge.js";
import { supplying } from "./constants.js";
import { scope, type Synchronous, tensorsIn } from "./scope.js";
import { Tensor } from "./tensor.js";

/** What native/graphs.cc exports. */
export interface GraphAddon {
  capture<T>(id: number, work: () => T, poolSharer?: number): T;
  replay(id: number): void;
  forget(id: number): void;
}

let addon: GraphAddon | undefined;
let nextId = 0;

export function attachGraphs(loaded: GraphAddon): void {
  addon = loaded;
}

export function hasGraphs({ device }: Tensor): boolean {
  return addon !== undefined && device.startsWith("cuda");
}

/** A copy of arrays and plain objects, with each tensor replaced. */
function mapTensors<T>(value: T, replace: (tensor: Tensor) => Tensor): T {
  if (value instanceof Tensor) return replace(value) as T;
  if (tensorsIn(value).length === 0) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => mapTensors(item, replace)) as T;
  return Object.fromEntries(
    Object.entries(value as object).map(([key, item]) => [key, mapTensors(item, replace)]),
  ) as T;
}

/** Its tensors stay at fixed addresses, which every replay writes anew. */
export class Graph<Out> {
  readonly #forwardId = nextId++;
  readonly #backwardId = nextId++;
  readonly #owned: Tensor[] = [];
  readonly #constants: Tensor[] = [];
  #input!: Tensor;
  #output!: Out;
  /** The gradient of each output that has one, and what follows from those for each weight. */
  readonly #seeds = new Map<Tensor, Tensor>();
  #slopes: (Tensor | null)[] = [];
  /** Between a replay and its backward pass, which needs the activations as they are. */
  #isBusy = false;

  /** `weights` is empty for a pass without gradients. */
  constructor(private readonly weights: readonly Tensor[]) {}

  get isBusy(): boolean {
    return this.#isBusy;
  }

  #own(tensor: Tensor): Tensor {
    this.#owned.push(tensor.keep());
    return tensor;
  }

  /** An ordinary pass, whose tensors of host data are kept for the recording. */
  rehearse(sample: Tensor, body: (input: Tensor) => Out): Out {
    const keep = (upload: () => Tensor): Tensor => {
      this.#constants.push(this.#own(upload()));
      return this.#constants.at(-1)!.detach();
    };
    return supplying(keep, () => body(sample));
  }

  /** Runs no kernel. */
  record(sample: Tensor, body: (input: Tensor) => Out): void {
    scope(() => {
      this.#input = this.#own(sample.clone());
      const output = addon!.capture(this.#forwardId, () =>
        supplying(
          () => this.#constants.shift()!.detach(),
          () => scope<Out>(() => body(this.#input) as Synchronous<Out>),
        ),
      );
      const taught: Tensor[] = [];
      this.#output = mapTensors(output, (tensor) => {
        const fixed = this.#own(tensor.detach());
        if (tensor.requiresGrad) {
          taught.push(tensor);
          this.#seeds.set(fixed, this.#own(fixed.zerosLike()));
        }
        return fixed;
      });
      if (taught.length === 0) return;
      const backward = (): (Tensor | null)[] =>
        bridge().grad(taught, this.weights, [...this.#seeds.values()]);
      this.#slopes = addon!
        .capture(this.#backwardId, backward, this.#forwardId)
        .map((slope) => slope && this.#own(slope));
    });
  }

  replay(input: Tensor): Out {
    this.#input.copy_(input);
    addon!.replay(this.#forwardId);
    if (this.#seeds.size === 0) return mapTensors(this.#output, (fixed) => fixed.clone());
    const ends: Tensor[] = [];
    const output = mapTensors(this.#output, (fixed) => {
      if (!this.#seeds.has(fixed)) return fixed.clone();
      ends.push(fixed.detach().requiresGrad_().keep());
      return ends.at(-1)!;
    });
    this.#isBusy = true;
    deferGradients({ ends, backward: (slopes) => this.#backward(slopes) });
    return output;
  }

  #backward(given: (Tensor | null)[]): Map<Tensor, Tensor | null> {
    noGrad(() => {
      [...this.#seeds.values()].forEach((seed, at) =>
        given[at] ? seed.copy_(given[at]) : seed.fill_(0),
      );
    });
    addon!.replay(this.#backwardId);
    this.#isBusy = false;
    return new Map(this.weights.map((weight, at) => [weight, this.#slopes[at]!]));
  }

  dispose(): void {
    for (const tensor of this.#owned.splice(0)) tensor.dispose();
    for (const id of [this.#backwardId, this.#forwardId]) addon!.forget(id);
  }
}
