import type { PhotoStore } from "../augment/photo-store.js";
import { renderViews } from "../augment/render.js";
import type { TrainingView } from "../augment/training-views.js";
import { repeated } from "../detectors/blocks/conv-block.js";
import { buildDetector } from "../detectors/build.js";
import type { Detector } from "../detectors/detector.js";
import type { Method, MethodContext, Step } from "../methods/method.js";
import { PACED_STEPS, paceStatistics, runningStatistics } from "../nn/batch-norm.js";
import { LossScale } from "../nn/loss-scale.js";
import { copyState, type Module, type State, withPrefix } from "../nn/module.js";
import { Optimizer } from "../nn/optimizer.js";
import { Random } from "../random/random.js";
import { dropDeferred, noGrad } from "../tensor/autograd.js";
import { bridge } from "../tensor/bridge.js";
import { cat, foreachCopy_, foreachLerp_, stack } from "../tensor/operators.generated.js";
import { ALONE, type Ranks } from "../tensor/ranks.js";
import { isOutOfMemory, memoryAdvice, type Runtime } from "../tensor/runtime.js";
import { scope } from "../tensor/scope.js";
import type { Tensor } from "../tensor/tensor.js";
import { type Batch, partOf } from "./batch.js";
import { backboneRateShare } from "./detector-defaults.js";
import {
  type Forward,
  type Gradient,
  jointGradient,
  meanLosses,
  type PartLosses,
  wholeGradient,
} from "./gradient.js";
import type { Plan } from "./plan.js";
import { averagingRateAt, learningRateAt } from "./schedule.js";
import { loadStartingWeights, type StartingWeights } from "./starting-weights.js";

const MAX_GRADIENT_NORM = 10;

export interface StepResult {
  /** Undefined where a loss or gradient was not finite. */
  losses: Record<string, number> | undefined;
  /** This rank's. */
  pseudoLabeled: TrainingView[];
}

/** A step that the device may still be working on. */
interface Unread extends Pick<StepResult, "pseudoLabeled"> {
  failed: Tensor;
  parts: PartLosses[];
}

/** Everything that training changes: the student, its average, the optimizer and the method. */
export class Learner {
  readonly student: Detector;
  /** The running average of the student. It teaches, and it is the model that is saved. */
  readonly average: Detector;
  readonly method: Method;
  readonly #optimizer: Optimizer;
  readonly #studentTensors: Tensor[];
  readonly #averageTensors: Tensor[];
  readonly #statistics: Tensor[];
  readonly #lossScale: LossScale;
  readonly #unread: Unread[] = [];
  #partCount = 1;
  #usesGraphs = false;

  constructor(
    private readonly plan: Plan,
    readonly runtime: Runtime,
    store: PhotoStore,
    makeMethod: (context: MethodContext) => Method,
    readonly ranks: Ranks = ALONE,
  ) {
    const { recipe, detector: config, classes, labeled, unlabeled, viewSide, augmentation } = plan;
    this.#seedEngine("weights");
    this.student = buildDetector(config).place(runtime);
    this.average = buildDetector(config).place(runtime).setTraining(false);
    copyState(this.average.state(), this.student.state());
    this.#studentTensors = [...this.student.state().values()];
    this.#averageTensors = [...this.average.state().values()];
    this.method = makeMethod({
      ...{
        student: this.student,
        teacher: this.average,
        runtime: { ...runtime, ranks },
        store,
        labeled,
        unlabeled,
      },
      ...{
        networks: { student: config, distilled: plan.distilled },
        series: plan.series,
        classes,
        seed: recipe.seed,
        batch: recipe.batch,
        viewSide,
        augmentation,
      },
    });
    const backboneShares = Object.entries({
      "student.backbone.": recipe.backboneRate ?? backboneRateShare(recipe.weights),
      "distilled.backbone.": backboneRateShare(recipe.distillWeights),
    });
    this.#optimizer = new Optimizer(
      new Map([...this.#trainedState()].filter(([, tensor]) => tensor.requiresGrad)),
      {
        kind: recipe.optimizer,
        weightDecay: recipe.weightDecay,
        maxGradientNorm: MAX_GRADIENT_NORM,
        rateShare: (name) => backboneShares.find(([prefix]) => name.startsWith(prefix))?.[1] ?? 1,
      },
    );
    this.#statistics = this.#trained().flatMap(runningStatistics);
    this.#lossScale = new LossScale(runtime);
  }

  /** Before the first step. Returns sentences on what was left out. */
  async startFrom(weights: StartingWeights): Promise<string[]> {
    const omissions = await loadStartingWeights(this.student, this.plan.classes, weights);
    copyState(this.average.state(), this.student.state());
    return omissions;
  }

  #seedEngine(...key: (string | number)[]): void {
    bridge().setSeed(new Random(this.plan.recipe.seed, "engine", ...key).integer(2 ** 31));
  }

