import type { Box, LabeledBox } from "../boxes/box.js";
import { seedlingAt, type Seedling } from "./growth.js";
import type { SeriesPlan, TrialPlan } from "./plan.js";

export const SIMULATED_CLASSES = ["ungerminated", "germinated"] as const;

export interface TrueBox extends LabeledBox {
  dish: string;
  /** Index into the dish's seeds. */
  seed: number;
  /** The centre of the seed itself, which a growing root leaves off the centre of the box. */
  x: number;
  y: number;
}

/**
 * One box for each seed in view, whatever the state of the frame. As in published germination data
 * sets, a box holds the seed together with its root and shoot.
 */
export function trueBoxes(plan: TrialPlan, series: SeriesPlan, frame: number): TrueBox[] {
  const boxes: TrueBox[] = [];
  for (const dish of series.dishes) {
    dish.seeds.forEach((seed, index) => {
      const seedling = seedlingAt(plan.settings, seed, dish.poses[frame]!, frame);
      if (!seedling) return;
      const { x1, y1, x2, y2 } = bounds(seedling);
      const { x, y } = seedling.position;
      const classId = seedling.ageHours >= 0 ? 1 : 0;
      boxes.push({ x1, y1, x2, y2, classId, dish: dish.name, seed: index, x, y });
    });
  }
  return boxes;
}

/** People leave a little room when they draw a box. */
const MARGIN_PIXELS = 1;

function bounds({ coat, root, shoot, leaves }: Seedling): Box {
  const box = { x1: Infinity, y1: Infinity, x2: -Infinity, y2: -Infinity };
  const include = (x: number, y: number, reachX: number, reachY: number): void => {
    box.x1 = Math.min(box.x1, x - reachX - MARGIN_PIXELS);
    box.y1 = Math.min(box.y1, y - reachY - MARGIN_PIXELS);
    box.x2 = Math.max(box.x2, x + reachX + MARGIN_PIXELS);
    box.y2 = Math.max(box.y2, y + reachY + MARGIN_PIXELS);
  };
  for (const { x, y, angle, halfLength, halfWidth } of coat ? [coat] : leaves) {
    const stretch = halfLength ** 2 - halfWidth ** 2;
    const lean = Math.cos(angle) ** 2 * stretch;
    include(x, y, Math.sqrt(halfWidth ** 2 + lean), Math.sqrt(halfLength ** 2 - lean));
  }
  for (const { x, y, radius } of root) include(x, y, radius, radius);
  for (const { x, y, radius } of shoot) include(x, y, radius, radius);
  return box;
}
