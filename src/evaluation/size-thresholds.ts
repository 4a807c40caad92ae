// A detector is less sure of some sizes of object than of others. One threshold then counts too few
// large plants and too many small ones, which biases any comparison of plots of different age.
import { SIZE_BAND_EDGES } from "../boxes/box.js";
import { rounded } from "../lists/numbers.js";
import { countedDetections } from "./counted.js";
import type { ScoredPhoto } from "./matching.js";
import { LEAST_SHARE } from "./thresholds.js";

/** A band with fewer objects of a class keeps the class's threshold. */
const LEAST_OBJECTS = 20;
/** A band's count is off where it misses by this many of its Poisson deviations. */
const DEVIATIONS = 2.5;

/**
 * For each class and band of size, the threshold that counts as many objects as there are. A class
 * keeps its one threshold unless a band is clearly off; undefined where every class does.
 */
export function chooseSizeThresholds(
  photos: readonly ScoredPhoto[],
  thresholds: readonly number[],
): number[][] | undefined {
  const floors = thresholds.map((threshold) => LEAST_SHARE * threshold);
  const keyOf = ({ classId, sizeBand }: { classId: number; sizeBand?: number }): string =>
    `${classId} ${sizeBand}`;
  const truths = Map.groupBy(
    photos.flatMap(({ truth }) => truth.filter(({ crowd }) => !crowd)),
    keyOf,
  );
  const found = Map.groupBy(
    photos.flatMap(({ detections }) => countedDetections(detections, { thresholds: floors })),
    keyOf,
  );
  const chosen = thresholds.map((threshold, classId) => {
    const bands = [0, ...SIZE_BAND_EDGES].map((_, sizeBand) => {
      const objects = truths.get(keyOf({ classId, sizeBand }))?.length ?? 0;
      if (objects < LEAST_OBJECTS) return { isOff: false, matching: threshold };
      const scores = (found.get(keyOf({ classId, sizeBand })) ?? [])
        .map(({ score }) => score)
        .sort((a, b) => b - a);
      const counted = scores.filter((score) => score >= threshold).length;
      const [last = floors[classId]!, next = floors[classId]!] = scores.slice(objects - 1);
      return {
        isOff: Math.abs(counted - objects) > DEVIATIONS * Math.sqrt(objects),
        matching: rounded((last + next) / 2, 3),
      };
    });
    return bands.map(({ matching }) => (bands.some(({ isOff }) => isOff) ? matching : threshold));
  });
  return chosen.some((bands, classId) => bands.some((each) => each !== thresholds[classId]))
    ? chosen
    : undefined;
}
