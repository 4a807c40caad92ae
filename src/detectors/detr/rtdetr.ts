// RT-DETR (Zhao et al. 2024), and by its switches RT-DETR-SoilCuc (Li et al. 2024).
import { normalParameter, RARE_BIAS } from "../../nn/initial.js";
import { Linear, Perceptron } from "../../nn/linear.js";
import { Module } from "../../nn/module.js";
import { LayerNorm } from "../../nn/norms.js";
import { cat } from "../../tensor/operators.generated.js";
import { floatTensor, indexTensor, type Tensor } from "../../tensor/tensor.js";
import { gelan, TwoPaths, type Unit } from "../blocks/chains.js";
import { ConvBlock, repeated, scaled } from "../blocks/conv-block.js";
import { CellGrid, listCells, shapesOf } from "../cells.js";
import type { Settled } from "../config.js";
import type { Backbone, FeatureMap, Target } from "../detector.js";
import { engineRandom } from "../engine-random.js";
import type { Memory } from "./attention.js";
import { noisyQueries, visibility } from "./denoising.js";
import { HybridEncoder } from "./hybrid-encoder.js";
import { DeformableLayer } from "./layers.js";
import type { Guess } from "./set-loss.js";
import { type Guesses, WindowedDetector } from "./windowed.js";

const LEVELS = 3;
const DECODER_LAYERS = 3;
/** The finest level's anchors, as a share of the window. */
const ANCHOR_SHARE = 0.05;
const EDGE = 0.01;
const LOGIT = { eps: 1e-5 };

type Selected = Guess & { content: Tensor };

class Heads extends Module {
  readonly classes: Linear;
  readonly boxes: Perceptron;

  constructor(width: number, classCount: number) {
    super();
    this.classes = new Linear(width, classCount, { bias: RARE_BIAS });
    this.boxes = new Perceptron([width, width, width, 4], { deviation: 0, bias: 0 });
  }
}

/** Each cell's anchor as logits, [cells, 4], and 0 where it lies too near an edge, [cells, 1]. */
function anchorsOf({ levels, tokens }: Memory): { anchors: Tensor; isUsable: Tensor } {
  const grid = new CellGrid(levels);
  const { width, height } = grid.imageSize;
  const [logits, usable] = [new Float32Array(4 * grid.count), new Float32Array(grid.count)];
  for (let cell = 0; cell < grid.count; cell++) {
    const { x, y, level } = grid.at(cell);
    const anchor = [x / width, y / height, ANCHOR_SHARE * 2 ** level, ANCHOR_SHARE * 2 ** level];
    usable[cell] = +anchor.every((value) => value > EDGE && value < 1 - EDGE);
    anchor.forEach((value, at) => {
      logits[4 * cell + at] = usable[cell] ? Math.log(value / (1 - value)) : 1e4;
    });
  }
  return {
    anchors: floatTensor(logits, [grid.count, 4], tokens.device),
    isUsable: floatTensor(usable, [grid.count, 1], tokens.device).cast(tokens.dtype),
  };
}

export class RtDetr extends WindowedDetector {
  protected readonly classLoss = "varifocal";
  /** [classes + 1, C]: the content of denoising queries. */
  readonly classEmbedding: Tensor;
  readonly encoder: HybridEncoder;
  readonly projections: ConvBlock[];
  readonly selection: Linear;
  readonly selectionNorm: LayerNorm;
  readonly selectionHeads: Heads;
  readonly position: Perceptron;
  readonly layers: DeformableLayer[];
  readonly heads: Heads[];

  constructor(
    readonly backbone: Backbone,
    branched: Unit,
    config: Settled,
  ) {
    super(config);
    const width = scaled(256, config.width, 32);
    this.encoder = new HybridEncoder(backbone.levels.slice(-LEVELS), width, () =>
      config.gelan
        ? gelan(2 * width, width, { split: width, inner: width / 4 }, branched)
        : new TwoPaths(2 * width, width, 3, branched, "add"),
    );
    this.projections = repeated(LEVELS, () => new ConvBlock(width, width, { activation: "none" }));
    this.classEmbedding = normalParameter([config.classCount + 1, width], 1);
    this.selection = new Linear(width, width);
    this.selectionNorm = new LayerNorm(width);
    this.selectionHeads = new Heads(width, config.classCount);
    this.position = new Perceptron([4, 2 * width, width]);
    this.layers = repeated(
      DECODER_LAYERS,
      () => new DeformableLayer({ width, dropout: 0 }, LEVELS, "decoder"),
    );
    this.heads = repeated(DECODER_LAYERS, () => new Heads(width, config.classCount));
  }

