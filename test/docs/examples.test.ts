// Runs the manual's examples as they are written, on a tiny simulated trial. Only the training is cut
// short, so these tests say nothing of accuracy.
import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { beforeAll, expect, test } from "vitest";
import { scratchFolder } from "../scratch.js";
import { tinyTrial } from "../training/tiny-trial.js";
import { blocksOf, commandsOf, ROOT } from "./manual.js";

const folder = scratchFolder();
const BRIEFLY = { steps: 150, size: 256, crop: 64, batch: 8 };
/** The API's example takes up the finished run of the first trial, which saves a second training. */
const RESUMING = { ...BRIEFLY, resume: true };

const node = (...args) =>
  execFileSync(process.execPath, args, { cwd: folder, encoding: "utf8", stdio: "pipe" });

function runCommands(page) {
  const briefly = Object.entries(BRIEFLY).flatMap(([name, value]) => [`--${name}`, `${value}`]);
  return commandsOf(page).map((args) => {
    const at = args.indexOf("--minutes");
    return node(
      join(ROOT, "dist/cli/main.js"),
      ...(at < 0 ? args : args.toSpliced(at, 2, ...briefly)),
    );
  });
}

function runPrograms(page) {
  return blocksOf(page, "ts").map((code) => {
    const brief = code.replace("minutes: 10", `...${JSON.stringify(RESUMING)}`);
    writeFileSync(join(folder, "example.mjs"), transformSync(brief, { loader: "ts" }).code);
    return node("example.mjs");
  });
}

beforeAll(async () => {
  const { photos } = await tinyTrial(6);
  const dishes = readdirSync(photos).filter((name) => name !== "classes.txt");
  dishes.forEach((name, at) => renameSync(join(photos, name), join(photos, "AB"[at])));
  renameSync(photos, join(folder, "photos"));
  symlinkSync("photos", join(folder, "my-set"));
  writeFileSync(join(folder, "design.csv"), blocksOf("docs/first-trial.md", "csv")[0]);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/plumule"));
});

test("a first trial, and drafting labels with its model", () => {
  runCommands("docs/first-trial.md");
  runCommands("docs/labelling.md");
  const promised = [
    ...["checked/contact-sheet.html", "runs/seeds/report.html", "drafts/Annotations"],
    ...["results/report.html", "results/results.xlsx", "results/figures"],
  ];
  expect(promised.filter((path) => !existsSync(join(folder, path)))).toEqual([]);
});

test("the API", () => {
  expect(runPrograms("docs/api.md")).toEqual([
    expect.stringMatching(/^nacl 0 [\d.]+\nnacl 100 [\d.]+\n$/),
    "16 photos, 0 problems\n",
  ]);
});

test("the command line, and photos and labels", () => {
  expect(JSON.parse(runCommands("docs/cli.md")[1])).toMatchObject({ photos: 16, labeled: 6 });
  expect(runCommands("docs/data.md")[0]).toContain("No problems found.");
  runPrograms("docs/data.md");
  expect(existsSync(join(folder, "my-set-coco/annotations/instances_train.json"))).toBe(true);
});
