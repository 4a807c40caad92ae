import { joinMaps } from "../../nn/byte-map.js";
import { scope } from "../../tensor/scope.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { Block } from "../blocks/conv-block.js";
import type { FeatureMap, Level } from "../detector.js";

/** One layer of a network's table. It reads the row above it. */
export interface Row {
  channels: number;
  build: (from: number, to: number) => Block;
  /** Doubles the input's sides first. */
  upsample?: boolean;
  /** Then appends the channels of the earlier row with this name. */
  join?: string;
  name?: string;
  /** Is one of the table's outputs, at this stride. */
  outputStride?: number;
}

/** A table may follow a backbone, whose maps it knows as C2 to C5 by their strides. */
function nameOf({ stride }: { stride: number }): string {
  return `C${Math.log2(stride)}`;
}

export function buildRows(rows: readonly Row[], before: readonly Level[] = []): Block[] {
  const all = [...before.map((level) => ({ ...level, name: nameOf(level) })), ...rows];
  return rows.map(({ build, channels, join }, at) => {
    const joined = join ? all.find(({ name }) => name === join)!.channels : 0;
    return build((all[before.length + at - 1]?.channels ?? 3) + joined, channels);
  });
}

export function levelsOf(rows: readonly Row[]): Level[] {
  return rows.flatMap(({ channels, outputStride: stride }) =>
    stride ? [{ channels, stride }] : [],
  );
}

export function doubled(map: Tensor): Tensor {
  return map.upsampleNearest2d([map.size(2) * 2, map.size(3) * 2]);
}

export function runRows(
  rows: readonly Row[],
  layers: readonly Block[],
  images: Tensor,
  before: readonly FeatureMap[] = [],
): FeatureMap[] {
  const named = new Map(before.map((feature) => [nameOf(feature), feature.map]));
  const features: FeatureMap[] = [];
  let x = before.at(-1)?.map ?? images;
  rows.forEach(({ upsample, join, name, outputStride }, at) => {
    // A scope for each layer lets the next one reuse its memory while that is still in cache.
    x = scope(() => {
      const input = upsample ? doubled(x) : x;
      return layers[at]!.forward(join ? joinMaps([input, named.get(join)!]) : input);
    });
    if (name) named.set(name, x);
    if (outputStride) features.push({ map: x, stride: outputStride });
  });
  return features;
}
