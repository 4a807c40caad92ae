import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { strFromU8, unzipSync } from "fflate";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { CHROMIUM, drag, launchBrowser, launchStudio, stageOf } from "../../bench/studio/drive.js";
import { readDataset } from "../../src/datasets/read.js";
import { planTrial } from "../../src/simulate/plan.js";
import { trueBoxes } from "../../src/simulate/truth.js";
import { writeTrial } from "../../src/simulate/write.js";
import { check } from "../../src/workflows/check.js";
import { folderWith, PHOTO } from "../datasets/files.js";
import { scratchFolder } from "../scratch.js";

/** Every wait is for a state, so a busy computer only takes longer. */
const PATIENCE = { timeout: 120_000 };
/** Enough to find seeds. The budget is far longer, so that the clock has no say in what is learnt. */
const TRAINING = { steps: 200, minutes: "10" };
const SMALL_NETWORK = "{ detector: sprout, network: { width: 0.25 }, crop: 64, batch: 8 }";

// `.ci/run` names the browser, so these are never skipped there.
describe.runIf(process.env.CHROMIUM ?? existsSync(CHROMIUM))("in Chromium", () => {
  let browser;
  beforeAll(async () => void (browser = await launchBrowser()));
  afterAll(() => browser.close());

  async function launch(folder) {
    const studio = await launchStudio(folder);
    onTestFinished(() => studio.end());
    return studio;
  }

  /** A tab that fails its test on a script error, or on a request to anything but the studio. */
  async function openTab(url, screen = "") {
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE.timeout);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
    onTestFinished(async ({ task }) => {
      if (task.result.state === "fail" && !page.isClosed())
        console.error(await page.innerText("body"));
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url + screen);
    const button = (name) => page.getByRole("button", { name });
    const link = (name) => page.getByRole("link", { name }).first();
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    return { page, button, link, press };
  }

  test(
    "unlabelled photos become a report that holds the user's correction",
    { timeout: 540_000 },
    async () => {
      const size = { width: 256, height: 256 };
      const plan = planTrial({
        doses: [0, 150],
        dishesPerDose: 1,
        seedsPerDish: 8,
        frames: 6,
        intervalHours: 12,
        size: size.width,
      });
      const { photos: folder } = await writeTrial(plan, scratchFolder(), { labeled: 0 });
      rmSync(join(folder, "classes.txt"));
      let studio = await launch(folder);
      let { page, button, link, press } = await openTab(studio.url);

      await link("Trial design").click();
      await button("Add 2 dishes").click();
      await page.getByLabel("treatment, row 1").fill("water");
      await page.getByLabel("treatment, row 2").fill("salt");
      await page.getByText("Treatments are by treatment.").waitFor();

      await link("Label").click();
      await button("Seeds on paper").click();
      await button("Off").click();
      let drawn = 0;
      for (let done = 0; done < 5; done++) {
        await page.getByText(`${done} of about`).waitFor();
        const photo = await page.locator(".toolbar .name").innerText();
        const [, dish, frame] = /^(.+)\/.*_t(\d+)/.exec(photo);
        const onScreen = await stageOf(page, size, photo);
        for (const box of trueBoxes(
          plan,
          plan.series.find(({ name }) => name === dish),
          Number(frame),
        )) {
          await press(box.classId === 1 ? "1" : "2");
          await page.keyboard.down("Control");
          await drag(page, onScreen, box);
          await page.keyboard.up("Control");
          drawn++;
        }
        await press("Enter");
      }
      await link("Label 5 done").waitFor();
      expect(await check({ data: folder })).toMatchObject({
        labeled: 5,
        boxes: drawn,
        problems: [],
      });

      // The training outlives its tab, and saves itself when the server is killed.
      writeFileSync(join(folder, "plumule-studio/training.yaml"), SMALL_NETWORK);
      await link("Train").click();
      await page.getByLabel("minutes").fill(TRAINING.minutes);
      await button("Start training").click();
      await page.getByText("Training model 1").waitFor();
      await page.close();
      ({ page } = await openTab(studio.url, "#train"));
      await page.getByText(/(s|min) left/).waitFor();
      await page.getByLabel("Loss by Minutes").waitFor();
      const step = async () =>
        Number(/\d+/.exec((await studio.call("state", {})).jobs.train.progress.detail));
      await expect
        .poll(step, { timeout: 420_000, interval: 250 })
        .toBeGreaterThanOrEqual(TRAINING.steps);
      await studio.end("SIGKILL");
      await page.getByText("The studio is not running").waitFor();
      await page.close();
      const summary = join(folder, "plumule-studio/models/1/summary.json");
      await expect.poll(() => existsSync(summary), PATIENCE).toBe(true);
      const steps = () => JSON.parse(readFileSync(summary, "utf8")).steps;
      const stepsAtKill = steps();

      // It resumes although a label has changed since.
      rmSync(
        join(
          folder,
          readdirSync(folder, { recursive: true }).find((name) => /_t\d+\.txt$/.test(name)),
        ),
      );
      studio = await launch(folder);
      ({ page, button, link, press } = await openTab(studio.url, "#train"));
      await button("Resume").click();
      await page.getByText(/(s|min) left/).waitFor();
      await button("Stop").click();
      await page
        .getByText(/on 1 photo that it did not learn from. The model counts \d+ objects/)
        .waitFor();
      expect(steps()).toBeGreaterThan(stepsAtKill);
      await page.locator(".samples rect").first().waitFor();

      await link("Go on to Review").click();
      await page.getByLabel("Time between frames").fill("12h");
      await button("Score the photos").click();
      const [, dish, seed] = /^(.+), seed (\d+)$/.exec(await page.locator(".strip h2").innerText());
      const statistics = page.locator(".statistics table");
      const before = await statistics.innerText();
      const hours = (await page.locator(".outcome").innerText()).endsWith("by 12 h") ? 24 : 12;
      await page
        .locator(".frames")
        .getByRole("button", { name: `${hours} h` })
        .click();
      await press("Enter");
      await expect.poll(() => statistics.innerText(), PATIENCE).not.toBe(before);

      await link("Report").click();
      await page.frameLocator("iframe").getByText("1 outcome came from corrections.csv").waitFor();
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        link("Download everything").click(),
      ]);
      const files = unzipSync(readFileSync(await download.path()));
      const table = (name) => parse(strFromU8(files[name]), { columns: true });
      expect(table("seeds.csv").filter(({ corrected }) => corrected === "TRUE")).toMatchObject([
        { dish, seed, status: "germinated", after: `${hours - 12}`, by: `${hours}` },
      ]);
      expect(table("treatments.csv").map(({ treatment }) => treatment)).toEqual(["water", "salt"]);

      await link("Label").click();
      await page.getByText(/dashed box(es)? from the model/).waitFor();
      await page.getByText("The model is unsure").first().waitFor();
      expect(await check({ data: folder })).toMatchObject({ labeled: 4 });
    },
  );

  test("boxes are edited, undone and carried on, and two tabs do not overwrite each other", async () => {
    const [first, second] = ["<img src=x>1.jpg", "<img src=x>2.jpg"];
    const folder = await folderWith({
      [first]: PHOTO,
      [second]: PHOTO,
      "classes.txt": "seed\n<b>root</b>\n",
    });
    const { url, call } = await launch(folder);
    const address = `#label=${encodeURIComponent(first)}`;
    const { page, button, press } = await openTab(url, address);
    const size = { width: 100, height: 50 };
    const onScreen = await stageOf(page, size, first);
    const stored = (photo) =>
      expect.poll(async () => {
        const { boxes, done } = (await call("labels", { photo })).value;
        const text = ({ classId, x1, y1, x2, y2 }) =>
          [classId, x1, y1, x2, y2].map(Math.round).join(" ");
        return `${done ? "done" : "draft"}: ${boxes.map(text).join(", ")}`;
      }, PATIENCE);

    await drag(page, onScreen, { x1: 30, y1: 25, x2: 10, y2: 5 });
    await stored(first).toBe("draft: 0 10 5 30 25");
    await drag(page, onScreen, { x1: 20, y1: 15, x2: 25, y2: 45 });
    await stored(first).toBe("draft: 0 15 30 35 50");
    await drag(page, onScreen, { x1: 35, y1: 30, x2: 45, y2: 20 });
    await press("2", "ArrowRight");
    await stored(first).toBe("draft: 1 16 20 46 50");
    await press("Delete");
    await stored(first).toBe("draft: ");
    await press("Control+z", "Control+z", "Control+z", "Control+Shift+z");
    await stored(first).toBe("draft: 1 15 20 45 50");
    await button("<b>root</b>").waitFor();

    await press("f");
    await page.getByText(`1 dashed box from ${first}`).waitFor();
    await press("d");
    await stageOf(page, size, first);
    await stored(second).toBe("draft: ");
    await press("f");
    await button("Accept and finish").click();
    await stored(second).toBe("done: 1 15 20 45 50");
    expect((await readDataset(folder)).train.map(({ boxes }) => boxes?.length)).toEqual([
      undefined,
      1,
    ]);

    // The other tab hears nothing until it saves, as when its computer slept.
    await stageOf(page, size, first);
    const other = await openTab(url, address);
    await stageOf(other.page, size, first);
    await new Promise((resolve) => other.page.route("**/calls/state", resolve));
    await drag(page, onScreen, { x1: 60, y1: 5, x2: 70, y2: 15 });
    await stored(first).toBe("draft: 1 15 20 45 50, 1 60 5 70 15");
    await drag(other.page, onScreen, { x1: 80, y1: 5, x2: 90, y2: 15 });
    await other.page.getByText("changed in another tab").waitFor();
    await stored(first).toBe("draft: 1 15 20 45 50, 1 60 5 70 15");
    await other.button("Replace it with mine").click();
    await stored(first).toBe("draft: 1 15 20 45 50, 0 80 5 90 15");
    await button(/^seed 1/).waitFor();
  });
});
