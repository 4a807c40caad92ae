// Cross-stage blocks: part of the channels passes through units, and the rest goes around them.
import { joinMaps } from "../../nn/byte-map.js";
import { Module, parameter } from "../../nn/module.js";
import { Sum } from "../../nn/sum.js";
import { full } from "../../tensor/operators.generated.js";
import { scope } from "../../tensor/scope.js";
import type { Tensor } from "../../tensor/tensor.js";
import { type Block, ConvBlock, repeated, Sequence } from "./conv-block.js";

/** Makes a block that keeps the number of channels. */
export type Unit = (channels: number) => Block;

export class Bottleneck extends Module {
  readonly sum = new Sum();

  constructor(
    readonly first: Block,
    readonly second: Block,
    private readonly residual: boolean,
  ) {
    super();
  }

  forward(x: Tensor): Tensor {
    return scope(() => {
      const y = this.second.forward(this.first.forward(x));
      return this.residual ? this.sum.of(x, y) : y;
    });
  }
}

/** Two convolutions, of which the second is 3x3. `squeeze` narrows the map between them. */
export function bottleneck({ kernel = 3, squeeze = 1, residual = true } = {}): Unit {
  return (channels) =>
    new Bottleneck(
      new ConvBlock(channels, channels / squeeze, { kernel }),
      new ConvBlock(channels / squeeze, channels, { kernel: 3 }),
      residual,
    );
}

interface Links {
  /** The first convolution gives `parts` maps of `channels`, and the last of them enters the chain. */
  parts: number;
  channels: number;
  count: number;
  link: (from: number) => Block;
  /** Of each link's output; `channels` if absent. */
  linkChannels?: number;
  /** Adds the input to the output, which a learnt gain starts at 1%. */
  gated?: boolean;
}

/** Merges the output of every link of a chain, as C2f, C3k2, A2C2f and GELAN all do. */
export class Chain extends Module {
  readonly gain: Tensor | null;
  readonly split: ConvBlock;
  readonly merge: ConvBlock;
  readonly units: Block[];
  readonly #parts: number;

  constructor(from: number, to: number, links: Links) {
    super();
    const { parts, channels, count, link, linkChannels = channels, gated } = links;
    this.#parts = parts;
    this.gain = gated ? scope(() => parameter(full([to], 0.01))) : null;
    this.split = new ConvBlock(from, parts * channels);
    this.merge = new ConvBlock(parts * channels + count * linkChannels, to);
    this.units = repeated(count, (at) => link(at === 0 ? channels : linkChannels));
  }

  forward(x: Tensor): Tensor {
    const maps = this.split.forward(x).chunk(this.#parts, { dim: 1 });
    for (const unit of this.units) maps.push(scope(() => unit.forward(maps.at(-1)!)));
    const y = this.merge.forward(joinMaps(maps));
    return this.gain ? x.add(y.mul(this.gain.cast(y.dtype).reshape([-1, 1, 1]))) : y;
  }
}

/** C3: one half-width map passes through the units and one does not. RepC3 adds the two. */
export class TwoPaths extends Module {
  readonly main: ConvBlock;
  readonly bypass: ConvBlock;
  readonly merge: ConvBlock;
  readonly units: Sequence;
  readonly sum = new Sum();

  constructor(
    from: number,
    to: number,
    count: number,
    unit: Unit,
    private readonly join: "concatenate" | "add" = "concatenate",
  ) {
    super();
    this.main = new ConvBlock(from, to / 2);
    this.bypass = new ConvBlock(from, to / 2);
    this.merge = new ConvBlock(join === "add" ? to / 2 : to, to);
    this.units = new Sequence(repeated(count, () => unit(to / 2)));
  }

  forward(x: Tensor): Tensor {
    const joined = scope(() => {
      const [main, shallow] = [this.main.forward(x), this.bypass.forward(x)];
      const deep = this.units.forward(main);
      return this.join === "add" ? this.sum.of(deep, shallow) : joinMaps([deep, shallow]);
    });
    return this.merge.forward(joined);
  }
}

/** GELAN's RepNCSPELAN4 (Wang, Yeh and Liao 2024). `branched` is RepConv or OREPA. */
export function gelan(
  from: number,
  to: number,
  { split, inner }: { split: number; inner: number },
  branched: Unit,
): Block {
  const unit: Unit = (channels) =>
    new Bottleneck(branched(channels), new ConvBlock(channels, channels, { kernel: 3 }), true);
  return new Chain(from, to, {
    parts: 2,
    channels: split / 2,
    count: 2,
    linkChannels: inner,
    link: (channels) =>
      new Sequence([
        new TwoPaths(channels, inner, 1, unit),
        new ConvBlock(inner, inner, { kernel: 3 }),
      ]),
  });
}
