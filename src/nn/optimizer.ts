import { groupsOf } from "../lists/group.js";
import { noGrad } from "../tensor/autograd.js";
import { DType, MemoryFormat } from "../tensor/dtype.js";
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

interface Slot {
  name: string;
  weight: Tensor;
  gradient: Tensor;
}

interface Guards {
  gradScale: Tensor;
  foundInf: Tensor;
}

/** Updates all parameters in one fused call for each rate and decay. */
export class Optimizer {
  readonly #momentum: State;
  readonly #variance: State;

  constructor(
    readonly parameters: State,
    private readonly settings: OptimizerSettings,
    /** The memory format of the four-dimensional parameters. */
    private readonly layout: MemoryFormat,
  ) {
    const zeroed = (): State =>
      noGrad(() => new Map([...parameters].map(([name, p]) => [name, p.zerosLike().keep()])));
    this.#momentum = zeroed();
    this.#variance = settings.kind === "adamw" ? zeroed() : new Map<string, Tensor>();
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
      const slots = [...this.parameters].flatMap(([name, weight], at): Slot[] => {
        // The fused kernels walk raw memory, so a gradient must lie exactly as its weight does.
        const memoryFormat = weight.shape.length === 4 ? this.layout : MemoryFormat.contiguous;
        const gradient = gradients[at]?.contiguous({ memoryFormat });
        return gradient ? [{ name, weight, gradient }] : [];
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
      const { weightDecay, rateShare } = this.settings;
      const shareOf = ({ name }: Slot): number => rateShare?.(name) ?? 1;
      const decayOf = ({ weight }: Slot): number => (weight.shape.length > 1 ? weightDecay : 0);
      for (const group of groupsOf(slots, (slot) => `${shareOf(slot)} ${decayOf(slot)}`)) {
        const [rate, decay] = [learningRate * shareOf(group[0]!), decayOf(group[0]!)];
        this.#update(group, { learningRate: rate, count, decay, guards });
      }
      return foundInf;
    });
  }

  #update(
    group: Slot[],
    step: { learningRate: number; count: number; decay: number; guards: Guards },
  ): void {
    const { learningRate: rate, count, decay, guards } = step;
    const weights = group.map(({ weight }) => weight);
    const gradients = group.map(({ gradient }) => gradient);
    const momentum = group.map(({ name }) => this.#momentum.get(name)!);
    if (this.settings.kind === "sgd") {
      fusedSgd_(
        weights,
        gradients,
        momentum,
        decay,
        SGD_MOMENTUM,
        rate,
        0,
        true,
        false,
        false,
        guards,
      );
      return;
    }
    const variance = group.map(({ name }) => this.#variance.get(name)!);
    const counter = full([], count, { dtype: DType.float32, device: weights[0]!.device });
    const counts = group.map(() => counter);
    const { beta1, beta2, eps } = ADAM;
    // prettier-ignore
    fusedAdamW_(weights, gradients, momentum, variance, [], counts, rate, beta1, beta2, decay, eps,
      false, false, guards);
  }

  state(): State {
    return new Map([
      ...withPrefix("momentum", this.#momentum),
      ...withPrefix("variance", this.#variance),
    ]);
  }

  dispose(): void {
    disposeState(this.state());
  }
}
