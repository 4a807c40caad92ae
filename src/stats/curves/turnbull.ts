import { sumOf } from "../../lists/numbers.js";
import type { Span } from "../observations.js";
import type { TreatmentResult } from "../results.js";
import { ascendingDistinct } from "../summaries.js";

export type Steps = TreatmentResult["observed"];

/** Rises of fewer percentage points are carried to the next step, which bounds the curve's size. */
const smallestRise = 0.01;

/**
 * Turnbull's estimate of cumulative germination. Only the innermost cells, which no span's end
 * cuts, can hold any mass; each is drawn as a step at its right end.
 */
export function turnbull(spans: readonly Span[], lastLook: number): Steps {
  const starts = new Set(spans.map((span) => span.after));
  const ends = new Set(spans.map((span) => span.by));
  const cellEnds: number[] = [];
  const cellsUpTo = new Map<number, number>();
  let open = false;
  for (const time of ascendingDistinct([...starts, ...ends])) {
    if (open && ends.has(time)) cellEnds.push(time);
    open = starts.has(time) || (open && !ends.has(time));
    cellsUpTo.set(time, cellEnds.length);
  }
  const cumulative = selfConsistent(
    Int32Array.from(spans, (span) => cellsUpTo.get(span.after)!),
    Int32Array.from(spans, (span) => cellsUpTo.get(span.by)!),
    spans.map((span) => span.count),
    cellEnds.length,
  );

  const steps: Steps = [{ time: 0, percent: 0 }];
  let percent = 0;
  cellEnds.forEach((time, cell) => {
    if (time === Infinity) return;
    percent = Math.min(100, 100 * cumulative[cell + 1]!);
    if (percent - steps.at(-1)!.percent >= smallestRise && time < lastLook) {
      steps.push({ time, percent });
    }
  });
  return [...steps, { time: lastLook, percent }];
}

/** EM on the cumulative masses; span i covers the cells from `first[i]` up to `end[i]`. */
function selfConsistent(
  first: Int32Array,
  end: Int32Array,
  counts: readonly number[],
  cells: number,
): Float64Array {
  const seeds = sumOf(counts, (count) => count);
  const cumulative = Float64Array.from({ length: cells + 1 }, (_, cell) => cell / cells);
  const changes = new Float64Array(cells + 1);
  for (let round = 0, moved = 1; round < 2000 && moved > 1e-10; round++) {
    changes.fill(0);
    for (let span = 0; span < counts.length; span++) {
      const weight = counts[span]! / seeds / (cumulative[end[span]!]! - cumulative[first[span]!]!);
      changes[first[span]!]! += weight;
      changes[end[span]!]! -= weight;
    }
    moved = 0;
    for (let cell = 0, factor = 0, before = 0; cell < cells; cell++) {
      const old = cumulative[cell + 1]!;
      factor += changes[cell]!;
      cumulative[cell + 1] = cumulative[cell]! + (old - before) * factor;
      moved = Math.max(moved, Math.abs(cumulative[cell + 1]! - old));
      before = old;
    }
  }
  return cumulative;
}

/** The steps' heights at ascending times. */
export function heightsAt(steps: Steps, times: readonly number[]): number[] {
  let step = 0;
  return times.map((time) => {
    while (step + 1 < steps.length && steps[step + 1]!.time <= time) step++;
    return steps[step]!.percent;
  });
}
