import { gradientsAreOn } from "../tensor/autograd.js";
import { bridge, isRecording } from "../tensor/bridge.js";
import { Graph, hasGraphs } from "../tensor/graph.js";
import type { Tensor } from "../tensor/tensor.js";

/** A shape is recorded on this pass. The earlier ones let cuDNN choose, and show that it recurs. */
const RECORDED_PASS = 3;
const MOST_GRAPHS = 4;
/** Inference on more pixels than this keeps a GPU busy without a graph. */
const MOST_INFERENCE_PIXELS = 4 * 640 * 640;
/** A graph keeps memory of its own. Work that fills half the card is not held up by launches. */
const LEAST_FREE_SHARE = 0.5;

/** The CUDA graphs of one network, by the stretch of it and the input that each serves. */
export class Replays {
  readonly #passes = new Map<string, number>();
  readonly #graphs = new Map<string, Graph<unknown>>();
  #isInside = false;

  constructor(private readonly weights: () => Tensor[]) {}

  run<Out>(stretch: string, images: Tensor, body: (images: Tensor) => Out): Out {
    const learns = gradientsAreOn();
    const isWorthIt = learns || images.count <= 3 * MOST_INFERENCE_PIXELS;
    if (this.#isInside || !isWorthIt || !hasGraphs(images) || isRecording()) return body(images);
    const key = `${stretch} ${images.shape.join()} ${images.dtype} ${learns}`;
    const recorded = this.#graphs.get(key) as Graph<Out> | undefined;
    if (recorded && !recorded.isBusy) return recorded.replay(images);

    const pass = (this.#passes.get(key) ?? 0) + 1;
    this.#passes.set(key, pass);
    const isDue = pass === RECORDED_PASS && this.#graphs.size < MOST_GRAPHS;
    this.#isInside = true;
    try {
      return isDue ? this.#record(key, images, body) : body(images);
    } finally {
      this.#isInside = false;
    }
  }

  #record<Out>(key: string, images: Tensor, body: (images: Tensor) => Out): Out {
    const graph = new Graph<Out>(gradientsAreOn() ? this.weights() : []);
    try {
      const result = graph.rehearse(images, body);
      if (bridge().releaseGpuMemory() > LEAST_FREE_SHARE) {
        graph.record(images, body);
        this.#graphs.set(key, graph);
      }
      return result;
    } finally {
      if (!this.#graphs.has(key)) graph.dispose();
    }
  }

  clear(): void {
    for (const graph of this.#graphs.values()) graph.dispose();
    this.#graphs.clear();
    this.#passes.clear();
  }
}
