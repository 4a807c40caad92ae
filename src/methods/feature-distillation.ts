// KD-SSGD's feature distillation loss (equations 10 and 11).
import type { FeatureMap } from "../detectors/detector.js";
import { Conv2d } from "../nn/conv.js";
import { Module } from "../nn/module.js";
import { stack } from "../tensor/operators.generated.js";
import type { Tensor } from "../tensor/tensor.js";

function nearestLevel(levels: readonly FeatureMap[], { stride }: FeatureMap): FeatureMap {
  const gap = (level: FeatureMap): number => Math.abs(Math.log2(level.stride / stride));
  return levels.reduce((best, level) => (gap(level) < gap(best) ? level : best));
}

/** Draws each of a small network's maps towards the large one's of the nearest stride. */
export class FeatureDistillation extends Module {
  /** For each small map. The paper's pyramids have equal channels, and need none. */
  readonly adapters: (Conv2d | null)[];

  /** Takes the maps of any pass, for their shapes. */
  constructor(small: readonly FeatureMap[], large: readonly FeatureMap[]) {
    super();
    this.adapters = small.map((level) => {
      const [from, to] = [level.map.size(1), nearestLevel(large, level).map.size(1)];
      return from === to ? null : new Conv2d(from, to);
    });
  }

  /** The mean squared difference on the small network's images, which lead the large one's batch. */
  loss(small: readonly FeatureMap[], large: readonly FeatureMap[]): Tensor {
    const errors = small.map((level, at) => {
      const wanted = nearestLevel(large, level).map.detach().narrow(0, 0, level.map.size(0));
      const size = [wanted.size(2), wanted.size(3)];
      let map = (this.adapters[at]?.forward(level.map) ?? level.map).float();
      if (map.size(2) !== size[0] || map.size(3) !== size[1]) {
        map = map.upsampleBilinear2d(size, false);
      }
      return map.sub(wanted.float()).square().sum().div(wanted.count);
    });
    return stack(errors).sum().div(errors.length);
  }
}
