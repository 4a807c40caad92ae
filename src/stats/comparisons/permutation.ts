import { groupsOf } from "../../lists/group.js";
import { sumOf } from "../../lists/numbers.js";
import type { Random } from "../../random/random.js";

/** A dish: its curve at common times, its group from 0, and the block it may not leave. */
interface Profile {
  heights: number[];
  group: number;
  block: string | undefined;
}

export interface PermutationResult {
  p: number;
  permutations: number;
  /** The least p that any data could give in this design. */
  smallestP: number;
}

const randomDraws = 999;

/** Steps to the next distinct order. After the last it returns false, and starts over. */
function advance(labels: number[]): boolean {
  const pivot = labels.findLastIndex((label, at) => label < (labels[at + 1] ?? -1));
  if (pivot >= 0) {
    const swap = labels.findLastIndex((label) => label > labels[pivot]!);
    [labels[pivot], labels[swap]] = [labels[swap]!, labels[pivot]!];
  }
  labels.push(...labels.splice(pivot + 1).reverse());
  return pivot >= 0;
}

/** The multinomial coefficient. */
function distinctOrders(labels: readonly number[]): number {
  const seen = new Map<number, number>();
  return labels.reduce((orders, label, at) => {
    seen.set(label, (seen.get(label) ?? 0) + 1);
    return (orders * (at + 1)) / seen.get(label)!;
  }, 1);
}

/** Tests the squared distance between the groups' mean curves; exactly, where orders are few. */
export function permutationTest(profiles: readonly Profile[], random: Random): PermutationResult {
  const blocks = groupsOf(profiles, (profile) => profile.block);
  const sizes: number[] = [];
  for (const { group } of profiles) sizes[group] = (sizes[group] ?? 0) + 1;
  const width = profiles[0]!.heights.length;
  const heights = Float64Array.from(blocks.flat().flatMap((profile) => profile.heights));
  const totals = new Float64Array(sizes.length * width);
  const statistic = (labels: readonly number[][]): number => {
    totals.fill(0);
    let next = 0;
    for (const block of labels) {
      for (const label of block) {
        for (let at = label * width; at < (label + 1) * width; at++)
          totals[at]! += heights[next++]!;
      }
    }
    let squares = 0;
    for (let at = 0; at < totals.length; at++) {
      squares += totals[at]! ** 2 / sizes[Math.floor(at / width)]!;
    }
    return squares;
  };

  const actual = blocks.map((members) => members.map((profile) => profile.group));
  const threshold = statistic(actual) * (1 - 1e-12);
  const orders = actual.reduce((product, labels) => product * distinctOrders(labels), 1);
  let hits = 0;
  if (orders > randomDraws) {
    for (let draw = 0; draw < randomDraws; draw++) {
      if (statistic(actual.map((labels) => random.shuffled(labels))) >= threshold) hits++;
    }
    const smallestP = 1 / (1 + randomDraws);
    return { p: (1 + hits) * smallestP, permutations: randomDraws, smallestP };
  }
  const labels = actual.map((block) => block.toSorted((a, b) => a - b));
  do if (statistic(labels) >= threshold) hits++;
  while (labels.some(advance));
  // Two groups of one size can swap names without changing the statistic.
  const mirrored = actual.every((block) => 2 * sumOf(block, (label) => label) === block.length);
  return { p: hits / orders, permutations: orders, smallestP: (mirrored ? 2 : 1) / orders };
}
