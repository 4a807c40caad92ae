// Chooses photos that are unlike each other and unlike those already labelled.
import pMap from "p-map";
import { decodePhoto } from "../../photos/decode.js";
import { type Clarity, measureClarity, shrinkToGrey } from "../../tracking/clarity.js";
import { murkyPhotos } from "../../tracking/gaps.js";
import type { Project } from "./project.js";

/** Bounds the work in a large folder. Photos beyond this many are thinned evenly. */
const MOST_COMPARED = 600;
const GLANCE_SIDE = 96;
const PATTERN_SIDE = 8;
/** Another dish counts as much as this share of a series' length, and so does another look at most. */
const OTHER_SERIES = 0.5;
const OTHER_LOOK = 0.5;
/** The mean difference in grey level, from 0 to 1, at which photos look wholly different. */
const FULL_DIFFERENCE = 0.2;

export interface Candidate {
  path: string;
  series: number;
  /** From 0, the first photo of its series, to 1. */
  time: number;
  /** Scales its claim to be chosen. */
  weight?: number;
  glance?: Glance;
}

interface Glance {
  clarity: Clarity;
  /** Grey levels: [PATTERN_SIDE, PATTERN_SIDE]. */
  pattern: Float32Array;
}

function thinned<T>(items: T[], most: number): T[] {
  if (items.length <= most) return items;
  // The golden ratio's steps never fall in with the length of the series.
  return Array.from(
    { length: most },
    (_, at) => items[Math.floor(((at * 0.6180339887) % 1) * items.length)]!,
  );
}

function unlikeness(a: Candidate, b: Candidate): number {
  let look = 0;
  if (a.glance && b.glance) {
    const { pattern } = b.glance;
    const apart = a.glance.pattern.reduce(
      (sum, level, at) => sum + Math.abs(level - pattern[at]!),
      0,
    );
    look = Math.min(1, apart / pattern.length / FULL_DIFFERENCE);
  }
  return (
    Math.abs(a.time - b.time) + OTHER_SERIES * Number(a.series !== b.series) + OTHER_LOOK * look
  );
}

/** Takes in turn the candidate that is least like any taken or `known` so far. */
export function farthestFirst(
  candidates: readonly Candidate[],
  known: readonly Candidate[],
  count: number,
): Candidate[] {
  // With nothing to compare with, a late photo comes first, since it shows most classes.
  const gaps = new Map(candidates.map((each) => [each, 10 + each.time]));
  const shrinkGaps = (taken: Candidate): void => {
    for (const [each, gap] of gaps) gaps.set(each, Math.min(gap, unlikeness(each, taken)));
  };
  known.forEach(shrinkGaps);
  const chosen: Candidate[] = [];
  const claim = ([{ weight = 1 }, gap]: [Candidate, number]): number => weight * gap;
  while (chosen.length < count && gaps.size > 0) {
    const [best] = [...gaps].reduce((a, b) => (claim(b) > claim(a) ? b : a));
    gaps.delete(best);
    chosen.push(best);
    shrinkGaps(best);
  }
  return chosen;
}

/** Looks at a few of a project's photos, and remembers them. */
export class Variety {
  private readonly glances = new Map<string, Promise<Glance | undefined>>();

  /** Up to `count` clear, unfinished photos from all over the trial, and the finished ones. */
  async survey(
    { series, labels, folder }: Project,
    count: number,
  ): Promise<{ open: Candidate[]; done: Candidate[] }> {
    const all = series.flatMap(({ shots }, index) =>
      shots.map(({ path }, at) => ({
        path,
        series: index,
        time: at / Math.max(1, shots.length - 1),
      })),
    );
    const isDone = ({ path }: Candidate): boolean => labels.progress.get(path)?.done ?? false;
    const done: Candidate[] = thinned(all.filter(isDone), MOST_COMPARED);
    const others = thinned(
      all.filter((each) => !isDone(each)),
      MOST_COMPARED,
    );
    const spread = farthestFirst(others, done, count).filter(({ path }) => folder.holds(path));
    await pMap(
      [...spread, ...thinned(done, count)],
      async (each) => (each.glance = await this.glanceAt(each.path)),
      { concurrency: 1 },
    );
    const readable = spread.filter(({ glance }) => glance);
    const murky = murkyPhotos(readable.map(({ glance }) => glance!.clarity));
    return { open: readable.filter((_, at) => !murky[at]), done };
  }

  private glanceAt(path: string): Promise<Glance | undefined> {
    if (!this.glances.has(path)) {
      const glance = decodePhoto(path, { width: GLANCE_SIDE, height: GLANCE_SIDE }).then(
        (pixels) => ({
          clarity: measureClarity(pixels),
          pattern: shrinkToGrey(pixels, PATTERN_SIDE).levels,
        }),
        // `check` names damaged photos. Here they are only passed over.
        () => undefined,
      );
      this.glances.set(path, glance);
    }
    return this.glances.get(path)!;
  }
}
