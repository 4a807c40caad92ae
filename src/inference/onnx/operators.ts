// How each of libtorch's operators is said in ONNX. Shapes are those of the recorded pass.
import { DType } from "../../tensor/dtype.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { Graph, Operand } from "./graph.js";
import { type Attribute, elementType } from "./protobuf.js";

/** `args` follow the operator's schema, with undefined for a default. It names each result in turn. */
type Translation = (graph: Graph, args: never, results: Tensor[]) => string | string[];

type Sides = readonly number[];

const unary =
  (type: string): Translation =>
  (graph, [x]: [Tensor]) =>
    graph.add(type, [x]);
const same: Translation = (graph, [x]: [Tensor]) => graph.nameOf(x);
const reshaped: Translation = (graph, [x]: [Tensor], [result]) => graph.reshape(x, result!.shape);

/** A plain number takes the element type of the tensor beside it. */
function like(graph: Graph, { dtype }: Tensor, operand: Tensor | number | undefined): Operand {
  return typeof operand === "number" && dtype === DType.int64 ? graph.wholes([operand]) : operand;
}

const binary =
  (type: string): Translation =>
  (graph, [a, b]: [Tensor, Tensor | number]) =>
    graph.add(type, [a, like(graph, a, b)]);

const pooling =
  (type: string): Translation =>
  (graph, [x, kernel, strides = kernel, pads = [0, 0]]: [Tensor, Sides, Sides?, Sides?]) =>
    graph.add(type, [x], { kernel_shape: kernel, strides, pads: [...pads, ...pads] });

function transposed(graph: Graph, x: Tensor, a: number, b: number): string {
  const perm = [...x.shape.keys()];
  return graph.add("Transpose", [x], { perm: perm.with(a, perm.at(b)!).with(b, perm.at(a)!) });
}

function reduced(
  type: string,
  graph: Graph,
  inputs: Operand[],
  keepdim = false,
  more: Record<string, Attribute> = {},
): string {
  return graph.add(type, inputs, { keepdims: Number(keepdim), ...more });
}

const EPS = { epsilon: { float: 1e-5 } };

