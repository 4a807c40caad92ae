// The values that pass through each layer, measured so that int8 can spend its 256 steps on them.
import { z } from "zod";
import { noGrad } from "../tensor/autograd.js";
import type { Tensor } from "../tensor/tensor.js";
import { Module } from "./module.js";

/** By the prefix of a layer's tensors: its least and greatest input, and its greatest output. */
export const rangesSchema = z.record(z.string(), z.tuple([z.number(), z.number(), z.number()]));
export type Ranges = z.output<typeof rangesSchema>;
export type Range = Ranges[string];

/** A layer that computes in int8 once it has a range and is fused. */
export abstract class RangedLayer extends Module {
  range: Range | undefined;
  keepsFloats = false;
  watch: ((input: Tensor, output: Tensor) => void) | undefined;
}

function layersOf(network: Module): [string, RangedLayer][] {
  return [...network.modules()].filter(
    (entry): entry is [string, RangedLayer] => entry[1] instanceof RangedLayer,
  );
}

/** The ranges that a network meets while `passes` runs it. */
export function measureRanges(network: Module, passes: () => void): Ranges {
  const ranges: Ranges = {};
  for (const [name, layer] of layersOf(network)) {
    layer.watch = (input, output) =>
      noGrad(() => {
        const [least, most, highest] = ranges[name] ?? [0, 0, 0];
        // In the order of memory, in which extremes are found many times faster.
        const [from, to] = [input, output].map((map) =>
          map
            .permute([0, 2, 3, 1])
            .extremes()
            .map((extreme) => extreme.nanToNum().item()),
        );
        ranges[name] = [
          Math.min(least, from![0]!),
          Math.max(most, from![1]!),
          Math.max(highest, to![1]!),
        ];
      });
  }
  try {
    passes();
  } finally {
    for (const [, layer] of layersOf(network)) layer.watch = undefined;
  }
  return ranges;
}

/** Before `fuse`. */
export function useRanges(network: Module, ranges: Ranges): void {
  for (const [name, layer] of layersOf(network)) if (!layer.keepsFloats) layer.range = ranges[name];
}

/** Exempts a part of a network from int8. */
export function keepFloats(part: Module): void {
  for (const [, layer] of layersOf(part)) layer.keepsFloats = true;
}
