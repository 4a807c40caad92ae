import { InputError } from "../files/errors.js";
import { bridge, dispatch, type Hardware } from "./bridge.js";
import { DType, MemoryFormat } from "./dtype.js";

export const precisions = ["bf16", "fp32"] as const;
export type Precision = (typeof precisions)[number];

/** Where and how a network computes. Weights are float32 whatever the precision. */
export interface Runtime {
  device: string;
  precision: Precision;
  /** Of activations. Layers cast their weights to the type of their input. */
  dtype: DType;
  /** Of images and convolution weights in training. */
  layout: MemoryFormat;
}

export interface RuntimeOptions {
  /** `cpu` (the default), `cuda`, `cuda:N` or `mps`. */
  device?: string;
  /** By default, the fastest that the hardware has. */
  precision?: Precision;
}

export function oneDnnRuns(dtype: DType): boolean {
  if (!bridge().hardware().oneDnn) return false;
  return dtype === DType.float32 || dispatch<boolean>("mkldnn::_is_mkldnn_bf16_supported", []);
}

/** oneDNN also emulates bf16 on plain AVX-512, which is slower than fp32. */
function cpuHasBf16({ cpu }: Hardware): boolean {
  return (cpu.avx512_bf16 === true || cpu.amx_bf16 === true) && oneDnnRuns(DType.bfloat16);
}

export function chooseRuntime({ device = "cpu", precision }: RuntimeOptions = {}): Runtime {
  const hardware = bridge().hardware();
  const present =
    device === "cpu" ||
    (hardware.cuda && /^cuda(:\d+)?$/.test(device)) ||
    (hardware.mps && device === "mps");
  if (!present) {
    throw new InputError(`This computer's engine has no device "${device}". Use --device cpu.`);
  }
  const fastBf16 = device === "cpu" ? cpuHasBf16(hardware) : device !== "mps";
  const chosen = precision ?? (fastBf16 ? "bf16" : "fp32");
  return {
    device,
    precision: chosen,
    dtype: chosen === "bf16" ? DType.bfloat16 : DType.float32,
    layout: chosen === "bf16" ? MemoryFormat.channelsLast : MemoryFormat.contiguous,
  };
}
