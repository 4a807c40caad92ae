import type { Tensor } from "../../tensor/tensor.js";

export function splitChannels(x: Tensor, parts: number): Tensor[] {
  return x.chunk(parts, { dim: 1 });
}
