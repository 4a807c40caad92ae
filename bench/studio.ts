// Times the built studio in headless Chromium, on 10,000 simulated photos of 4 megapixels.
// Usage: npm run build && npx tsx bench/studio.ts
import { link, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { formatYolo } from "../src/datasets/formats/yolo.js";
import { orderStatistic, rounded } from "../src/lists/numbers.js";
import { planTrial } from "../src/simulate/plan.js";
import { renderFrame } from "../src/simulate/render.js";
import { SIMULATED_CLASSES, trueBoxes } from "../src/simulate/truth.js";
import { inScratchFolder, machine, saveResults } from "./harness.js";
import { launchBrowser, type Launched, launchStudio, stageOf } from "./studio/drive.js";

const [DISHES, FRAMES, RENDERED] = [100, 100, 4];
const SIZE = { width: 2048, height: 2048 };
const VIEWPORT = { width: 1366, height: 768 };
const LAUNCHES = 5;
const STEPS = 20;
/** How long the user looks at a photo before asking for the next. */
const LOOK_MS = 700;
const CROWDED = { photo: "dish0/t99.jpg", boxes: 1000, columns: 32, pitch: 62, side: 44 };

interface Spread {
  median: number;
  p95: number;
}

function spreadOf(milliseconds: number[]): Spread {
  const at = (share: number): number => rounded(orderStatistic(milliseconds, share), 0);
  return { median: at(0.5), p95: at(0.95) };
}

/** A few frames are rendered, and the others are hard links to them. Twelve are labelled. */
async function writePhotos(scratch: string): Promise<string> {
  const plan = planTrial({
    doses: [0],
    dishesPerDose: 1,
    frames: RENDERED,
    intervalHours: 20,
    size: SIZE.width,
  });
  const [series, folder] = [plan.series[0]!, join(scratch, "photos")];
  for (let frame = 0; frame < RENDERED; frame++)
    await writeFile(join(scratch, `${frame}.jpg`), await renderFrame(plan, series, frame));
  for (let dish = 0; dish < DISHES; dish++) {
    const own = join(folder, `dish${dish}`);
    await mkdir(own, { recursive: true });
    for (let frame = 0; frame < FRAMES; frame++)
      await link(join(scratch, `${frame % RENDERED}.jpg`), join(own, `t${frame}.jpg`));
    const boxes = trueBoxes(plan, series, dish % RENDERED);
    if (dish < 12)
      await writeFile(join(own, `t${dish}.txt`), formatYolo({ name: "", ...SIZE, boxes }));
  }
  await writeFile(join(folder, "classes.txt"), SIMULATED_CLASSES.join("\n"));
  return folder;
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

async function timeLabelling(
  page: Page,
  { url, call }: Launched,
  dish: number,
): Promise<Record<string, Spread>> {
  const open = (photo: string): ReturnType<typeof stageOf> =>
    page.goto(`${url}#label=${photo}`).then(() => stageOf(page, SIZE, photo));
  await open(`dish${dish}/t0.jpg`);
  await page.locator(".suggestion").first().waitFor();
  const nextPhoto = await timeSteps(() => timeChange(page));
  const farPhoto = await timeSteps((at) => timeChange(page, `label=dish${dish + 1 + at}/t50.jpg`));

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

const results = await inScratchFolder(async (scratch) => {
  const folder = await writePhotos(scratch);
  const browser = await launchBrowser();
  const launches: number[] = [];
  for (let launch = 0; launch < LAUNCHES; launch++)
    launches.push(await timeFirstScreen(browser, folder));
  const studio = await launchStudio(folder);
  try {
    const page = await browser.newPage({ viewport: VIEWPORT });
    const idle = await timeLabelling(page, studio, 20);
    await studio.call("train", { minutes: 10 });
    const trainingNow = async (): Promise<string | undefined> => {
      const { status, failure, progress } = (await studio.call("state", {})).jobs.train!;
      if (status !== "running") throw new Error(failure ?? "The training ended too soon.");
      return progress?.detail;
    };
    while (!(await trainingNow())) await sleep(1000);
    const whileTraining = await timeLabelling(page, studio, 60);
    console.error(`The training had reached ${await trainingNow()}.`);
    return { firstScreen: spreadOf(launches), idle, whileTraining };
  } finally {
    await Promise.all([browser.close(), studio.end()]);
  }
});
console.log(JSON.stringify(results, null, 2));
await saveResults("studio", {
  simulated: true,
  machine,
  photos: DISHES * FRAMES,
  milliseconds: results,
});
