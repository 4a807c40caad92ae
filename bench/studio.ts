// Times the built studio in headless Chromium on simulated photos, and kills it while it saves.
// Usage: npm run build && npx tsx bench/studio.ts [PART ...]; by default all of `PARTS`.
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { orderStatistic, rounded } from "../src/lists/numbers.js";
import { addResults, inScratchFolder, machine } from "./harness.js";
import { launchBrowser, type Launched, launchStudio, stageOf } from "./studio/drive.js";
import { killWhileSaving } from "./studio/kills.js";
import { LARGE, SCORED, writeLargeProject, writeScoredProject } from "./studio/projects.js";

const VIEWPORT = { width: 1366, height: 768 };
const LAUNCHES = 3;
const STEPS = 20;
const KILLS = 40;
/** How long the user looks at a photo before asking for the next. */
const LOOK_MS = 500;
const CROWDED = { photo: "dish0/t99.jpg", boxes: 1000, columns: 32, pitch: 62, side: 44 };

interface Spread {
  median: number;
  p95: number;
}

function spreadOf(milliseconds: number[]): Spread {
  const at = (share: number): number => rounded(orderStatistic(milliseconds, share), 0);
  return { median: at(0.5), p95: at(0.95) };
}

/** The share of a core that other programs leave free. Timings suffer where it is well under 1. */
function freeShare(): number {
  const [startedAt, before] = [performance.now(), process.threadCpuUsage()];
  while (performance.now() - startedAt < 1000);
  const { user, system } = process.threadCpuUsage(before);
  return rounded((user + system) / 1e6, 2);
}

/** From starting the command to a gallery whose first thumbnail is drawn. */
async function timeFirstScreen(browser: Browser, folder: string): Promise<number> {
  const page = await browser.newPage({ viewport: VIEWPORT });
  const startedAt = performance.now();
  const studio = await launchStudio(folder);
  await page.goto(studio.url);
  await page.waitForFunction(
    () => document.querySelector<HTMLImageElement>(".photo-card img")?.naturalWidth,
  );
  const spent = performance.now() - startedAt;
  await page.close();
  await studio.end();
  return spent;
}

/** From a key or a new address to the frame in which the other photo is painted. */
function timeChange(page: Page, address?: string): Promise<number> {
  return page.evaluate((address) => {
    const stage = document.querySelector<HTMLElement>(".stage")!;
    const [before, startedAt] = [stage.dataset.photo, performance.now()];
    if (address) location.hash = address;
    else document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "f", bubbles: true }));
    return new Promise<number>((resolve) => {
      const observer = new MutationObserver(() => {
        if (stage.dataset.photo === before) return;
        observer.disconnect();
        setTimeout(() => resolve(performance.now() - startedAt));
      });
      observer.observe(stage, { attributes: true });
    });
  }, address);
}

async function timeSteps(step: (at: number) => Promise<number>): Promise<Spread> {
  const times: number[] = [];
  for (let at = 0; at < STEPS; at++) {
    await sleep(LOOK_MS);
    times.push(await step(at));
  }
  return spreadOf(times);
}

/** The time between frames while the pointer moves in every one. */
async function timeDrag(
  page: Page,
  from: [number, number],
  button: "left" | "right",
): Promise<Spread> {
  await page.mouse.move(...from);
  await page.mouse.down({ button });
  const gaps = await page.evaluate(async ([x, y]) => {
    const times: number[] = [];
    for (let frame = 0; frame <= 120; frame++) {
      const place = { clientX: x + frame, clientY: y + frame };
      document.querySelector(".stage")!.dispatchEvent(new PointerEvent("pointermove", place));
      times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, at) => time - times[at]!);
  }, from);
  await page.keyboard.press("Escape");
  await page.mouse.up({ button });
  await page.keyboard.press("0");
  return spreadOf(gaps);
}

async function timeLaunches(browser: Browser, folder: string): Promise<Spread> {
  const times: number[] = [];
  for (let launch = 0; launch < LAUNCHES; launch++)
    times.push(await timeFirstScreen(browser, folder));
  return spreadOf(times);
}

