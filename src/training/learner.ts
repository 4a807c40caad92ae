import type { PhotoStore } from "../augment/photo-store.js";
import { type PhotoPixels, renderViews } from "../augment/render.js";
import type { TrainingView } from "../augment/training-views.js";
import { buildDetector } from "../detectors/build.js";
import type { Detector, Losses } from "../detectors/detector.js";
import { InputError } from "../files/errors.js";
import type { Method, MethodContext, Step } from "../methods/method.js";
import { paceStatistics } from "../nn/batch-norm.js";
import { copyState, type State, withPrefix } from "../nn/module.js";
import { Optimizer } from "../nn/optimizer.js";
import { Random } from "../random/random.js";
import { gradients, noGrad } from "../tensor/autograd.js";
import { bridge } from "../tensor/bridge.js";
import { foreachLerp_, stack } from "../tensor/operators.generated.js";
import type { Runtime } from "../tensor/runtime.js";
import { scope } from "../tensor/scope.js";
import type { Tensor } from "../tensor/tensor.js";
import { BACKBONE_RATE_SHARE } from "./detector-defaults.js";
import type { Plan } from "./plan.js";
import { averagingRateAt, learningRateAt } from "./schedule.js";
import { loadStartingWeights, type StartingWeights } from "./starting-weights.js";

const MAX_GRADIENT_NORM = 10;

export interface Batch {
  views: TrainingView[];
  labeledCount: number;
  pixels: PhotoPixels;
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

  constructor(
    private readonly plan: Plan,
    readonly runtime: Runtime,
    store: PhotoStore,
    makeMethod: (context: MethodContext) => Method,
  ) {
    const { recipe, detector: config, classes, labeled, unlabeled, viewSide, augmentation } = plan;
    this.#seedEngine("weights");
    this.student = buildDetector(config).place(runtime);
    this.average = buildDetector(config).place(runtime).setTraining(false);
    copyState(this.average.state(), this.student.state());
    this.#studentTensors = [...this.student.state().values()];
    this.#averageTensors = [...this.average.state().values()];
    this.method = makeMethod({
      ...{ student: this.student, teacher: this.average, runtime, store, labeled, unlabeled },
      ...{
        classCount: classes.length,
        batch: recipe.batch,
        viewSide,
        augmentation,
      },
    });
    this.#optimizer = new Optimizer(
      new Map([...this.#trainedState()].filter(([, tensor]) => tensor.requiresGrad)),
      {
        kind: recipe.optimizer,
        weightDecay: recipe.weightDecay,
        maxGradientNorm: MAX_GRADIENT_NORM,
        rateShare: (name) =>
          recipe.weights !== "none" && name.startsWith("student.backbone.")
            ? BACKBONE_RATE_SHARE
            : 1,
      },
      runtime.layout,
    );
    const lacking = this.method.needs?.filter((capability) => !this.student[capability]) ?? [];
    if (lacking.length > 0) {
      this.dispose();
      throw new InputError(
        `${recipe.method.kind} needs ${lacking.join(" and ")} outputs, which ${recipe.detector} lacks.`,
      );
    }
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

  #losses(step: Step, { views, labeledCount, pixels }: Batch): { losses: Losses; total: Tensor } {
    const images = renderViews(views, pixels, this.runtime);
    const output = this.student.forward(images, views);
    const losses = {
      ...this.student.loss(output, views),
      ...this.method.losses?.(step, { views, labeledCount, images, output }),
    };
    return {
      losses,
      total: this.method.total?.(step, losses) ?? stack(Object.values(losses)).sum(),
    };
  }

  /**
   * One update, at `rateShare` of the scheduled rate. Where a loss or gradient is not finite, the
   * student goes back to its average and nothing is returned.
   */
  learn(step: Step, batch: Batch, rateShare = 1): Record<string, number> | undefined {
    const { recipe } = this.plan;
    this.#seedEngine(step.index);
    paceStatistics(this.student, step.index);
    return scope(() => {
      // The inner scope drops our handles on activations, so the backward pass frees them as it goes.
      const { losses, total } = scope(() => this.#losses(step, batch));
      const slopes = gradients(total, [...this.#optimizer.parameters.values()]);
      const rate = learningRateAt(recipe, step) * rateShare;
      if (!Number.isFinite(total.item()) || !this.#optimizer.step(slopes, rate, step.index + 1)) {
        copyState(this.student.state(), this.average.state());
        return undefined;
      }
      noGrad(() =>
        foreachLerp_(this.#averageTensors, this.#studentTensors, averagingRateAt(recipe, step)),
      );
      return Object.fromEntries(Object.entries(losses).map(([name, loss]) => [name, loss.item()]));
    });
  }

  dispose(): void {
    this.#optimizer.dispose();
    const modules = [this.student, this.average, ...Object.values(this.method.modules ?? {})];
    for (const module of modules) module.dispose();
  }
}
