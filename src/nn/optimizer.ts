import { groupsOf } from "../lists/group.js";
import { noGrad } from "../tensor/autograd.js";
import { DType } from "../tensor/dtype.js";
import { foreachNorm, full, fusedAdamW_, fusedSgd_, stack } from "../tensor/operators.generated.js";
import type { Tensor } from "../tensor/tensor.js";
import { disposeState, type State, withPrefix } from "./module.js";

export const optimizerKinds = ["adamw", "sgd"] as const;

export interface OptimizerSettings {
  /** `sgd` is Nesterov's. */
  kind: (typeof optimizerKinds)[number];
  /** Applied to matrices and kernels, not to biases, normalisation or scalars. */
  weightDecay: number;
  /** Gradients with a greater joint norm are scaled down to it. */
  maxGradientNorm: number;
  /** A parameter's share of the learning rate; 1 if absent. */
  rateShare?: (name: string) => number;
}

const ADAM = { beta1: 0.9, beta2: 0.99, eps: 1e-8 };
const SGD_MOMENTUM = 0.937;

/** A parameter and its moments, each as one row in the order of its memory. */
interface Slot {
  weight: Tensor;
  moments: Tensor[];
  rateShare: number;
  decay: number;
}

interface Guards {
  gradScale: Tensor;
  foundInf: Tensor;
}

/** Kernels lie channels-last. The CPU's fused updates would copy them to and fro, unless told so. */
function inMemoryOrder(tensor: Tensor): Tensor {
  return tensor.shape.length === 4 ? tensor.permute([0, 2, 3, 1]) : tensor;
}

/** Updates the parameters of a placed network, in one fused call for each rate and decay. */
export class Optimizer {
  /** Momentum and, for AdamW, variance. */
  readonly #moments: [name: string, State][];
  readonly #slots: Slot[];

  constructor(
    readonly parameters: State,
    private readonly settings: OptimizerSettings,
  ) {
    this.#moments = (settings.kind === "adamw" ? ["momentum", "variance"] : ["momentum"]).map(
      (moment) => [
        moment,
        noGrad(() => new Map([...parameters].map(([name, p]) => [name, p.zerosLike().keep()]))),
      ],
    );
    const row = (tensor: Tensor): Tensor =>
      noGrad(() => inMemoryOrder(tensor.detach()).view([-1]).keep());
    this.#slots = [...parameters].map(([name, weight]) => ({
      weight: row(weight),
      moments: this.#moments.map(([, state]) => row(state.get(name)!)),
      rateShare: settings.rateShare?.(name) ?? 1,
      decay: weight.shape.length > 1 ? settings.weightDecay : 0,
    }));
  }

  /**
   * `gradients` follow the order of `parameters`, and `count` is 1 on the first step. They are
   * divided by `scale`. Returns a scalar: 1 where they or `loss` are not finite, and nothing has
   * then changed; otherwise 0. Nothing is read back from the device.
   */
  step(
    gradients: (Tensor | null)[],
    learningRate: number,
    count: number,
    { scale, loss }: { scale?: Tensor; loss?: Tensor } = {},
  ): Tensor {
    return noGrad(() => {
      const slots = this.#slots.flatMap((slot, at) => {
        const gradient = gradients[at] && inMemoryOrder(gradients[at]).contiguous().view([-1]);
        return gradient ? [{ ...slot, gradient }] : [];
      });
      const norm = stack(foreachNorm(slots.map(({ gradient }) => gradient))).norm();
      const foundInf = norm
        .add(loss ?? 0)
        .isFinite()
        .eq(0)
        .float();
      const excess = norm.div(this.settings.maxGradientNorm);
      const guards = {
        foundInf,
        gradScale: scale ? excess.maximum(scale) : excess.clamp({ min: 1 }),
      };
      for (const group of groupsOf(slots, ({ rateShare, decay }) => `${rateShare} ${decay}`)) {
        this.#update(group, learningRate * group[0]!.rateShare, count, guards);
      }
      return foundInf;
    });
  }

  #update(
    group: (Slot & { gradient: Tensor })[],
    rate: number,
    count: number,
    guards: Guards,
  ): void {
    const { decay } = group[0]!;
    const weights = group.map(({ weight }) => weight);
    const gradients = group.map(({ gradient }) => gradient);
    const momentum = group.map(({ moments }) => moments[0]!);
    if (this.settings.kind === "sgd") {
      // prettier-ignore
      fusedSgd_(weights, gradients, momentum, decay, SGD_MOMENTUM, rate, 0, true, false, false,
        guards);
      return;
    }
    const variance = group.map(({ moments }) => moments[1]!);
    const counter = full([], count, { dtype: DType.float32, device: weights[0]!.device });
    const counts = group.map(() => counter);
    const { beta1, beta2, eps } = ADAM;
    // prettier-ignore
    fusedAdamW_(weights, gradients, momentum, variance, [], counts, rate, beta1, beta2, decay, eps,
      false, false, guards);
  }

  state(): State {
    return new Map(this.#moments.flatMap(([moment, state]) => [...withPrefix(moment, state)]));
  }

  dispose(): void {
    for (const { weight, moments } of this.#slots)
      for (const row of [weight, ...moments]) row.dispose();
    disposeState(this.state());
  }
}
