import { trackDish } from "../../src/tracking/dish.js";

export const STAGING = { stageOfClass: [0, 1], stages: 1, thresholds: [0.35, 0.35] };

/** Seeds 20 px wide, in an irregular pattern. */
export const SCATTERED = [
  [100, 120],
  [210, 90],
  [330, 140],
  [420, 110],
  [150, 230],
  [280, 250],
  [400, 270],
  [110, 360],
  [240, 390],
  [370, 410],
];

export const IN_ROWS = Array.from({ length: 25 }, (_, at) => [
  100 + 70 * (at % 5),
  100 + 70 * Math.floor(at / 5),
]);

/** The box of a seed whose root reaches `root` px down and to the right. */
export function seed([x, y], root = 0, classId = root > 0 ? 1 : 0, score = 0.8) {
  return { x1: x - 10, y1: y - 10, x2: x + 10 + root, y2: y + 10 + root, classId, score };
}

/** Tracks `count` hourly frames, each with the boxes that `boxesAt` gives. */
export function track(count, boxesAt, settings = {}) {
  const frames = Array.from({ length: count }, (_, hours) => ({
    hours,
    detections: boxesAt(hours),
  }));
  return trackDish(frames, { ...STAGING, ...settings });
}

/** The seed that began at a place. */
export function seedAt(dish, [x, y]) {
  return dish.seeds.find((each) => Math.hypot(each.x - x, each.y - y) < 12);
}

export function timesOf(dish, places) {
  return places.map((place) => seedAt(dish, place)?.outcomes[0].by);
}
