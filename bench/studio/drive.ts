// Runs the built studio and a browser on it, for the tests and the timings.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { type Browser, chromium, type Page } from "playwright-core";
import type { Box, Size } from "../../src/boxes/box.js";
import type { CallInput, CallName, CallOutput } from "../../src/studio/calls/all.js";

export const CHROMIUM = process.env.CHROMIUM ?? "/usr/bin/chromium";
const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
/** Around a photo that is fitted to the stage. */
const MARGIN_PX = 12;

export interface Launched {
  url: string;
  process: ChildProcess;
  call: <Name extends CallName>(name: Name, input: CallInput<Name>) => Promise<CallOutput<Name>>;
  end: (signal?: NodeJS.Signals) => Promise<unknown>;
}

export async function launchStudio(folder: string): Promise<Launched> {
  const child = spawn(process.execPath, [MAIN, "studio", folder]);
  const ended = once(child, "exit");
  let errors = "";
  child.stderr.on("data", (piece: Buffer) => (errors += piece.toString()));
  const [url] = (await Promise.race([
    once(createInterface(child.stdout), "line"),
    ended,
  ])) as unknown[];
  if (typeof url !== "string") throw new Error(errors);
  return {
    url,
    process: child,
    async call(name, input) {
      const response = await fetch(`${url}calls/${name}`, {
        method: "POST",
        body: JSON.stringify(input),
      });
      const { result, failure } = (await response.json()) as { result: never; failure?: string };
      if (!response.ok) throw new Error(`${response.status}: ${failure}`);
      return result;
    },
    end(signal = "SIGTERM") {
      child.kill(signal);
      return ended;
    },
  };
}

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: CHROMIUM });
}

/** Waits for a photo on the stage, and gives the place on the screen of any of its pixels. */
export async function stageOf(
  page: Page,
  { width, height }: Size,
  photo?: string,
): Promise<(x: number, y: number) => [number, number]> {
  const which = photo === undefined ? "" : `=${JSON.stringify(photo)}`;
  const stage = (await page.locator(`.stage[data-photo${which}]`).boundingBox())!;
  const scale = Math.min(
    (stage.width - 2 * MARGIN_PX) / width,
    (stage.height - 2 * MARGIN_PX) / height,
  );
  return (x, y) => [
    stage.x + stage.width / 2 + (x - width / 2) * scale,
    stage.y + stage.height / 2 + (y - height / 2) * scale,
  ];
}

/** From one corner of a box, in the photo's pixels, to the other. */
export async function drag(
  { mouse }: Page,
  onScreen: (x: number, y: number) => [number, number],
  { x1, y1, x2, y2 }: Box,
): Promise<void> {
  await mouse.move(...onScreen(x1, y1));
  await mouse.down();
  await mouse.move(...onScreen(x2, y2));
  await mouse.up();
}
