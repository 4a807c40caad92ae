// Faster R-CNN (Ren et al. 2015) on a feature pyramid.
import type { Box, Detection, Size } from "../../boxes/box.js";
import { mean } from "../../lists/numbers.js";
import { RARE_BIAS } from "../../nn/initial.js";
import { Linear, Perceptron } from "../../nn/linear.js";
import { Module } from "../../nn/module.js";
import { noGrad } from "../../tensor/autograd.js";
import { scope } from "../../tensor/scope.js";
import { floatTensor, indexTensor, type Tensor } from "../../tensor/tensor.js";
import { Pyramid } from "../backbones/pyramid.js";
import { repeated, scaled } from "../blocks/conv-block.js";
import { areCrowded, boxAt, boxTensor, clipped, decodeCandidates, rowsOf } from "../candidates.js";
import type { Settled } from "../config.js";
import type {
  Backbone,
  Candidates,
  Detector,
  FeatureMap,
  Losses,
  RegionHead,
  Target,
} from "../detector.js";
import { engineRandom } from "../engine-random.js";
import { applyDeltas, deltaLoss } from "./deltas.js";
import { type AnchorOutput, ProposalNetwork } from "./proposals.js";
import { POOLED_SIDE, roiAlign } from "./roi-align.js";
import { drawSamples, type Sample } from "./sampling.js";

const GAINS = { shift: 10, growth: 5 };
const MATCHING = { positiveIou: 0.5, negativeIou: 0.5, keepsBest: false, positiveShare: 0.25 };

/** How many proposals an image gets, and how many of them and of its anchors are learnt from. */
export type Quotas = (size: Size) => { proposals: number; regions: number; anchors: number };

/** The paper's fixed numbers would waste a small crop's time and cap a large photo's count. */
const byArea: Quotas = ({ width, height }) => ({
  proposals: Math.max(128, Math.round((width * height) / 256)),
  regions: Math.min(512, Math.max(48, Math.round((width * height) / 512))),
  anchors: 256,
});

export interface RcnnOutput {
  anchors: AnchorOutput;
  /** The regions of all images, [N, 4]. Their logits start with the background's. */
  regions: Tensor;
  /** [N, 1 + classes] and [N, 1 + classes, 4] */
  logits: Tensor;
  deltas: Tensor;
  /** Without targets: [B, N / B, classes], 0 for a region that only pads its image's proposals. */
  scores?: Tensor;
  /** With targets, the regions are these. */
  samples?: ImageSample[];
  features: FeatureMap[];
}

type ImageSample = Sample & { image: number };

/** Each sample's weight in the class loss. An image's negatives weigh 1 on average. */
function classWeights(samples: readonly ImageSample[], targets: Target[]): number[] {
  return [...Map.groupBy(samples, ({ image }) => image)].flatMap(([image, own]) => {
    const trust = own.map((_, at) => targets[image]!.background?.[at] ?? 1);
    const meanTrust = mean(trust.filter((_, at) => !own[at]!.truth)) || 1;
    return own.map(({ truth }, at) =>
      truth ? Number(truth.chance === undefined) : trust[at]! / meanTrust,
    );
  });
}

function scoresOf({ scores }: RcnnOutput): Tensor {
  if (!scores) throw new Error("Faster R-CNN detects only in a pass without targets.");
  return scores;
}

export class FasterRcnn extends Module implements Detector<RcnnOutput> {
  readonly pyramid: Pyramid;
  readonly proposer: ProposalNetwork;
  readonly hidden: Perceptron;
  readonly classes: Linear;
  readonly deltas: Linear;

  constructor(
    readonly backbone: Backbone,
    private readonly config: Settled,
    private readonly quotas: Quotas = byArea,
  ) {
    super();
    const [width, hidden] = [scaled(256, config.width), scaled(1024, config.width)];
    const outputs = 1 + config.classCount;
    this.pyramid = new Pyramid(backbone.levels, width);
    this.proposer = new ProposalNetwork(width);
    this.hidden = new Perceptron([POOLED_SIDE ** 2 * width, hidden, hidden]);
    this.classes = new Linear(hidden, outputs, {
      deviation: 0.01,
      bias: repeated(outputs, (at) => (at > 0 ? RARE_BIAS / 2 : 0)),
    });
    this.deltas = new Linear(hidden, 4 * outputs, { deviation: 0.001, bias: 0 });
  }