  #trained(): Module[] {
    return [this.student, ...Object.values(this.method.modules ?? {})];
  }

  #trainedState(): State {
    const modules = Object.entries({ student: this.student, ...this.method.modules });
    return new Map(modules.flatMap(([name, module]) => [...withPrefix(name, module.state())]));
  }

  state(): State {
    return new Map([
      ...this.#trainedState(),
      ...withPrefix("average", this.average.state()),
      ...withPrefix("optimizer", this.#optimizer.state()),
    ]);
  }

  /** Into how many parts a batch is cut, so that each fits the device's memory. */
  get partCount(): number {
    return this.#partCount;
  }

  get unreadSteps(): number {
    return this.#unread.length;
  }

  #forward(step: Step, { views, labeledCount, pixels }: Batch): Forward {
    const images = renderViews(views, pixels, this.runtime);
    const output = this.student.forward(images, views);
    const losses = {
      ...this.student.loss(output, views),
      ...this.method.losses?.(step, { views, labeledCount, images, output }),
    };
    const total = this.method.total?.(step, losses) ?? stack(Object.values(losses)).sum();
    return { losses, total, viewCount: views.length };
  }

  /** Where the device runs out of memory, it starts again with twice as many parts. */
  #gradient(step: Step, batch: Batch): Gradient {
    const weights = [...this.#optimizer.parameters.values()];
    const count = Math.min(this.#partCount, batch.views.length);
    const forwards = repeated(count, (rank) => (): Forward => {
      return this.#forward(step, { ...batch, ...partOf(batch, { rank, count }) });
    });
    const scale = this.#lossScale.value;
    try {
      return scope(() =>
        count === 1 && this.ranks.count === 1
          ? wholeGradient(forwards[0]!, weights, scale)
          : jointGradient(forwards, weights, scale, this.ranks),
      );
    } catch (error) {
      dropDeferred();
      if (!isOutOfMemory(error)) throw error;
      if (count === batch.views.length) throw memoryAdvice(this.runtime, "--crop or --detector");
    }
    this.#partCount *= 2;
    if (this.#usesGraphs) for (const module of this.#trained()) module.useGraphs();
    return this.#gradient(step, batch);
  }

  /** A graph would fix the statistics' momentum, so graphs wait until that has settled. */
  #pace(stepsTaken: number): void {
    if (this.#usesGraphs) return;
    for (const module of this.#trained()) paceStatistics(module, stepsTaken);
    this.#usesGraphs = stepsTaken >= PACED_STEPS;
    if (this.#usesGraphs) for (const module of this.#trained()) module.useGraphs();
  }

  /** Gives all ranks the mean of their statistics or, after a rejected step, the earlier ones. */
  #settleStatistics(before: Tensor, rejected: Tensor): void {
    const now = cat(this.#statistics);
    this.ranks.sum_(now);
    const kept = rejected.gt(0).where(before, now.div(this.ranks.count));
    foreachCopy_(this.#statistics, kept.unflattenAll(this.#statistics));
  }

  /**
   * One update from this rank's batch, at `rateShare` of the scheduled rate. It does not wait for
   * the device. A step whose loss or gradient is not finite leaves the student as it was.
   */
  learn(step: Step, batch: Batch, rateShare = 1): void {
    const { recipe } = this.plan;
    this.#seedEngine(step.index, ...(this.ranks.rank > 0 ? [this.ranks.rank] : []));
    this.#pace(step.index);
    bridge().setAutotuning(true);
    try {
      scope(() => {
        const before = this.#statistics.length > 0 && cat(this.#statistics);
        const { slopes, scale, total, parts } = this.#gradient(step, batch);
        noGrad(() => {
          const rate = learningRateAt(recipe, step) * rateShare;
          const rejected = this.#optimizer.step(slopes, rate, step.index + 1, {
            scale,
            loss: total,
          });
          if (before) this.#settleStatistics(before, rejected);
          foreachLerp_(this.#averageTensors, this.#studentTensors, averagingRateAt(recipe, step));
          this.#unread.push({
            failed: this.#lossScale.adapt(rejected, total).keep(),
            parts: parts.map(({ names, values }) => ({ names, values: values.keep() })),
            pseudoLabeled: batch.views.slice(batch.labeledCount),
          });
        });
      });
    } finally {
      // Inference meets many shapes, each too seldom to repay their timing.
      bridge().setAutotuning(false);
    }
  }

  /** Waits for the steps since the last call. If one failed, the student goes back to its average. */
  read(): StepResult[] {
    const own = this.#unread.map(({ parts }) =>
      parts.map(({ names, values }) => ({ names, values: Array.from(values.floats()) })),
    );
    const all = this.ranks.gather(own);
    const results = this.#unread.map(({ failed, pseudoLabeled }, at) => ({
      losses: failed.item() ? undefined : meanLosses(all.flatMap((steps) => steps[at]!)),
      pseudoLabeled,
    }));
    this.#dropUnread();
    for (const { losses } of results) if (losses) this.method.observe?.(losses);
    if (results.some(({ losses }) => !losses))
      copyState(this.student.state(), this.average.state());
    return results;
  }

  #dropUnread(): void {
    for (const { failed, parts } of this.#unread.splice(0)) {
      for (const tensor of [failed, ...parts.map(({ values }) => values)]) tensor.dispose();
    }
  }

  dispose(): void {
    this.#dropUnread();
    for (const part of [this.#optimizer, this.#lossScale, this.average, ...this.#trained()]) {
      part.dispose();
    }
  }
}
