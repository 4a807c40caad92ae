import { area, byFallingScore, iou, type Detection } from "./box.js";
import { BoxGrid } from "./grid.js";

/** The score-weighted mean of `members` boxes; `score` is their sum. */
interface Cluster extends Detection {
  members: number;
}

function absorb(cluster: Cluster, box: Detection): void {
  cluster.members++;
  cluster.score += box.score;
  const share = cluster.score > 0 ? box.score / cluster.score : 0;
  for (const side of ["x1", "y1", "x2", "y2"] as const) {
    cluster[side] += (box[side] - cluster[side]) * share;
  }
}

/**
 * Weighted boxes fusion (Solovyev, Wang and Gabruseva 2021) of several views' or models' boxes on
 * one photo. With equal weights a fused score is `mean * min(members, lists) / lists`, so a box that
 * few lists agree on scores low. Best first.
 */
export function fuseBoxes(
  lists: readonly (readonly Detection[])[],
  { iou: limit, weights = lists.map(() => 1) }: { iou: number; weights?: readonly number[] },
): Detection[] {
  if (weights.length !== lists.length) throw new RangeError("Give one weight for each list.");
  const boxes = lists
    .flatMap((list, at) => list.map((box) => ({ ...box, score: box.score * weights[at]! })))
    .filter((box) => area(box) > 0);
  const clusters: Cluster[] = [];
  const grid = new BoxGrid(boxes);
  for (const box of byFallingScore(boxes)) {
    const overlap = (id: number): number =>
      clusters[id]!.classId === box.classId ? iou(clusters[id]!, box) : 0;
    const near = grid.filter(box, (id) => overlap(id) > limit);
    const best = near.reduce(
      (a, b) => (overlap(b) > overlap(a) ? b : a),
      near[0] ?? clusters.length,
    );
    if (near.length > 0) absorb(clusters[best]!, box);
    else clusters.push({ ...box, members: 1 });
    grid.add(best, clusters[best]!);
  }
  const totalWeight = weights.reduce((sum, weight) => sum + weight, 0);
  return byFallingScore(
    clusters.map(({ members, ...box }) => ({
      ...box,
      score: ((box.score / members) * Math.min(members, lists.length)) / totalWeight,
    })),
  );
}
