import { planTrial } from "../../src/simulate/plan.js";
import { writeTrial } from "../../src/simulate/write.js";
import { scratchFolder } from "../scratch.js";

/** A folder of five dishes, each with two tiny frames. */
export async function tinyDishes(labeled: number | "all" = "all", seed = 0) {
  const options = { doses: [0], dishesPerDose: 5, seedsPerDish: 3, frames: 2, intervalHours: 60 };
  const plan = planTrial({ ...options, seed, size: 128 });
  return (await writeTrial(plan, scratchFolder(), { labeled })).photos;
}