  /** The cells that look most like objects become the queries. */
  #select(memory: Memory): Selected {
    const { anchors, isUsable } = anchorsOf(memory);
    const tokens = this.selectionNorm.forward(this.selection.forward(memory.tokens.mul(isUsable)));
    const logits = this.selectionHeads.classes.forward(tokens).float();
    const [, best] = logits.amax({ dim: [2] }).topk(Math.min(this.config.queries, tokens.size(1)));
    const picked = (values: Tensor): Tensor =>
      values.gather(1, best.unsqueeze(2).expand([...best.shape, values.size(2)]));
    const content = picked(tokens);
    const ownAnchors = anchors.indexSelect(0, best.reshape([-1])).reshape([...best.shape, 4]);
    return {
      content,
      logits: picked(logits),
      boxes: this.selectionHeads.boxes.forward(content).float().add(ownAnchors).sigmoid(),
    };
  }

  /** Each layer refines the boxes of the one before. Without `isTaught`, only the last answers. */
  #decode(
    start: { content: Tensor; boxes: Tensor; mask?: Tensor },
    memory: Memory,
    isTaught: boolean,
  ): Guess[] {
    let { content, boxes } = start;
    return this.layers.flatMap((layer, at) => {
      const references = boxes.detach();
      const positions = this.position.forward(references.cast(content.dtype));
      content = layer.forward({ content, positions, references, mask: start.mask }, memory);
      const heads = this.heads[at]!;
      const change = heads.boxes.forward(content).float();
      // A layer's loss also reaches the change that the layer before made, and no further.
      const answer = change.add(boxes.logit(LOGIT)).sigmoid();
      boxes = isTaught ? change.add(references.logit(LOGIT)).sigmoid() : answer;
      if (!isTaught && at < this.layers.length - 1) return [];
      return [{ logits: heads.classes.forward(content).float(), boxes: answer }];
    });
  }

  #encode(windows: Tensor): { features: FeatureMap[]; memory: Memory; selected: Selected } {
    const features = this.encoder.forward(this.backbone.forward(windows).slice(-LEVELS));
    const tokens = listCells(features.map(({ map }, at) => this.projections[at]!.forward(map)));
    const memory = { tokens, levels: shapesOf(features) };
    return { features, memory, selected: this.#select(memory) };
  }

  protected guess(windows: Tensor, targets?: Target[]): Guesses {
    const { features, memory, selected } = this.repeatable("encoder", windows, (input) =>
      this.#encode(input),
    );
    const { tokens } = memory;
    const start = { content: selected.content.detach(), boxes: selected.boxes.detach() };
    const { classCount } = this.config;
    const ordinary = start.content.size(1);
    const noisy =
      targets && this.training && noisyQueries(targets, ordinary / 3, classCount, engineRandom());
    if (!noisy)
      return {
        layers: [selected, ...this.#decode(start, memory, targets !== undefined)],
        features,
      };

    const { device, dtype } = tokens;
    const images = tokens.size(0);
    const embedded = this.classEmbedding.indexSelect(0, indexTensor(noisy.classIds, device));
    const joint = {
      content: cat([embedded.reshape([images, noisy.count, -1]).cast(dtype), start.content], {
        dim: 1,
      }),
      boxes: cat(
        [
          floatTensor(noisy.boxes, [images, noisy.count, 4], device).clamp({ min: LOGIT.eps }),
          start.boxes,
        ],
        { dim: 1 },
      ),
      mask: visibility(noisy, ordinary, device),
    };
    const all = this.#decode(joint, memory, true);
    const part = (from: number, count: number): Guess[] =>
      all.map(({ logits, boxes }) => ({
        logits: logits.narrow(1, from, count),
        boxes: boxes.narrow(1, from, count),
      }));
    return {
      layers: [selected, ...part(noisy.count, ordinary)],
      denoised: { layers: part(0, noisy.count), matches: noisy.matches },
      features,
    };
  }

  rowNames(tensor: string, classes: readonly string[]): readonly string[] | undefined {
    if (tensor === "classEmbedding") return [...classes.map((name) => `class ${name}`), "padding"];
    return /\.classes\./.test(tensor) ? classes : undefined;
  }
}
