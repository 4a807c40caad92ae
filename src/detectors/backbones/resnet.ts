import type { NormSettings } from "../../nn/batch-norm.js";
import type { ConvOptions } from "../../nn/conv.js";
import { Module } from "../../nn/module.js";
import { keepFloats } from "../../nn/ranges.js";
import { noGrad } from "../../tensor/autograd.js";
import { scope } from "../../tensor/scope.js";
import { floatTensor, type Tensor } from "../../tensor/tensor.js";
import { ADown } from "../blocks/adown.js";
import { type Block, ConvBlock, repeated, scaled, Sequence } from "../blocks/conv-block.js";
import type { Backbone, FeatureMap, Level } from "../detector.js";

export interface ResNetShape {
  depth: 18 | 50;
  width: number;
  /** With frozen norms, the stem and the first stage are not trained either. */
  frozenNorm: boolean;
  /** ResNet-D, as in RT-DETR: a stem of three 3x3 convolutions, and pooling before shortcuts. */
  tweaked?: boolean;
  /** ADown takes the place of each stage's strided convolution. */
  adown?: boolean;
  /** Cuts it short of its four. */
  stages?: number;
}

const BLOCKS = { 18: [2, 2, 2, 2], 50: [3, 4, 6, 3] };
const IMAGENET = { mean: [0.485, 0.456, 0.406], deviation: [0.229, 0.224, 0.225] };

function convOf({
  frozenNorm,
}: ResNetShape): (from: number, to: number, options?: ConvOptions) => ConvBlock {
  const norm: NormSettings = { eps: 1e-5, momentum: 0.1, frozen: frozenNorm };
  return (from, to, options) => new ConvBlock(from, to, { activation: "relu", ...options, norm });
}

class Residual extends Module {
  readonly convs: Block[];
  readonly shortcut: ConvBlock | null;
  readonly #pools: boolean;

  constructor(
    from: number,
    to: number,
    { stride, isFirst }: { stride: number; isFirst: boolean },
    shape: ResNetShape,
  ) {
    super();
    const conv = convOf(shape);
    const linear = { activation: "none" } as const;
    const wide = (a: number, b: number): Block =>
      shape.adown && stride > 1 ? new ADown(a, b) : conv(a, b, { kernel: 3, stride });
    this.convs =
      shape.depth === 18
        ? [wide(from, to), conv(to, to, { kernel: 3, ...linear })]
        : [conv(from, to / 4), wide(to / 4, to / 4), conv(to / 4, to, linear)];
    this.#pools = shape.tweaked === true && stride > 1;
    const projects = isFirst && (shape.tweaked || stride > 1 || from !== to);
    this.shortcut = projects
      ? conv(from, to, { ...linear, stride: this.#pools ? 1 : stride })
      : null;
  }

  forward(x: Tensor): Tensor {
    return scope(() => {
      const around = this.shortcut?.forward(this.#pools ? x.avgPool2d([2, 2]) : x) ?? x;
      return this.convs
        .reduce((y, conv) => conv.forward(y), x)
        .add(around)
        .relu();
    });
  }
}

/** He et al. 2016. */
export class ResNet extends Module implements Backbone {
  readonly stem: Sequence;
  readonly stages: Sequence[];
  readonly levels: Level[];

  constructor(private readonly shape: ResNetShape) {
    super();
    const conv = convOf(shape);
    const [half, base] = [scaled(32, shape.width), scaled(64, shape.width)];
    this.stem = new Sequence(
      shape.tweaked
        ? [
            conv(3, half, { kernel: 3, stride: 2 }),
            conv(half, half, { kernel: 3 }),
            conv(half, base, { kernel: 3 }),
          ]
        : [conv(3, base, { kernel: 7, stride: 2 })],
    );
    this.levels = repeated(shape.stages ?? 4, (at) => ({
      channels: (base << at) * (shape.depth === 50 ? 4 : 1),
      stride: 4 << at,
    }));
    this.stages = this.levels.map(({ channels }, stage) => {
      const block = (at: number): Block => {
        const from = at > 0 ? channels : (this.levels[stage - 1]?.channels ?? base);
        return new Residual(
          from,
          channels,
          { stride: at === 0 && stage > 0 ? 2 : 1, isFirst: at === 0 },
          shape,
        );
      };
      return new Sequence(repeated(BLOCKS[shape.depth][stage]!, block));
    });
    // ImageNet's first layers span strong edges, so that bytes would blur the faint ones of a dish.
    for (const part of [this.stem, this.stages[0]!]) keepFloats(part);
  }

  #standardized(images: Tensor): Tensor {
    if (this.shape.tweaked) return images;
    const perChannel = (values: number[]): Tensor => floatTensor(values, [3, 1, 1], images.device);
    return images
      .sub(perChannel(IMAGENET.mean))
      .div(perChannel(IMAGENET.deviation))
      .cast(images.dtype);
  }

  forward(images: Tensor): FeatureMap[] {
    const maps = [
      (this.shape.frozenNorm ? noGrad : scope)(() => {
        const stem = this.stem.forward(this.#standardized(images));
        return this.stages[0]!.forward(stem.maxPool2d([3, 3], { stride: [2, 2], padding: [1, 1] }));
      }),
    ];
    for (const stage of this.stages.slice(1)) maps.push(scope(() => stage.forward(maps.at(-1)!)));
    return maps.map((map, at) => ({ map, stride: this.levels[at]!.stride }));
  }
}

/** Our name for a tensor of timm's or torchvision's ResNet; undefined for one that we have no use for. */
export function resNetName(foreign: string): string | undefined {
  const [, stage, block, layer = "", index, field = ""] =
    /^(?:layer(\d)\.(\d+)\.)?(conv|bn|downsample\.)(\d)\.(weight|bias|running_mean|running_var)$/.exec(
      foreign,
    ) ?? [];
  if (!index) return undefined;
  const owner = stage ? `stages.${Number(stage) - 1}.blocks.${block}` : "stem";
  const part =
    layer === "downsample."
      ? `shortcut.${index === "0" ? "conv" : "bn"}`
      : `${stage ? "convs" : "blocks"}.${Number(index) - 1}.${layer}`;
  return `${owner}.${part}.${field.replace(/_(.)/, (_, letter: string) => letter.toUpperCase())}`;
}
