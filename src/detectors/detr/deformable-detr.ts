// Deformable DETR (Zhu et al. 2021), without box refinement or a first stage.
import { Conv2d } from "../../nn/conv.js";
import { normalParameter, RARE_BIAS } from "../../nn/initial.js";
import { Linear, Perceptron } from "../../nn/linear.js";
import { parameter } from "../../nn/module.js";
import { GroupNorm } from "../../nn/norms.js";
import { noGrad } from "../../tensor/autograd.js";
import { zeros } from "../../tensor/operators.generated.js";
import { scope } from "../../tensor/scope.js";
import { floatTensor, indexTensor, type Tensor } from "../../tensor/tensor.js";
import { repeated, scaled, Sequence } from "../blocks/conv-block.js";
import { pairsOf } from "../candidates.js";
import { type LevelShape, listCells, shapesOf } from "../cells.js";
import type { Settled } from "../config.js";
import type { Backbone, Target } from "../detector.js";
import { DeformableLayer } from "./layers.js";
import { type Guesses, WindowedDetector } from "./windowed.js";

const LEVELS = 4;
const LAYERS = 6;

/** Each cell's centre as shares of its map, [1, cells, 2]. */
function centersOf(levels: readonly LevelShape[], device: string): Tensor {
  const values = levels.flatMap(({ rows, columns }) =>
    repeated(rows * columns, (cell) => [
      ((cell % columns) + 0.5) / columns,
      (Math.floor(cell / columns) + 0.5) / rows,
    ]).flat(),
  );
  return floatTensor(values, [1, values.length / 2, 2], device);
}

/** [1, cells, width]: waves of y and then of x, with sines and cosines alternating. */
function wavesOf(centers: Tensor, width: number): Tensor {
  const half = width / 2;
  const perChannel = (value: (at: number) => number): Tensor =>
    floatTensor(repeated(half, value), [half], centers.device);
  const rates = perChannel((at) => 2 * Math.PI * 10_000 ** (-(at - (at % 2)) / half));
  const phases = perChannel((at) => ((at % 2) * Math.PI) / 2);
  return centers.flip([2]).unsqueeze(3).mul(rates).add(phases).sin().reshape([1, -1, width]);
}

/** The plastic number, whose powers step through a square evenly for any number of points. */
const PLASTIC = 1.324718;

/**
 * [Q, 2 * C]. The paper draws each query at random, so that each must learn for itself what an
 * object looks like. These differ only in their first two values, the logits of evenly spread places.
 */
function alikeQueries(count: number, width: number): Tensor {
  const places = repeated(count, (at) => [1, 2].map((power) => (0.5 + at / PLASTIC ** power) % 1));
  return scope(() =>
    parameter(
      zeros([width])
        .normal_()
        .pad([width, 0])
        .add(
          floatTensor(places.flat(), [count, 2])
            .logit({ eps: 0.02 })
            .pad([0, 2 * width - 2]),
        ),
    ),
  );
}

export class DeformableDetr extends WindowedDetector {
  protected readonly classLoss = "focal";
  /** [levels, C] */
  readonly levelEmbedding: Tensor;
  /** [Q, 2 * C]: position and content. */
  readonly queries: Tensor;
  readonly projections: Sequence[];
  readonly encoder: DeformableLayer[];
  readonly decoder: DeformableLayer[];
  readonly references: Linear;
  readonly classes: Linear;
  readonly boxes: Perceptron;

  constructor(
    readonly backbone: Backbone,
    config: Settled,
  ) {
    super(config);
    const width = scaled(256, config.width, 32);
    const projection = (from: number, kernel: number, stride: number): Sequence =>
      new Sequence([new Conv2d(from, width, { kernel, stride }), new GroupNorm(width)]);
    const channels = backbone.levels.slice(1 - LEVELS).map((level) => level.channels);
    this.projections = [
      ...channels.map((from) => projection(from, 1, 1)),
      projection(channels.at(-1)!, 3, 2),
    ];
    this.levelEmbedding = normalParameter([LEVELS, width], 1);
    this.queries = alikeQueries(config.queries, width);
    this.encoder = repeated(
      LAYERS,
      () => new DeformableLayer({ ...config, width }, LEVELS, "encoder"),
    );
    this.decoder = repeated(
      LAYERS,
      () => new DeformableLayer({ ...config, width }, LEVELS, "decoder"),
    );
    this.references = new Linear(width, 2, { deviation: 0, bias: 0 });
    noGrad(
      () => void this.references.weight.narrow(1, 0, 2).copy_(floatTensor([1, 0, 0, 1], [2, 2])),
    );
    this.classes = new Linear(width, config.classCount, { bias: RARE_BIAS });
    this.boxes = new Perceptron([width, width, width, 4], { deviation: 0, bias: [0, 0, -2, -2] });
  }

  protected guess(windows: Tensor, targets?: Target[]): Guesses {
    const maps = this.backbone.forward(windows).slice(1 - LEVELS);
    const features = this.projections.map((projection, at) => ({
      map: projection.forward((maps[at] ?? maps.at(-1)!).map),
      stride: maps[0]!.stride << at,
    }));
    const levels = shapesOf(features);
    let tokens = listCells(features.map(({ map }) => map));
    const { device, dtype } = tokens;
    const centers = centersOf(levels, device);
    const levelIds = levels.flatMap(({ rows, columns }, level) =>
      repeated(rows * columns, () => level),
    );
    const cellPositions = wavesOf(centers, tokens.size(2))
      .add(this.levelEmbedding.indexSelect(0, indexTensor(levelIds, device)))
      .cast(dtype);
    for (const layer of this.encoder) {
      tokens = layer.forward(
        { content: tokens, positions: cellPositions, references: centers },
        { tokens, levels },
      );
    }

    const [places, contents] = pairsOf(this.queries.unsqueeze(0));
    const centerLogits = this.references.forward(places);
    const queries = { positions: places.cast(dtype), references: centerLogits.sigmoid() };
    let content = contents.cast(dtype).expand([tokens.size(0), -1, -1]);
    const layers = this.decoder.flatMap((layer, at) => {
      content = layer.forward({ ...queries, content }, { tokens, levels });
      if (!targets && at < LAYERS - 1) return [];
      const boxes = this.boxes
        .forward(content)
        .float()
        .add(centerLogits.pad([0, 2]))
        .sigmoid();
      return [{ logits: this.classes.forward(content).float(), boxes }];
    });
    return { layers, features };
  }

  rowNames(tensor: string, classes: readonly string[]): readonly string[] | undefined {
    return tensor.startsWith("classes.") ? classes : undefined;
  }
}
