import { planTrial } from "../../src/simulate/plan.js";
import { writeTrial } from "../../src/simulate/write.js";
import { scratchFolder } from "../scratch.js";

/** By default, two dishes of eight small frames. */
export function tinyTrial(labeled: number | "all", seed = 0, dishesPerDose = 1) {
  const plan = planTrial({
    seed,
    doses: [0, 150],
    dishesPerDose,
    seedsPerDish: 8,
    frames: 8,
    intervalHours: 12,
    size: 256,
  });
  return writeTrial(plan, scratchFolder(), { labeled });
}