export const translations: Record<string, Translation> = {
  "aten::detach": same,
  "aten::contiguous": same,
  "aten::to.dtype": (graph, [x]: [Tensor], [result]) =>
    x.dtype === result!.dtype
      ? graph.nameOf(x)
      : graph.add("Cast", [x], { to: elementType(result!.dtype) }),

  "aten::reshape": reshaped,
  "aten::unsqueeze": reshaped,
  "aten::expand": (graph, [x]: [Tensor], [result]) => graph.add("Expand", [x, result!.shape]),
  "aten::permute": (graph, [x, perm]: [Tensor, Sides]) => graph.add("Transpose", [x], { perm }),
  "aten::transpose.int": (graph, [x, a, b]: [Tensor, number, number]) => transposed(graph, x, a, b),
  "aten::narrow": (graph, [x, axis, start, length]: [Tensor, number, number, number]) =>
    graph.add("Slice", [x, [start], [start + length], [axis]]),
  "aten::select.int": (graph, [x, axis, index]: [Tensor, number, number]) =>
    graph.select(x, axis, index),
  "aten::unbind.int": (graph, [x, axis = 0]: [Tensor, number?], results) =>
    results.map((_, index) => graph.select(x, axis, index)),
  "aten::chunk": (graph, [x, , axis = 0]: [Tensor, number, number?], results) =>
    graph.addMany(results.length, "Split", [x, results.map((part) => part.size(axis))], { axis }),
  "aten::cat": (graph, [parts, axis = 0]: [Tensor[], number?]) =>
    graph.add("Concat", parts, { axis }),
  "aten::stack": (graph, [parts, axis = 0]: [Tensor[], number?]) =>
    graph.add(
      "Concat",
      parts.map((part) => graph.add("Unsqueeze", [part, [axis]])),
      { axis },
    ),
  "aten::constant_pad_nd": (graph, [x, pads, value = 0]: [Tensor, Sides, number?]) => {
    const along = (end: number): number[] =>
      x.shape.map((_, axis) => pads[2 * (x.shape.length - 1 - axis) + end] ?? 0);
    return graph.add("Pad", [x, [...along(0), ...along(1)], value]);
  },

  "aten::index_select": (graph, [x, axis, indices]: [Tensor, number, Tensor]) =>
    graph.add("Gather", [x, indices], { axis }),
  "aten::gather": (graph, [x, axis, indices]: [Tensor, number, Tensor]) =>
    graph.add("GatherElements", [x, indices], { axis }),
  "aten::topk": (graph, [x, count, axis = -1]: [Tensor, number, number?]) =>
    graph.addMany(2, "TopK", [x, [count]], { axis }),
  "aten::grid_sampler": (graph, [x, grid]: [Tensor, Tensor]) => graph.add("GridSample", [x, grid]),
  // Bags of one size, gathered a member at a time to bound the memory.
  "aten::embedding_bag": (graph, [table, indices, bags, , , , weights]: Tensor[]) => {
    const size = indices!.count / bags!.count;
    const [rows, shares] = [
      graph.reshape(indices, [-1, size]),
      graph.reshape(weights, [-1, size, 1]),
    ];
    const member = (at: number): string =>
      graph.add("Mul", [
        graph.add("Gather", [table, graph.select(rows, 1, at)]),
        graph.select(shares, 1, at),
      ]);
    return Array.from({ length: size - 1 }).reduce<string>(
      (sum, _, at) => graph.add("Add", [sum, member(at + 1)]),
      member(0),
    );
  },
  "plumule::nms": (graph, [boxes, scores, iou, limit]: [Tensor, Tensor, number, number]) => {
    const padded = graph.add(
      "Concat",
      [graph.suppress(boxes, scores, iou, limit), new Array<number>(limit).fill(-1)],
      { axis: 0 },
    );
    return graph.add("Slice", [padded, [0], [limit]]);
  },

  "aten::add.Tensor": binary("Add"),
  "aten::sub.Tensor": binary("Sub"),
  "aten::mul.Tensor": binary("Mul"),
  "aten::div.Tensor": binary("Div"),
  "aten::minimum": binary("Min"),
  "aten::maximum": binary("Max"),
  "aten::gt.Scalar": binary("Greater"),
  "aten::matmul": binary("MatMul"),
  "aten::neg": unary("Neg"),
  "aten::exp": unary("Exp"),
  "aten::log": unary("Log"),
  "aten::sqrt": unary("Sqrt"),
  "aten::floor": unary("Floor"),
  "aten::square": (graph, [x]: [Tensor]) => graph.add("Mul", [x, x]),
  "aten::clamp": (graph, [x, least, most]: [Tensor, number?, number?]) =>
    graph.add("Clip", [x, like(graph, x, least), like(graph, x, most)]),
  "aten::logit": (graph, [x, eps]: [Tensor, number]) => {
    const share = graph.add("Clip", [x, eps, 1 - eps]);
    return graph.add("Log", [graph.add("Div", [share, graph.add("Sub", [1, share])])]);
  },
  "aten::sum.dim_IntList": (graph, [x, axes, keepdim]: [Tensor, Sides, boolean?]) =>
    reduced("ReduceSum", graph, [x, axes], keepdim),
  "aten::amax": (graph, [x, axes, keepdim]: [Tensor, Sides, boolean?]) =>
    reduced("ReduceMax", graph, [x], keepdim, { axes }),

  "aten::sigmoid": unary("Sigmoid"),
  "aten::relu": unary("Relu"),
  "aten::silu": (graph, [x]: [Tensor]) => graph.add("Mul", [x, graph.add("Sigmoid", [x])]),
  "aten::gelu": (graph, [x]: [Tensor]) => {
    const share = graph.add("Add", [graph.add("Erf", [graph.add("Div", [x, Math.SQRT2])]), 1]);
    return graph.add("Mul", [graph.add("Mul", [x, share]), 0.5]);
  },
  "aten::softmax.int": (graph, [x, axis]: [Tensor, number]) => graph.add("Softmax", [x], { axis }),
  "aten::conv2d": (
    graph,
    [x, weight, bias, strides, pads, dilations, group]: [
      Tensor,
      Tensor,
      Tensor | null,
      Sides,
      Sides,
      Sides,
      number,
    ],
  ) =>
    graph.add("Conv", [x, weight, bias], { strides, pads: [...pads, ...pads], dilations, group }),
  "aten::linear": (graph, [x, weight, bias]: [Tensor, Tensor, Tensor]) =>
    graph.add("Add", [graph.add("MatMul", [x, transposed(graph, weight, 0, 1)]), bias]),
  "aten::layer_norm": (graph, [x, , weight, bias]: [Tensor, Sides, Tensor, Tensor]) =>
    graph.add("LayerNormalization", [x, weight, bias], EPS),
  "aten::group_norm": (graph, [x, groups, weight, bias]: [Tensor, number, Tensor, Tensor]) => {
    const grouped = graph.reshape(x, [x.size(0), groups, -1]);
    const ones = graph.add("Expand", [1, [x.count / x.size(0) / groups]]);
    const plain = graph.reshape(graph.add("LayerNormalization", [grouped, ones], EPS), x.shape);
    return graph.add("Add", [
      graph.add("Mul", [plain, graph.reshape(weight, [-1, 1, 1])]),
      graph.reshape(bias, [-1, 1, 1]),
    ]);
  },
  "aten::scaled_dot_product_attention": (
    graph,
    [queries, keys, values]: [Tensor, Tensor, Tensor],
  ) => {
    const scaled = graph.add("Mul", [queries, 1 / Math.sqrt(queries.size(-1))]);
    const logits = graph.add("MatMul", [scaled, transposed(graph, keys, -2, -1)]);
    return graph.add("MatMul", [graph.add("Softmax", [logits], { axis: -1 }), values]);
  },
  "aten::max_pool2d": pooling("MaxPool"),
  "aten::avg_pool2d": pooling("AveragePool"),
  "aten::upsample_nearest2d": (graph, [x]: [Tensor], [result]) =>
    graph.add("Resize", [x, null, null, result!.shape], {
      coordinate_transformation_mode: "asymmetric",
      nearest_mode: "floor",
    }),
};
