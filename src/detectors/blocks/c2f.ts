import { Module } from "../../nn/module.js";
import { cat } from "../../tensor/operators.generated.js";
import type { Tensor } from "../../tensor/tensor.js";
import { ConvBlock } from "./conv-block.js";

class Bottleneck extends Module {
  readonly first: ConvBlock;
  readonly second: ConvBlock;

  constructor(
    channels: number,
    private readonly residual: boolean,
  ) {
    super();
    this.first = new ConvBlock(channels, channels, { kernel: 3 });
    this.second = new ConvBlock(channels, channels, { kernel: 3 });
  }

  forward(x: Tensor): Tensor {
    const y = this.second.forward(this.first.forward(x));
    return this.residual ? x.add(y) : y;
  }
}

/** Passes half its channels through a chain of bottlenecks, and merges every link's output. */
export class C2f extends Module {
  readonly split: ConvBlock;
  readonly merge: ConvBlock;
  readonly units: Bottleneck[];

  constructor(
    from: number,
    to: number,
    { repeats, residual }: { repeats: number; residual: boolean },
  ) {
    super();
    const half = to / 2;
    this.split = new ConvBlock(from, to);
    this.merge = new ConvBlock((repeats + 2) * half, to);
    this.units = Array.from({ length: repeats }, () => new Bottleneck(half, residual));
  }

  forward(x: Tensor): Tensor {
    const parts = this.split.forward(x).chunk(2, { dim: 1 });
    for (const unit of this.units) parts.push(unit.forward(parts.at(-1)!));
    return this.merge.forward(cat(parts, { dim: 1 }));
  }
}
