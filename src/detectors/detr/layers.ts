import { Linear } from "../../nn/linear.js";
import { Module } from "../../nn/module.js";
import { LayerNorm } from "../../nn/norms.js";
import { noGrad } from "../../tensor/autograd.js";
import { scope } from "../../tensor/scope.js";
import type { Tensor } from "../../tensor/tensor.js";
import { DeformableAttention, type Memory, SelfAttention } from "./attention.js";

export interface LayerShape {
  width: number;
  dropout: number;
}

/** Adds a sublayer's output to its input, and normalises the sum. */
class Joint extends LayerNorm {
  constructor(private readonly shape: LayerShape) {
    super(shape.width);
  }

  join(x: Tensor, change: Tensor): Tensor {
    const { dropout } = this.shape;
    return this.forward(
      x.add(this.training && dropout > 0 ? change.dropout(dropout, true) : change),
    );
  }
}

class FeedForward extends Module {
  readonly first: Linear;
  readonly second: Linear;
  readonly norm: Joint;

  constructor(
    private readonly shape: LayerShape,
    private readonly activation: "relu" | "gelu" = "relu",
  ) {
    super();
    this.first = new Linear(shape.width, 4 * shape.width);
    this.second = new Linear(4 * shape.width, shape.width);
    this.norm = new Joint(shape);
  }

  forward(x: Tensor): Tensor {
    const { dropout } = this.shape;
    const hidden = this.first.forward(x)[this.activation]();
    return this.norm.join(
      x,
      this.second.forward(this.training && dropout > 0 ? hidden.dropout(dropout, true) : hidden),
    );
  }
}

/** RT-DETR's AIFI: an ordinary transformer layer. */
export class EncoderLayer extends Module {
  readonly self: SelfAttention;
  readonly selfNorm: Joint;
  readonly feedForward: FeedForward;

  constructor(shape: LayerShape) {
    super();
    this.self = new SelfAttention(shape.width);
    this.selfNorm = new Joint(shape);
    this.feedForward = new FeedForward(shape, "gelu");
  }

  forward(x: Tensor, positions: Tensor): Tensor {
    return scope(() =>
      this.feedForward.forward(this.selfNorm.join(x, this.self.forward(x, positions))),
    );
  }
}

export interface Queries {
  /** [B, Q, C] each. */
  content: Tensor;
  positions: Tensor;
  /** As `DeformableAttention` takes them. */
  references: Tensor;
  mask?: Tensor;
}

/** Reads the memory by deformable attention. A decoder's queries first attend to each other. */
export class DeformableLayer extends Module {
  readonly self: SelfAttention | null;
  readonly selfNorm: Joint | null;
  readonly cross: DeformableAttention;
  readonly crossNorm: Joint;
  readonly feedForward: FeedForward;

  constructor(shape: LayerShape, levels: number, role: "encoder" | "decoder") {
    super();
    this.self = role === "decoder" ? new SelfAttention(shape.width) : null;
    this.selfNorm = this.self && new Joint(shape);
    this.cross = new DeformableAttention(shape.width, levels);
    this.crossNorm = new Joint(shape);
    this.feedForward = new FeedForward(shape);
    // An encoder starts by passing its input on, so that a pretrained backbone is heard at once.
    for (const { weight } of role === "encoder"
      ? [this.cross.output, this.feedForward.second]
      : []) {
      noGrad(() => void weight.fill_(0));
    }
  }

  forward({ content, positions, references, mask }: Queries, memory: Memory): Tensor {
    return scope(() => {
      const x =
        this.selfNorm?.join(content, this.self!.forward(content, positions, mask)) ?? content;
      return this.feedForward.forward(
        this.crossNorm.join(x, this.cross.forward(x.add(positions), references, memory)),
      );
    });
  }
}
