// A detector is less sure of some sizes of object than of others. One threshold then counts too few
// large plants and too many small ones, which biases any comparison of plots of different age.
import { SIZE_BANDS } from "../boxes/box.js";
import { rounded } from "../lists/numbers.js";
import { countedDetections } from "./counted.js";
import { FOUND_IOU, matchDetections, type ScoredPhoto } from "./matching.js";
import { LEAST_SHARE } from "./thresholds.js";

/** A band with fewer objects of a class keeps the class's threshold. */
const LEAST_OBJECTS = 20;
/** A band's count is off where it misses by this many of its Poisson deviations. */
const DEVIATIONS = 2.5;

/** An object that was found takes its detection's band: a box a little off in size is no miscount. */
function sizedAsFound({ truth, detections }: ScoredPhoto, thresholds: number[]): ScoredPhoto {
  const ranked = countedDetections(detections, { thresholds });
  const matches = matchDetections(ranked, truth, [FOUND_IOU], { acrossClasses: true });
  const finders = new Map(ranked.map((box, rank) => [matches[rank]!, box]));
  return {
    truth: truth.map((box, id) => ({ ...box, sizeBand: (finders.get(id) ?? box).sizeBand })),
    detections: ranked,
  };
}

/**
 * For each class and band of size, the threshold that counts as many objects as there are. A class
 * keeps its one threshold unless a band is clearly off; undefined where every class does. Photos that
 * are not `unseen` can only lower a threshold, since a model is less sure of new ones.
 */
export function chooseSizeThresholds(
  photos: readonly ScoredPhoto[],
  thresholds: readonly number[],
  { unseen = true } = {},
): number[][] | undefined {
  const floors = thresholds.map((threshold) => LEAST_SHARE * threshold);
  const keyOf = ({ classId, sizeBand }: { classId: number; sizeBand?: number }): string =>
    `${classId} ${sizeBand}`;
  const sized = photos.map((photo) => sizedAsFound(photo, floors));
  const truths = Map.groupBy(
    sized.flatMap(({ truth }) => truth.filter(({ crowd }) => !crowd)),
    keyOf,
  );
  const found = Map.groupBy(
    sized.flatMap(({ detections }) => detections),
    keyOf,
  );
  const chosen = thresholds.map((threshold, classId) => {
    const bands = Array.from({ length: SIZE_BANDS }, (_, sizeBand) => {
      const objects = truths.get(keyOf({ classId, sizeBand }))?.length ?? 0;
      if (objects < LEAST_OBJECTS) return { isOff: false, matching: threshold };
      const scores = (found.get(keyOf({ classId, sizeBand })) ?? [])
        .map(({ score }) => score)
        .sort((a, b) => b - a);
      const counted = scores.filter((score) => score >= threshold).length;
      const [last = floors[classId]!, next = floors[classId]!] = scores.slice(objects - 1);
      return {
        isOff: Math.abs(counted - objects) > DEVIATIONS * Math.sqrt(objects),
        matching: Math.min(rounded((last + next) / 2, 3), unseen ? 1 : threshold),
      };
    });
    return bands.map(({ matching }) => (bands.some(({ isOff }) => isOff) ? matching : threshold));
  });
  return chosen.some((bands, classId) => bands.some((each) => each !== thresholds[classId]))
    ? chosen
    : undefined;
}
