import { boundsOf, distance, type Point } from "../boxes/box.js";
import { largest, orderStatistic, sumOf } from "../lists/numbers.js";
import { centroid, toPhoto, zoomOf, type Pose } from "./pose.js";
import { longSide, type Sighting } from "./sightings.js";
import type { Track } from "./track.js";

/** These bound the work, whatever the number of seeds. */
const MAX_VOTERS = 32;
const MAX_ANGLES = 180;
const MAX_CELLS_A_SIDE = 256;
const GUESSES = 6;

interface Guess {
  pose: Pose;
  votes: number;
}

/** Where in a box its seed may be: in the middle of a small one, in a corner of a long one. */
function seedPlaces(box: Sighting, size: number): Point[] {
  const ends = (low: number, high: number): number[] =>
    high - low < 1.7 * size ? [(low + high) / 2] : [low + size / 2, high - size / 2];
  return ends(box.x1, box.x2).flatMap((x) => ends(box.y1, box.y2).map((y) => ({ x, y })));
}

function spreadOf(points: readonly Point[]): number {
  const middle = centroid(points);
  return Math.sqrt(sumOf(points, (at) => distance(at, middle) ** 2) / points.length);
}

/** For each turn, the shift that most pairs of a seed and a place vote for (a Hough transform). */
function voteAtZoom(
  seeds: readonly Point[],
  sightings: readonly Sighting[],
  seedSize: number,
  prior: Pose,
  zoom: number,
  mayTurn: boolean,
): Guess[] {
  const places = sightings.flatMap((sighting) => seedPlaces(sighting, seedSize * zoom));
  const middle = centroid(seeds);
  const radius = zoom * largest(seeds, (seed) => distance(seed, middle));
  const { x1, y1, x2, y2 } = boundsOf(places);
  const span = Math.max(x2 - x1, y2 - y1) + 2 * radius;
  const cell = Math.max(0.5 * seedSize * zoom, span / MAX_CELLS_A_SIDE);
  const side = Math.ceil(span / cell) + 3;
  const [left, top] = [x1 - radius - cell / 2, y1 - radius - cell / 2];
  const angles = Math.max(
    1,
    Math.min(mayTurn ? MAX_ANGLES : 1, Math.ceil((2 * Math.PI * radius) / cell)),
  );
  const votes = new Uint16Array(side * side);
  const lastVoter = new Uint8Array(side * side);
  const block = [0, 1, side, side + 1];
  return Array.from({ length: angles }, (_, step) => {
    const angle = Math.atan2(prior.sin, prior.cos) + (2 * Math.PI * step) / angles;
    const turn = { cos: zoom * Math.cos(angle), sin: zoom * Math.sin(angle), dx: 0, dy: 0 };
    const pivot = toPhoto(turn, middle);
    votes.fill(0);
    lastVoter.fill(0);
    let peak = 0;
    seeds.forEach((seed, index) => {
      const turned = toPhoto(turn, seed);
      for (const { x, y } of places) {
        const column = Math.floor((x - turned.x + pivot.x - left) / cell);
        const row = Math.floor((y - turned.y + pivot.y - top) / cell);
        // Voting for the four corners of a cell keeps a peak whole where it straddles cells.
        for (const offset of block) {
          const at = row * side + column + offset;
          if (lastVoter[at] === index + 1) continue;
          lastVoter[at] = index + 1;
          if (++votes[at]! > votes[peak]!) peak = at;
        }
      }
    });
    const dx = left + (peak % side) * cell - pivot.x;
    const dy = top + Math.floor(peak / side) * cell - pivot.y;
    return { pose: { ...turn, dx, dy }, votes: votes[peak]! };
  });
}

/** Rough poses, at any shift and perhaps any turn, under which the pattern of the seeds fits the sightings. */
export function guessPoses(
  tracks: readonly Track[],
  sightings: readonly Sighting[],
  prior: Pose,
  mayTurn: boolean,
): Pose[] {
  const seedSize = orderStatistic(
    tracks.map(({ size }) => size),
    0.5,
  );
  // The least grown seeds are the ones whose place in their box is surest.
  const voters = tracks
    .toSorted((a, b) => longSide(a.sightings.at(-1)!) - longSide(b.sightings.at(-1)!))
    .slice(0, MAX_VOTERS)
    .map(({ body }) => body);
  // A camera held by hand changes its distance too, which shows in the spread of the seeds.
  const zoom = zoomOf(prior);
  const change = spreadOf(sightings) / spreadOf(tracks.map(({ body }) => body)) / zoom;
  const isZoomed = mayTurn && Math.abs(change - 1) > 0.03 && change > 0.2 && change < 5;
  return (isZoomed ? [zoom, zoom * change] : [zoom]).flatMap((each) => {
    const guesses = voteAtZoom(voters, sightings, seedSize, prior, each, mayTurn);
    const unturned = guesses[0]!;
    const best = guesses.sort((a, b) => b.votes - a.votes).slice(0, GUESSES);
    return [...new Set([unturned, ...best])].map(({ pose }) => pose);
  });
}
