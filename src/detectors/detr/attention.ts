import { Linear } from "../../nn/linear.js";
import { Module } from "../../nn/module.js";
import { scope } from "../../tensor/scope.js";
import { floatTensor, type Tensor } from "../../tensor/tensor.js";
import { repeated } from "../blocks/conv-block.js";
import { pairsOf } from "../candidates.js";
import { firstCells, type LevelShape } from "../cells.js";

export const HEADS = 8;
const POINTS = 4;

/** A square layer with the variance of Glorot's draw. */
function projection(width: number): Linear {
  return new Linear(width, width, { deviation: 1 / Math.sqrt(width), bias: 0 });
}

export class SelfAttention extends Module {
  readonly query: Linear;
  readonly key: Linear;
  readonly value: Linear;
  readonly output: Linear;

  constructor(width: number) {
    super();
    this.query = projection(width);
    this.key = projection(width);
    this.value = projection(width);
    this.output = projection(width);
  }

  /** `x` and `positions` are [B, N, C]. `mask` is [N, N], and true where a row may see a column. */
  forward(x: Tensor, positions: Tensor, mask?: Tensor): Tensor {
    const placed = x.add(positions);
    const heads = (layer: Linear, input: Tensor): Tensor =>
      layer
        .forward(input)
        .reshape([x.size(0), x.size(1), HEADS, -1])
        .transpose(1, 2);
    const attended = heads(this.query, placed).attend(
      heads(this.key, placed),
      heads(this.value, x),
      { attnMask: mask },
    );
    return this.output.forward(attended.transpose(1, 2).reshape(x.shape));
  }
}

/** The cells of all levels as tokens. */
export interface Memory {
  /** [B, cells, C] */
  tokens: Tensor;
  levels: readonly LevelShape[];
}

/** Each head starts out looking in a direction of its own, and each point a step farther. */
function initialOffsets(levels: number): number[] {
  return repeated(HEADS, (head) => {
    const angle = (2 * Math.PI * head) / HEADS;
    const direction = [Math.cos(angle), Math.sin(angle)];
    const longest = Math.max(...direction.map(Math.abs));
    return repeated(levels * POINTS, (point) =>
      direction.map((part) => (part / longest) * ((point % POINTS) + 1)),
    );
  }).flat(2);
}

/** Zhu et al. 2021: each query reads a few points around its reference, on every level. */
export class DeformableAttention extends Module {
  readonly offsets: Linear;
  readonly weights: Linear;
  readonly value: Linear;
  readonly output: Linear;

  constructor(width: number, levels: number) {
    super();
    this.offsets = new Linear(width, HEADS * levels * POINTS * 2, {
      deviation: 0,
      bias: initialOffsets(levels),
    });
    this.weights = new Linear(width, HEADS * levels * POINTS, { deviation: 0, bias: 0 });
    this.value = projection(width);
    this.output = projection(width);
  }

  /**
   * `references` are from 0 to 1: centres, [B, Q, 2], whose offsets count in cells, or centres and
   * sizes, [B, Q, 4], whose offsets count in eighths of the box.
   */
  forward(queries: Tensor, references: Tensor, { tokens, levels }: Memory): Tensor {
    return scope(() => {
      const [images, count] = [queries.size(0), queries.size(1)];
      // Sampling is in float32, since bf16 cannot tell neighbouring pixels apart.
      const byHead = (layer: Linear, input: Tensor): Tensor =>
        layer
          .forward(input)
          .float()
          .reshape([images, input.size(1), HEADS, -1])
          .transpose(1, 2);
      const offsets = byHead(this.offsets, queries).reshape([
        images,
        HEADS,
        count,
        levels.length,
        POINTS,
        2,
      ]);
      const weights = byHead(this.weights, queries)
        .softmax(3)
        .reshape([images * HEADS, 1, count, levels.length, POINTS]);
      const values = byHead(this.value, tokens).transpose(2, 3); // [B, heads, C / heads, cells]

      const around = references.reshape([-1, 1, count, 1, 1, references.size(2)]);
      const cellSizes = levels.flatMap(({ columns, rows }) => [1 / columns, 1 / rows]);
      const [centers, unit] =
        around.size(5) === 2
          ? [around, floatTensor(cellSizes, [levels.length, 1, 2], queries.device)]
          : [pairsOf(around)[0], pairsOf(around)[1].div(2 * POINTS)];
      const places = offsets.mul(unit.mul(2)).add(centers.mul(2).sub(1));

      const starts = firstCells(levels);
      const read = levels.map(({ rows, columns }, level) => {
        const map = values
          .narrow(3, starts[level]!, rows * columns)
          .reshape([images * HEADS, -1, rows, columns]);
        const sampled = map.gridSample(
          places.select(3, level).reshape([-1, count, POINTS, 2]),
          0,
          0,
          false,
        );
        return sampled.mul(weights.select(3, level));
      });
      const summed = read.reduce((total, part) => total.add(part)).sumOver([3]);
      return this.output.forward(
        summed.reshape([images, -1, count]).transpose(1, 2).cast(queries.dtype),
      );
    });
  }
}
