// Processor time of the statistics for 100 and 1,000 simulated dishes of 100 seeds and 300 looks.
// Run: npx tsx bench/stats-speed.ts
import { Random } from "../src/random/random.js";
import { analyzeGermination } from "../src/stats/analysis.js";
import type { Levels } from "../src/stats/dish.js";
import { saveResults } from "./harness.js";
import { days, simulatedDish } from "./simulated-counts.js";

const layouts: Record<string, { levels: (dish: number) => Levels; ownLooks?: true }> = {
  "five salt levels": { levels: (dish) => ({ nacl: 50 * (dish % 5) }) },
  "five salt levels, each dish with its own look times": {
    levels: (dish) => ({ nacl: 50 * (dish % 5) }),
    ownLooks: true,
  },
  "each dish its own treatment": { levels: (dish) => ({ dish: `D${dish}` }) },
  "four dishes a treatment, cultivars by five salt levels": {
    levels: (dish) => ({ cultivar: `C${Math.floor(dish / 20)}`, nacl: 50 * (dish % 5) }),
  },
};

function secondsFor(count: number, { levels, ownLooks }: (typeof layouts)[string]): number {
  const random = new Random("speed");
  const dishes = Array.from({ length: count }, (_, dish) => {
    const looks = days(300).map((look) => look / 2 + (ownLooks ? random.uniform(0, 0.2) : 0));
    const stress = dish % 5;
    const lot = { fraction: 0.9 - 0.15 * stress, t50: 30 + 8 * stress, slope: 5 };
    const plan = { name: `${dish}`, levels: levels(dish), seeds: 100, looks };
    return simulatedDish(plan, { ...lot, fractionSd: 0.3, timingSd: 0.08 }, random);
  });
  const before = process.cpuUsage();
  analyzeGermination(dishes, { timeUnit: "hour", dailyGrid: true });
  const { user, system } = process.cpuUsage(before);
  return Number(((user + system) / 1e6).toFixed(2));
}

const results = Object.entries(layouts).map(([layout, plan]) => {
  const [seconds100, seconds1000] = [secondsFor(100, plan), secondsFor(1000, plan)];
  return { layout, seconds100, seconds1000, ratio: Number((seconds1000 / seconds100).toFixed(1)) };
});
const peakMegabytes = Math.round(process.resourceUsage().maxRSS / 1024);
console.table(results);
await saveResults("stats-speed", { simulated: true, results, peakMegabytes });
