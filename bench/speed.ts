// Times Plumule beside its peers, in alternating rounds and with all cores for each.
// Usage: npm run bench [-- PATTERN]. A pattern picks the cases whose names it matches.
import { orderStatistic } from "../src/lists/numbers.js";
import { startEngine } from "../src/tensor/engine.js";
import { chooseRuntime } from "../src/tensor/runtime.js";
import { addResults, inScratchFolder, machine } from "./harness.js";
import { commandCases } from "./speed/commands.js";
import type { Case } from "./speed/contest.js";
import { forwardCases } from "./speed/forward.js";
import { growthCases } from "./speed/growth.js";
import { stepCases } from "./speed/steps.js";

const ROUNDS = Number(process.env.ROUNDS ?? 3);

function spread(values: number[]): string {
  const [median, least, most] = [
    orderStatistic(values, 0.5),
    Math.min(...values),
    Math.max(...values),
  ].map((value) => Number(value.toPrecision(3)));
  return `${median} (${least}-${most})`;
}

async function hold(name: string, prepare: Case, folder: string): Promise<void> {
  const { unit, runners } = await prepare(folder);
  const figures = new Map(Object.keys(runners).map((runner) => [runner, [] as number[]]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [runner, values] of figures) values.push(await runners[runner]!());
  }
  const [ours] = figures.values();
  console.log(name);
  for (const [runner, values] of figures) {
    const ratio = `, ${spread(values.map((value, round) => value / ours![round]!))} times the first`;
    console.log(`  ${runner}: ${spread(values)} ${unit}${values === ours ? "" : ratio}`);
  }
  const { precision } = chooseRuntime({ device: "cpu" });
  await addResults("speed", {
    [name]: { unit, ...Object.fromEntries(figures), precision, machine },
  });
}

await startEngine();
const pattern = new RegExp(process.argv[2] ?? "");
await inScratchFolder(async (folder) => {
  for (const [name, prepare] of Object.entries({
    ...forwardCases,
    ...stepCases,
    ...commandCases,
    ...growthCases,
  })) {
    if (pattern.test(name)) await hold(name, prepare, folder);
  }
});
