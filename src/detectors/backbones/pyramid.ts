import { Conv2d } from "../../nn/conv.js";
import { Module } from "../../nn/module.js";
import { scope } from "../../tensor/scope.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { FeatureMap, Level } from "../detector.js";
import { doubled } from "./table.js";

/** A feature pyramid network (Lin et al. 2017) over the coarsest `levels.length` of a backbone's maps. */
export class Pyramid extends Module {
  readonly laterals: Conv2d[];
  readonly outputs: Conv2d[];

  constructor(levels: readonly Level[], width: number) {
    super();
    const initial = { bias: 0 };
    this.laterals = levels.map(({ channels }) => new Conv2d(channels, width, { initial }));
    this.outputs = levels.map(() => new Conv2d(width, width, { kernel: 3, initial }));
  }

  forward(features: readonly FeatureMap[]): FeatureMap[] {
    return scope(() => {
      const pyramid: FeatureMap[] = [];
      let above: Tensor | undefined;
      for (let at = -1; at >= -this.laterals.length; at--) {
        const { map, stride } = features.at(at)!;
        const lateral = this.laterals.at(at)!.forward(map);
        above = above ? lateral.add(doubled(above)) : lateral;
        pyramid.unshift({ map: this.outputs.at(at)!.forward(above), stride });
      }
      return pyramid;
    });
  }
}