  #sample(
    { boxes, isReal }: { boxes: Tensor; isReal: Tensor },
    targets: Target[],
    count: number,
  ): RcnnOutput["samples"] {
    const [corners, real, limit, random] = [
      boxes.floats(),
      isReal.floats(),
      boxes.size(1),
      engineRandom(),
    ];
    return targets.flatMap((target, image) => {
      const own = repeated(limit, (at) => image * limit + at).filter((at) => real[at]);
      const references = [...own.map((at) => boxAt(corners, at)), ...target.boxes];
      return drawSamples(references, target, { ...MATCHING, count }, random).map((sample) => ({
        ...sample,
        image,
      }));
    });
  }

  /** `regions` is [N, 4], and `owners` names each one's image. */
  #answer(
    features: FeatureMap[],
    regions: Tensor,
    owners: number[],
  ): Pick<RcnnOutput, "logits" | "deltas"> {
    const hidden = this.hidden.forward(roiAlign(features, regions, owners)).relu();
    const logits = this.classes.forward(hidden).float();
    const deltas = this.deltas.forward(hidden).float();
    return { logits, deltas: deltas.reshape([...logits.shape, 4]) };
  }

  forward(images: Tensor, targets?: Target[]): RcnnOutput {
    return scope(() => {
      const features = this.pyramid.forward(this.backbone.forward(images));
      const p6 = { map: features.at(-1)!.map.maxPool2d([1, 1], { stride: [2, 2] }), stride: 64 };
      const anchors = this.proposer.forward([...features, p6]);
      const quotas = this.quotas(anchors.grid.imageSize);
      const proposals = noGrad(() => this.proposer.propose(anchors, quotas.proposals));
      const samples = targets && this.#sample(proposals, targets, quotas.regions);
      const regions = samples
        ? boxTensor(
            samples.map(({ reference }) => reference),
            images.device,
          )
        : proposals.boxes.reshape([-1, 4]);
      const owners = repeated(
        regions.size(0),
        (at) => samples?.[at]!.image ?? Math.floor(at / quotas.proposals),
      );
      const { logits, deltas } = this.#answer(features, regions, owners);
      const scores = samples ? undefined : this.#scores(logits, proposals.isReal);
      return { anchors, regions, logits, deltas, scores, samples, features };
    });
  }

  loss({ anchors, regions, logits, deltas, samples }: RcnnOutput, targets: Target[]): Losses {
    if (!samples)
      throw new Error("Faster R-CNN samples its regions by the targets: give them to forward.");
    const { device } = logits;
    const outputs = logits.size(1);
    return scope(() => {
      const indices = (values: number[]): Tensor => indexTensor(values, device);
      const shares = samples.map(({ image }) => (targets[image]!.weight ?? 1) / samples.length);
      const weighted = (values: Tensor, weights: number[]): Tensor =>
        values.mul(floatTensor(weights, [weights.length], device)).sum();
      const answers = samples.map(
        ({ truth }, at) => at * outputs + (truth ? 1 + truth.classId : 0),
      );
      const positives = [...samples.keys()].filter(
        (at) => samples[at]!.truth && !samples[at]!.truth.isLoose,
      );
      const misfit = deltaLoss(
        rowsOf(deltas, indices(positives.map((at) => answers[at]!))),
        rowsOf(regions, indices(positives)),
        boxTensor(
          positives.map((at) => samples[at]!.truth!),
          device,
        ),
        { ...this.config, ...GAINS },
      );
      return {
        class: weighted(
          logits.logSoftmax(1).reshape([-1]).indexSelect(0, indices(answers)),
          classWeights(samples, targets).map((weight, at) => weight * shares[at]!),
        ).neg(),
        box: weighted(
          misfit,
          positives.map((at) => shares[at]!),
        ),
        ...this.proposer.loss(
          anchors,
          targets,
          this.quotas(anchors.grid.imageSize).anchors,
          this.config,
        ),
      };
    });
  }

  #scores(logits: Tensor, isReal: Tensor): Tensor {
    const { classCount } = this.config;
    return logits
      .softmax(1)
      .narrow(1, 1, classCount)
      .reshape([...isReal.shape, classCount])
      .mul(isReal.unsqueeze(2));
  }

  candidates(out: RcnnOutput): Candidates {
    const scores = scoresOf(out);
    const boxes = applyDeltas(
      out.deltas.narrow(1, 1, scores.size(2)),
      out.regions.unsqueeze(1),
      GAINS,
    );
    return { boxes: boxes.reshape([...scores.shape, 4]), scores, size: out.anchors.grid.imageSize };
  }

  decode(out: RcnnOutput, minScore: number): Detection[][] {
    return noGrad(() => decodeCandidates(this.candidates(out), minScore));
  }

  crowded(out: RcnnOutput): boolean[] {
    const scores = scoresOf(out);
    return areCrowded(scores, scores.size(1));
  }

  regions({ features, samples = [], anchors }: RcnnOutput): RegionHead {
    const { device } = anchors.logits;
    /** Runs the head on each image's regions, and gives each image its part of what is `read`. */
    const ask = <T>(
      byImage: Box[][],
      read: (answer: Pick<RcnnOutput, "logits" | "deltas">, regions: Tensor) => T[],
    ): T[][] => {
      const owners = byImage.flatMap((own, image) => own.map(() => image));
      if (owners.length === 0) return byImage.map(() => []);
      const all = noGrad<T[]>(() => {
        const regions = clipped(boxTensor(byImage.flat(), device), anchors.grid.imageSize);
        return read(this.#answer(features, regions, owners), regions);
      });
      return byImage.map(({ length }) => all.splice(0, length));
    };
    return {
      sampled: repeated(anchors.logits.size(0), (image) =>
        samples.filter((sample) => sample.image === image).map(({ reference }) => reference),
      ),
      background: (byImage) =>
        ask(byImage, ({ logits }) => Array.from(logits.softmax(1).select(1, 0).floats())),
      refine: (byImage) =>
        ask(byImage, ({ deltas }, regions) => {
          const rows = byImage.flat().map(({ classId }, at) => at * deltas.size(1) + 1 + classId);
          const own = rowsOf(deltas, indexTensor(rows, device));
          const corners = applyDeltas(own, regions, GAINS).floats();
          return rows.map((_, at) => boxAt(corners, at));
        }),
    };
  }

  features(out: RcnnOutput): FeatureMap[] {
    return out.features;
  }

  rowNames(tensor: string, classes: readonly string[]): readonly string[] | undefined {
    const outputs = ["background", ...classes.map((name) => `class ${name}`)];
    if (tensor.startsWith("classes.")) return outputs;
    return tensor.startsWith("deltas.")
      ? outputs.flatMap((name) => repeated(4, (side) => `${side} ${name}`))
      : undefined;
  }
}
