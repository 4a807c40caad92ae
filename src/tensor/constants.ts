// A CUDA graph cannot hold an upload. A pass before the recording keeps the tensors that its body
// makes from host data, and the recording is handed those.
import type { Tensor } from "./tensor.js";

export type Supplier = (upload: () => Tensor) => Tensor;

let supplier: Supplier | undefined;

export function supplied(upload: () => Tensor): Tensor {
  return supplier ? supplier(upload) : upload();
}

/** Runs `body` with its tensors of host data coming through `given`. */
export function supplying<T>(given: Supplier, body: () => T): T {
  supplier = given;
  try {
    return body();
  } finally {
    supplier = undefined;
  }
}
