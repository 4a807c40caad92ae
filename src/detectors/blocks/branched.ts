// Convolutions that learn through several branches, and are one 3x3 convolution at inference.
import { BatchNorm2d } from "../../nn/batch-norm.js";
import { geometryOf } from "../../nn/conv.js";
import { type ConvWeights, convolve, FusableConv } from "../../nn/fused-conv.js";
import { normalParameter, uniformParameter } from "../../nn/initial.js";
import { parameter } from "../../nn/module.js";
import { cat } from "../../tensor/operators.generated.js";
import { scope } from "../../tensor/scope.js";
import { floatTensor, type Tensor } from "../../tensor/tensor.js";
import { ConvBlock, repeated, USUAL_NORM } from "./conv-block.js";

/** RepVGG's block (Ding et al. 2021): a 3x3 and a 1x1 convolution, each with its own norm. */
export class RepConv extends FusableConv {
  readonly wide: ConvBlock;
  readonly point: ConvBlock;

  constructor(channels: number) {
    super(geometryOf({ kernel: 3 }), "silu");
    this.wide = new ConvBlock(channels, channels, { kernel: 3, activation: "none" });
    this.point = new ConvBlock(channels, channels, { activation: "none" });
  }

  folded(): ConvWeights {
    const [wide, point] = [this.wide.folded(), this.point.folded()];
    return {
      weight: wide.weight.add(point.weight.pad([1, 1, 1, 1])),
      bias: wide.bias.add(point.bias),
    };
  }

  protected unfused(x: Tensor): Tensor {
    return this.wide.forward(x).add(this.point.forward(x));
  }
}

const DEPTHWISE_COPIES = 8;
/** Of the plain, averaging, cosine, chained, centre and separable branches. */
const INITIAL_GAINS = [0.25, 0.25, 0, 0.5, 1, 0.5];

/** The fixed filters of the averaging, cosine and centre branches: [channels, 3, 9]. */
function fixedFilters(channels: number): Tensor {
  const values = repeated(channels, (out) => {
    const isByRow = out < channels / 2;
    const waves = out + 1 - (isByRow ? 0 : channels / 2);
    const cosine = (cell: number): number =>
      Math.cos((Math.PI * ((isByRow ? Math.floor(cell / 3) : cell % 3) + 0.5) * waves) / 3);
    return [repeated(9, () => 1 / 9), repeated(9, cosine), repeated(9, (cell) => +(cell === 4))];
  });
  return floatTensor(values.flat(2), [channels, 3, 9]);
}

/** OREPA (Hu et al. 2022): six linear branches are summed as kernels, so one convolution runs. */
export class Orepa extends FusableConv {
  /** [out, in, 9] */
  readonly plain: Tensor;
  /** [out, in, 3]: a 1x1 kernel for each fixed filter. */
  readonly points: Tensor;
  /** [in, in], which is added to the identity, and then [out, in, 9]. */
  readonly chainFirst: Tensor;
  readonly chainSecond: Tensor;
  /** [in, copies, 9], and then [in, out, copies]. */
  readonly depthwise: Tensor;
  readonly pointwise: Tensor;
  /** [6 * out] */
  readonly gains: Tensor;
  readonly filters: Tensor;
  readonly bn: BatchNorm2d;

  constructor(private readonly channels: number) {
    super(geometryOf({ kernel: 3 }), "silu");
    this.plain = uniformParameter([channels, channels, 9], channels * 9);
    this.points = uniformParameter([channels, channels, 3], channels);
    this.chainFirst = normalParameter([channels, channels], 0);
    this.chainSecond = uniformParameter([channels, channels, 9], channels * 9);
    this.depthwise = uniformParameter([channels, DEPTHWISE_COPIES, 9], 9);
    this.pointwise = uniformParameter(
      [channels, channels, DEPTHWISE_COPIES],
      channels * DEPTHWISE_COPIES,
    );
    const gains = INITIAL_GAINS.flatMap((gain) => repeated(channels, () => gain));
    this.gains = scope(() => parameter(floatTensor(gains)));
    this.filters = fixedFilters(channels).keep();
    this.bn = new BatchNorm2d(channels, USUAL_NORM);
  }

  #kernel(): Tensor {
    const { channels, chainFirst, chainSecond } = this;
    const gains = this.gains.reshape([6, channels, 1, 1]);
    const gain = (branch: number): Tensor => gains.select(0, branch);
    const filterGains = cat([gain(1), gain(2), gain(4)], { dim: 1 }); // [out, 3, 1]
    const chained = chainSecond.add(chainSecond.transpose(1, 2).matmul(chainFirst).transpose(1, 2));
    return this.plain
      .mul(gain(0))
      .add(this.points.matmul(this.filters.mul(filterGains)))
      .add(chained.mul(gain(3)))
      .add(this.pointwise.matmul(this.depthwise).transpose(0, 1).mul(gain(5)))
      .reshape([channels, channels, 3, 3]);
  }

  folded(): ConvWeights {
    return this.bn.fold(this.#kernel());
  }

  protected unfused(x: Tensor): Tensor {
    return this.bn.forward(convolve(x, { weight: this.#kernel(), bias: null }, this.geometry));
  }
}
