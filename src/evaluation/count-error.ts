import { meanOfDefined, sum, sumOf } from "../lists/numbers.js";
import { type Interval, jackknifeInterval } from "./jackknife.js";

/** One photo's objects by class, as labelled and as counted. */
export interface PhotoCounts {
  truth: number[];
  counted: number[];
}

export interface CountAgreement {
  /** Objects over all photos. */
  truth: number;
  counted: number;
  /** In objects per photo. */
  meanAbsoluteError: number | null;
  /** Counted minus true, in objects per photo. */
  bias: number | null;
  /** For the total's error as a percentage of the truth. A stored model's check may lack it. */
  interval?: Interval | null;
}

/** In percentage points. */
export interface GerminationError {
  truthPercent: number | null;
  countedPercent: number | null;
  /** Counted minus true, over all photos together. */
  error: number | null;
  interval?: Interval | null;
  /** Over the photos that hold seeds. Where none was counted, the count says 0%. */
  meanAbsoluteError: number | null;
}

export interface CountError extends CountAgreement {
  perClass: (CountAgreement & { name: string })[];
  /** Null where no class is known to mean germinated. */
  germination: GerminationError | null;
}

function agreement(photos: PhotoCounts[], count: (byClass: number[]) => number): CountAgreement {
  const errors = photos.map(({ truth, counted }) => count(counted) - count(truth));
  return {
    truth: sum(photos.map(({ truth }) => count(truth))),
    counted: sum(photos.map(({ counted }) => count(counted))),
    meanAbsoluteError: meanOfDefined(errors.map(Math.abs)),
    bias: meanOfDefined(errors),
    interval: jackknifeInterval(
      photos.map(({ truth, counted }) => [count(counted), count(truth)]),
      (counted, truth) => 100 * (counted / truth - 1),
    ),
  };
}

function germinationError(photos: PhotoCounts[], germinated: readonly number[]): GerminationError {
  const sprouted = (byClass: number[]): number => sumOf(germinated, (id) => byClass[id]!);
  const percent = (counts: number[][]): number | null => {
    const seeds = sumOf(counts, sum);
    return seeds > 0 ? (100 * sumOf(counts, sprouted)) / seeds : null;
  };
  const truthPercent = percent(photos.map(({ truth }) => truth));
  const countedPercent = percent(photos.map(({ counted }) => counted));
  const errors = photos.map(({ truth, counted }) => {
    const expected = percent([truth]);
    return expected === null ? null : Math.abs((percent([counted]) ?? 0) - expected);
  });
  return {
    truthPercent,
    countedPercent,
    error: truthPercent === null || countedPercent === null ? null : countedPercent - truthPercent,
    interval: jackknifeInterval(
      photos.map(({ truth, counted }) =>
        [counted, truth].flatMap((each) => [sprouted(each), sum(each)]),
      ),
      (counted, allCounted, labeled, allLabeled) =>
        100 * (counted / allCounted - labeled / allLabeled),
    ),
    meanAbsoluteError: meanOfDefined(errors),
  };
}

export function countError(
  photos: PhotoCounts[],
  classes: readonly string[],
  germinated: readonly number[],
): CountError {
  return {
    ...agreement(photos, sum),
    perClass: classes.map((name, id) => ({ name, ...agreement(photos, (counts) => counts[id]!) })),
    germination: germinated.length > 0 ? germinationError(photos, germinated) : null,
  };
}
