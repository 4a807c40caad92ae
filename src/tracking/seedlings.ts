// A weak detector goes on seeing a bare seed at the end of its seedling. That box keeps the seed's
// track, so the seedling's own box starts another, and the seed would never germinate.
import { shareInside } from "../boxes/box.js";
import { sumOf } from "../lists/numbers.js";
import { PointGrid } from "./grid.js";
import type { Pose } from "./pose.js";
import { longSide } from "./sightings.js";
import type { Track } from "./track.js";

/** Of the seed's box, which the seedling's first box holds. */
const LEAST_COVER = 0.4;

function scoreSince({ frames, sightings }: Track, frame: number): number {
  return sumOf(sightings, ({ evidence, stage }, at) =>
    frames[at]! >= frame ? evidence[stage]! : 0,
  );
}

/** Gives each seed the seedling that began on it and outscored it from then on. */
export function joinSeedlings(tracks: readonly Track[], poses: readonly Pose[]): Track[] {
  const seeds = tracks.filter((track) => track.confidentSightings >= 2 && track.sprouted < 0.5);
  const grid = new PointGrid(seeds.map(({ body }) => ({ x: body.x, y: body.y })));
  return tracks.filter((seedling) => {
    const { firstFrame, origin, sightings, confidentSightings } = seedling;
    if (sightings[0]!.stage === 0 || confidentSightings < 2) return true;
    const cover = (seed: Track): number =>
      shareInside(seed.boxIn(firstFrame, poses), sightings[0]!);
    const [seed] = grid
      .near(origin, longSide(sightings[0]!))
      .map((at) => seeds[at]!)
      .filter((each) => each.firstFrame < firstFrame && each.sprouted < 0.5)
      .sort((a, b) => cover(b) - cover(a));
    if (!seed || cover(seed) < LEAST_COVER) return true;
    if (scoreSince(seedling, firstFrame) <= scoreSince(seed, firstFrame)) return true;
    seed.absorb(seedling);
    return false;
  });
}
