import { noGrad } from "../tensor/autograd.js";
import { MemoryFormat } from "../tensor/dtype.js";
import { foreachCopy_ } from "../tensor/operators.generated.js";
import type { Runtime } from "../tensor/runtime.js";
import { scope } from "../tensor/scope.js";
import { Tensor } from "../tensor/tensor.js";
import { Replays } from "./replays.js";

/** Tensors by their dotted field paths, such as `layers.2.conv.weight`. */
export type State = Map<string, Tensor>;

/** Makes a tensor a trained weight, which the module that holds it owns. */
export function parameter(tensor: Tensor): Tensor {
  return scope(() => tensor.detach().requiresGrad_().keep());
}

/**
 * A part of a network. Its public fields name its state: a field may hold a tensor (a parameter
 * if it requires a gradient, otherwise a buffer), a module or an array of modules.
 */
export abstract class Module {
  #training = true;
  #replays: Replays | undefined;

  get training(): boolean {
    return this.#training;
  }

  /** This module and all below it, each with the prefix of its tensors' names. */
  *modules(prefix = ""): Generator<[string, Module]> {
    yield [prefix, this];
    for (const [field, value] of Object.entries(this)) {
      if (value instanceof Module) yield* value.modules(`${prefix}${field}.`);
      if (!Array.isArray(value)) continue;
      for (const [index, item] of value.entries()) {
        if (item instanceof Module) yield* item.modules(`${prefix}${field}.${index}.`);
      }
    }
  }

  #ownTensors(): [string, Tensor][] {
    return Object.entries(this).filter(
      (entry): entry is [string, Tensor] => entry[1] instanceof Tensor,
    );
  }

  state(): State {
    return new Map(
      [...this.modules()].flatMap(([prefix, module]) =>
        module.#ownTensors().map(([field, tensor]) => [prefix + field, tensor] as const),
      ),
    );
  }

  parameters(): State {
    return new Map([...this.state()].filter(([, tensor]) => tensor.requiresGrad));
  }

  parameterCount(): number {
    return [...this.parameters().values()].reduce((sum, tensor) => sum + tensor.count, 0);
  }

  setTraining(training: boolean): this {
    for (const [, module] of this.modules()) module.#training = training;
    return this;
  }

  /** Moves every tensor to the runtime's device, and lays kernels out channels-last. Do this before making an optimizer. */
  place({ device }: Runtime): this {
    for (const [, module] of this.modules()) {
      for (const [field, tensor] of module.#ownTensors()) {
        const memoryFormat =
          tensor.shape.length === 4 ? MemoryFormat.channelsLast : MemoryFormat.contiguous;
        noGrad(() => {
          const moved = tensor.to(device, tensor.dtype, { memoryFormat, copy: true });
          Reflect.set(module, field, tensor.requiresGrad ? parameter(moved) : moved.keep());
        });
        tensor.dispose();
      }
    }
    return this;
  }

  /** Lets this network and those in it repeat their work as CUDA graphs. Drops any that they have. */
  useGraphs(): this {
    for (const [, module] of this.modules()) {
      module.#replays?.clear();
      module.#replays ??= new Replays(() => [...module.parameters().values()]);
    }
    return this;
  }

  /**
   * A stretch of the forward pass whose kernels follow from the shape of `images` alone, and that
   * reads nothing back. What it returns is plain data.
   */
  protected repeatable<Out>(stretch: string, images: Tensor, body: (images: Tensor) => Out): Out {
    if (!this.#replays) return body(images);
    return this.#replays.run(`${stretch} ${this.#training}`, images, body);
  }

  /** Lets a layer prepare a faster form of itself from its present weights, or drop that form. */
  protected setFused?(fused: boolean): void;

  /** For inference, until `unfuse`. Weights that change meanwhile are not seen. */
  fuse(): this {
    this.#replays?.clear();
    for (const [, module] of this.modules()) noGrad(() => module.setFused?.(true));
    return this;
  }

  unfuse(): this {
    for (const [, module] of this.modules()) {
      module.#replays?.clear();
      module.setFused?.(false);
    }
    return this;
  }

  dispose(): void {
    this.unfuse();
    disposeState(this.state());
  }
}

export function disposeState(state: State): void {
  for (const tensor of state.values()) tensor.dispose();
}

export function withPrefix(prefix: string, state: State): State {
  return new Map([...state].map(([name, tensor]) => [`${prefix}.${name}`, tensor]));
}

/** Every name that is missing, extra or misshapen in `source`; empty where it fits `target`. */
export function stateFaults(target: State, source: State): string[] {
  const faults = [...source.keys()].filter((name) => !target.has(name)).map((n) => `${n} is extra`);
  for (const [name, { shape }] of target) {
    const given = source.get(name)?.shape;
    if (!given) faults.push(`${name} is missing`);
    else if (given.join() !== shape.join()) {
      faults.push(`${name} is [${given.join()}], not [${shape.join()}]`);
    }
  }
  return faults;
}

export function copyState(target: State, source: State): void {
  const faults = stateFaults(target, source);
  if (faults.length > 0) throw new Error(`The weights do not fit: ${faults.join("; ")}.`);
  noGrad(() => {
    const from = [...target].map(([name, { device, dtype }]) =>
      source.get(name)!.to(device, dtype),
    );
    foreachCopy_([...target.values()], from);
  });
}
