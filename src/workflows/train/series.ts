import type { Shot } from "../../methods/method.js";
import { naturalOrder } from "../../photos/find.js";
import type { TrainingData } from "../../training/plan.js";
import { findSeries } from "../trial/series.js";

/** The training photos as `trial` would group them, each timed by its name or else by its order. */
export function seriesOf({ labeled, unlabeled }: TrainingData): Shot[][] {
  const paths = [...labeled, ...unlabeled].map(({ path }) => path).sort(naturalOrder);
  return findSeries(paths, false).map(({ shots }) => {
    const readings = [
      shots.map(({ clock }) => clock?.clockMs),
      shots.map(({ hours }) => hours),
      shots.map(({ frame }) => frame),
    ];
    const times = readings.find(
      (each) => !each.includes(undefined) && new Set(each).size === shots.length,
    );
    return shots
      .map(({ path }, at) => ({ path, time: times?.[at] ?? at }))
      .sort((a, b) => a.time - b.time);
  });
}
