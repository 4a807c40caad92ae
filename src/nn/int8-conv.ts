import { bridge } from "../tensor/bridge.js";
import { DType, MemoryFormat } from "../tensor/dtype.js";
import { zeros } from "../tensor/operators.generated.js";
import { floatTensor, type Tensor } from "../tensor/tensor.js";
import { ByteMap, ZERO_BYTE } from "./byte-map.js";
import type { ConvGeometry, ConvWeights } from "./fused-conv.js";
import type { Range } from "./ranges.js";

const SILU_DIP = 0.2785;

export interface Int8Conv extends ConvWeights, ConvGeometry {
  range: Range;
  /** oneDNN's name. */
  activation: string;
  /** Whether the output dips little enough below 0 to be held in bytes. */
  givesBytes: boolean;
}

/** Without VNNI, pairs of products are summed in 16 bits, which weights of 8 bits can overflow. */
function greatestWeight(): number {
  const { cpu } = bridge().hardware();
  return cpu.avx512_vnni === true || cpu.avx_vnni === true ? 127 : 63;
}

/** For inputs like `sample`, whose steps are folded into the weights. `own` keeps a tensor. */
export function int8Kernel(
  { weight, bias, stride, padding, dilation, groups, range, activation, givesBytes }: Int8Conv,
  sample: Tensor,
  own: (tensor: Tensor) => Tensor,
): (x: Tensor) => Tensor {
  const [least, most, highest] = range;
  const inputStep = Math.max(most - least, 1e-6) / 255;
  const zeroByte = sample instanceof ByteMap ? ZERO_BYTE : Math.round(-least / inputStep);
  const steps =
    sample instanceof ByteMap ? sample.steps : new Array<number>(sample.size(1)).fill(inputStep);

  const [to, from] = [weight.size(0), weight.size(1)];
  const rows = weight
    .reshape([groups, to / groups, from, -1])
    .mul(floatTensor(steps, [groups, 1, from, 1]))
    .reshape([to, -1]);
  const rowSteps = own(
    rows
      .abs()
      .amax({ dim: [1] })
      .clamp({ min: 1e-12 })
      .div(greatestWeight()),
  );
  const whole = rows
    .div(rowSteps.unsqueeze(1))
    .add(0.5)
    .floor()
    .cast(DType.int8)
    .reshape(weight.shape);
  const walk = [stride, padding, dilation, groups] as const;
  const packed = own(
    whole.packInt8Weight(rowSteps, 1, zeroByte, ...walk, { xShape: sample.shape }),
  );
  const noOffsets = own(zeros([to], { dtype: DType.int64 }));

  const step = Math.max(highest / (255 - ZERO_BYTE), SILU_DIP / ZERO_BYTE);
  const outputSteps = new Array<number>(to).fill(step);
  const output: [step: number, zero: number, DType | null] = givesBytes
    ? [step, ZERO_BYTE, null]
    : [1, 0, DType.float32];
  const rounding = own(floatTensor([zeroByte + 0.5], []));
  const bytesOf = (x: Tensor): Tensor =>
    x instanceof ByteMap
      ? x.stored
      : rounding
          .add(x, { alpha: 1 / inputStep })
          .clamp_({ min: 0, max: 255 })
          .cast(DType.uint8);
  return (x) => {
    const input = bytesOf(x).contiguous({ memoryFormat: MemoryFormat.channelsLast });
    // prettier-ignore
    const y = input.int8Conv(1, zeroByte, packed, rowSteps, noOffsets, bias, ...walk, ...output,
      activation, [], "");
    return givesBytes ? new ByteMap(y, outputSteps) : y;
  };
}