async function timeLabelling(page: Page, { url, call }: Launched): Promise<Record<string, Spread>> {
  const open = (photo: string): ReturnType<typeof stageOf> =>
    page.goto(`${url}#label=${photo}`).then(() => stageOf(page, LARGE, photo));
  await open("dish20/t0.jpg");
  await page.locator(".suggestion").first().waitFor();
  const nextPhoto = await timeSteps(() => timeChange(page));
  const farPhoto = await timeSteps((at) => timeChange(page, `label=dish${21 + at}/t50.jpg`));

  const { photo, columns, pitch, side } = CROWDED;
  const boxes = Array.from({ length: CROWDED.boxes }, (_, at) => {
    const [x1, y1] = [pitch * (at % columns), pitch * Math.floor(at / columns)];
    return { x1, y1, x2: x1 + side, y2: y1 + side, classId: at % 2 };
  });
  const save = await timeSteps(async () => {
    const { revision } = await call("labels", { photo });
    const startedAt = performance.now();
    await call("saveLabels", { photo, value: { boxes, done: false }, revision });
    return performance.now() - startedAt;
  });
  const grip = (await open(photo))(5 * pitch + side / 2, 5 * pitch + side / 2);
  await sleep(3 * LOOK_MS);
  const dragFrame = await timeDrag(page, grip, "left");
  const panFrame = await timeDrag(page, grip, "right");
  return { nextPhoto, farPhoto, save, dragFrame, panFrame };
}

/** Labelling in a large project, optionally while every photo is checked or a model trains. */
async function timeSession(folder: string, job?: "check" | "train"): Promise<object> {
  await writeLargeProject(folder);
  await using browser = await launchBrowser();
  const studio = await launchStudio(folder);
  const isUnderWay = async (): Promise<boolean> => {
    if (!job) return true;
    const { status, failure, progress } = (await studio.call("state", {})).jobs[job]!;
    if (status !== "running") throw new Error(failure ?? `The ${job} job ended too soon.`);
    return job === "check" ? progress !== undefined : progress?.task === "Training";
  };
  try {
    if (job) await studio.call(job, { minutes: 10 });
    while (!(await isUnderWay())) await sleep(1000);
    const milliseconds = await timeLabelling(await browser.newPage({ viewport: VIEWPORT }), studio);
    await isUnderWay();
    return { ...LARGE, milliseconds };
  } finally {
    await studio.end();
  }
}

const PARTS: Record<string, (folder: string) => Promise<object>> = {
  async opening(folder) {
    const label = await writeLargeProject(folder);
    await using browser = await launchBrowser();
    const firstScreen = await timeLaunches(browser, folder);
    for (let dish = 0; dish < LARGE.dishes; dish++)
      for (let frame = 0; frame < LARGE.frames; frame++) await label(dish, frame);
    const allLabelled = await timeLaunches(browser, folder);
    return { ...LARGE, milliseconds: { firstScreen, allLabelled } };
  },

  labelling: (folder) => timeSession(folder),
  whileChecking: (folder) => timeSession(folder, "check"),
  whileTraining: (folder) => timeSession(folder, "train"),

  /** From sending a verdict to its answer, and on to the statistics that include it. */
  async review(folder) {
    await writeScoredProject(folder);
    const { call, end } = await launchStudio(folder);
    try {
      const { name: dish, seeds } = (await call("review", {})).dishes[0]!;
      await call("statistics", { stage: 0 });
      const saves: number[] = [];
      const statistics = await timeSteps(async (at) => {
        const { seed, revision } = seeds[at]!;
        const verdict = { status: "germinated", look: at } as const;
        const startedAt = performance.now();
        await call("correct", { dish, seed, revision, stage: 0, verdict });
        saves.push(performance.now() - startedAt);
        await Promise.all([call("statistics", { stage: 0 }), call("disputes", {})]);
        return performance.now() - startedAt;
      });
      return { ...SCORED, milliseconds: { save: spreadOf(saves), statistics } };
    } finally {
      await end();
    }
  },

  async kills(folder) {
    await writeScoredProject(folder, 1);
    return killWhileSaving(folder, { photo: "dish0/t0.jpg", dish: "dish0", kills: KILLS });
  },
};

const asked = process.argv.slice(2);
for (const name of asked.length > 0 ? asked : Object.keys(PARTS)) {
  const before = freeShare();
  const measured = await inScratchFolder(PARTS[name]!);
  const results = {
    simulated: true,
    machine,
    freeShare: { before, after: freeShare() },
    ...measured,
  };
  console.log(name, JSON.stringify(results));
  await addResults("studio", { [name]: results });
}
