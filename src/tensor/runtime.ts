import { InputError } from "../files/errors.js";
import { bridge, dispatch } from "./bridge.js";
import { DType } from "./dtype.js";
import type { Ranks } from "./ranks.js";

export const precisions = ["bf16", "fp16", "fp32"] as const;
export type Precision = (typeof precisions)[number];

const DTYPES = { bf16: DType.bfloat16, fp16: DType.float16, fp32: DType.float32 };

/** Where and how a network computes. Weights are float32 whatever the precision. */
export interface Runtime {
  device: string;
  precision: Precision;
  /** Of activations. Layers cast their weights to the type of their input. */
  dtype: DType;
  /** The processes that share each prediction, where this one is not alone. */
  ranks?: Ranks;
}

export interface RuntimeOptions {
  /** `cpu`, `cuda`, `cuda:N` or `mps`. By default, the best that is present. */
  device?: string;
  /** By default, the fastest that the hardware has. */
  precision?: Precision;
}

export function oneDnnRuns(dtype: DType): boolean {
  if (!bridge().hardware().oneDnn || dtype === DType.float16) return false;
  return dtype === DType.float32 || dispatch<boolean>("mkldnn::_is_mkldnn_bf16_supported", []);
}

/** oneDNN also emulates bf16 on plain AVX-512, which is slower than fp32. */
function cpuHasBf16(): boolean {
  const { cpu } = bridge().hardware();
  return (cpu.avx512_bf16 === true || cpu.amx_bf16 === true) && oneDnnRuns(DType.bfloat16);
}

function chooseDevice(named: string | undefined, localRank: number): string {
  const { gpus, mps } = bridge().hardware();
  const present = [...Array.from({ length: gpus }, (_, at) => `cuda:${at}`), "cpu"];
  if (mps) present.push("mps");
  // A scheduler may show each rank only its own card.
  const own = gpus > 0 ? `cuda:${localRank % gpus}` : undefined;
  const wanted = named?.trim().toLowerCase();
  // MPS is untested, so it is used only on request.
  const device = wanted === undefined ? (own ?? "cpu") : wanted === "cuda" ? own : wanted;
  if (device && present.includes(device)) return device;
  throw new InputError(
    `This computer's engine has no device "${named}". It has: ${present.join(", ")}.`,
  );
}

function fastestPrecision(device: string): Precision {
  if (device.startsWith("cuda")) return bridge().useGpu(device) ? "bf16" : "fp16";
  return device === "cpu" && cpuHasBf16() ? "bf16" : "fp32";
}

/** Also makes the device the current one. `localRank` numbers this process on its computer. */
export function chooseRuntime(options: RuntimeOptions = {}, localRank = 0): Runtime {
  const device = chooseDevice(options.device, localRank);
  const fastest = fastestPrecision(device);
  const { precision = fastest } = options;
  return { device, precision, dtype: DTYPES[precision] };
}

export function isOutOfMemory(error: unknown): boolean {
  return (
    error instanceof Error &&
    /out of memory|_ALLOC_FAILED|unable to find an engine/i.test(error.message)
  );
}

/** For a device that cannot hold the least that a command gives it. */
export function memoryAdvice({ device }: Runtime, smaller: string): InputError {
  return new InputError(
    `${device} ran out of memory. Close other programs that use it, choose a smaller ${smaller}, ` +
      "or use --device cpu.",
  );
}
