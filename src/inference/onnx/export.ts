import { type Size, SIZE_BAND_EDGES } from "../../boxes/box.js";
import { clipped, pairsOf, SUPPRESSION_IOU } from "../../detectors/candidates.js";
import type { Candidates, Detector } from "../../detectors/detector.js";
import type { Thresholds } from "../../evaluation/counted.js";
import { noGrad } from "../../tensor/autograd.js";
import { type Listener, recording } from "../../tensor/bridge.js";
import { DType } from "../../tensor/dtype.js";
import { arange, zeros } from "../../tensor/operators.generated.js";
import { floatTensor, type Tensor } from "../../tensor/tensor.js";
import { Graph } from "./graph.js";
import { translations } from "./operators.js";
import { encodeModel, type Port } from "./protobuf.js";

function transcriber(graph: Graph): Listener {
  return (name, args, result) => {
    if (!graph.isVariable(args)) return;
    // Reading values back is among those with no translation: the graph would keep this photo's.
    const translate = translations[name];
    if (!translate) throw new Error(`${name} has no translation to ONNX.`);
    const results = [result].flat() as Tensor[];
    const names = recording(undefined, () => [translate(graph, args as never, results)].flat());
    names.forEach((each, at) => graph.bind(results[at]!, each));
  };
}

/** The scores, with 0 for those under their thresholds. */
function passingScores(
  { boxes, scores }: Candidates,
  { thresholds, sizeThresholds }: Thresholds,
): Tensor {
  const [low, high] = pairsOf(boxes);
  const [width, height] = high.sub(low).unbind({ dim: 3 });
  const ofBand = (band: number): Tensor =>
    floatTensor(sizeThresholds?.map((bands) => bands[band]!) ?? thresholds);
  const limits = SIZE_BAND_EDGES.reduce(
    (limit, edge, band) =>
      limit.add(
        width!
          .mul(height!)
          .gt(edge ** 2)
          .float()
          .mul(ofBand(band + 1).sub(ofBand(band))),
      ),
    ofBand(0),
  );
  return scores.mul(scores.sub(limits).gt(0).float());
}

/** The objects that Plumule would count, [N, 6]: corners, score and class, best first. */
function countedObjects(graph: Graph, { boxes, scores, size }: Candidates): string {
  const { count } = scores;
  const classCount = scores.size(2);
  const corners = graph.reshape(graph.add("Expand", [boxes, [...scores.shape, 4]]), [-1, 4]);
  const classes = graph.add("Expand", [
    arange(classCount, { dtype: DType.float32 }),
    [count / classCount, classCount],
  ]);
  const rows = graph.add(
    "Concat",
    [corners, graph.reshape(scores, [-1, 1]), graph.reshape(classes, [-1, 1])],
    { axis: 1 },
  );
  // Each class is suppressed by itself first, as `decode` does, by laying the classes side by side.
  const apart = graph.add("Mul", [
    graph.reshape(classes, [-1, 1]),
    floatTensor([size.width, 0, size.width, 0]),
  ]);
  const byClass = graph.suppress(
    graph.add("Add", [corners, apart]),
    scores,
    SUPPRESSION_IOU,
    count,
  );
  const found = graph.add("Gather", [rows, byClass]);
  const once = graph.suppress(
    graph.add("Slice", [found, [0], [4], [1]]),
    graph.select(found, 1, 4),
    SUPPRESSION_IOU,
    count,
  );
  return graph.add("Gather", [found, once]);
}

/** Records one forward pass of a fused detector on the CPU, for images of one size. */
export function toOnnx(
  detector: Detector,
  size: Size,
  thresholds: Thresholds,
  metadata: Record<string, string>,
): Uint8Array {
  return noGrad(() => {
    const graph = new Graph();
    const image = zeros([1, 3, size.height, size.width]);
    graph.bind(image, "image");
    const { boxes, scores, passing } = recording(transcriber(graph), () => {
      const all = detector.candidates(detector.forward(image));
      const inside = { ...all, boxes: clipped(all.boxes, size) };
      return { ...inside, passing: passingScores(inside, thresholds) };
    });
    graph.expose(countedObjects(graph, { boxes, scores: passing, size }), "objects");
    graph.expose(boxes, "boxes");
    graph.expose(scores, "scores");
    const port = (name: string, shape: readonly (number | string)[]): Port => ({
      name,
      dtype: DType.float32,
      shape,
    });
    const outputs = [
      port("objects", ["count", 6]),
      port("boxes", boxes.shape),
      port("scores", scores.shape),
    ];
    const { nodes, constants } = graph;
    return encodeModel(
      { nodes, constants, inputs: [port("image", image.shape)], outputs },
      metadata,
    );
  });
}
