// KD-SSGD's branch-adaptive weighting (equations 12 to 15):
// total = sum of exp(-l) * exp(r / T) * L + REGULARIZATION * l, over the branches.
import { Module, parameter } from "../nn/module.js";
import { noGrad } from "../tensor/autograd.js";
import { zeros } from "../tensor/operators.generated.js";
import { scope } from "../tensor/scope.js";
import type { Tensor } from "../tensor/tensor.js";

const TEMPERATURE = 2;
const REGULARIZATION = 0.5;
const RATIO = { least: 0.5, most: 2 };
/** A weight tends to REGULARIZATION / L, which a vanishing loss would make endless. */
const MOST_LOG_VARIANCE = 4;

export class BranchWeights<Branch extends string> extends Module {
  /** [branches]: l, the logarithm of each one's variance. */
  readonly logVariances: Tensor;
  /** Each branch's last two losses, the latest first. */
  recent: Partial<Record<Branch, number[]>> = {};

  constructor(private readonly branches: readonly Branch[]) {
    super();
    this.logVariances = scope(() => parameter(zeros([branches.length])));
  }

  observe(branch: Branch, loss: number): void {
    this.recent[branch] = [loss, ...(this.recent[branch] ?? [])].slice(0, 2);
  }

  /** r: over 1 for a branch whose loss is rising. */
  #ratio(branch: Branch): number {
    const [last = NaN, before = NaN] = this.recent[branch] ?? [];
    const ratio = last / before;
    return Number.isNaN(ratio) ? 1 : Math.min(RATIO.most, Math.max(RATIO.least, ratio));
  }

  /** Call before a step's terms. Unlike a clamp within them, it leaves a gradient at the bounds. */
  bound(): void {
    const bounds = { min: -MOST_LOG_VARIANCE, max: MOST_LOG_VARIANCE };
    noGrad(() => void this.logVariances.clamp_(bounds));
  }

  term(branch: Branch, loss: Tensor): Tensor {
    const logVariance = this.logVariances.select(0, this.branches.indexOf(branch));
    const pace = Math.exp(this.#ratio(branch) / TEMPERATURE);
    return logVariance.neg().exp().mul(loss).mul(pace).add(logVariance.mul(REGULARIZATION));
  }
}
