import type { Detector } from "../detectors/detector.js";
import { noGrad } from "../tensor/autograd.js";
import { recording } from "../tensor/bridge.js";
import { zeros } from "../tensor/operators.generated.js";
import type { Tensor } from "../tensor/tensor.js";

/** The multiplications behind each element of an operator's result. */
const PRODUCTS: Record<string, (args: readonly Tensor[]) => number> = {
  "aten::conv2d": ([, weight]) => weight!.count / weight!.size(0),
  "aten::linear": ([input]) => input!.size(-1),
  "aten::matmul": ([left]) => left!.size(-1),
  "aten::scaled_dot_product_attention": ([, keys, values]) =>
    keys!.size(-2) * (1 + keys!.size(-1) / values!.size(-1)),
};

/** Of one square image through a fused detector on the CPU. A multiplication and its addition are two. */
export function gigaflops(detector: Detector, side: number): number {
  return noGrad(() => {
    const image = zeros([1, 3, side, side]);
    // The first pass folds the weights, which is work that later ones do not repeat.
    recording(
      () => undefined,
      () => detector.forward(image),
    );
    let products = 0;
    recording(
      (name, args, result) => {
        const each = PRODUCTS[name]?.(args as Tensor[]);
        if (each) products += each * (result as Tensor).count;
      },
      () => detector.forward(image),
    );
    return (2 * products) / 1e9;
  });
}
