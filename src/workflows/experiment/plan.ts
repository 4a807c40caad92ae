// From a design to the list of its runs. All that can be refused is refused here, before any trains.
import { readFile } from "node:fs/promises";
import { isAbsolute } from "node:path";
import type { LabeledPhoto } from "../../datasets/dataset.js";
import { digestOf } from "../../files/digest.js";
import { InputError } from "../../files/errors.js";
import { Random } from "../../random/random.js";
import { counted, sentences } from "../../report/format.js";
import type { Cell, Outline } from "../../stats/experiment.js";
import { completeRecipe, type TrainingData } from "../../training/plan.js";
import type { GivenRecipe } from "../../training/recipe.js";
import { fingerprintOf } from "../train/run-folder.js";
import { cardOfWeights } from "../train/weights.js";
import type { Arm } from "./arms.js";
import { type Design, labelsName } from "./options.js";
import { type ExperimentPhotos, readPhotos, type RunPhotos } from "./photos.js";
import { describeBudget, describeShrinking, narrowed, type Scale, scaleOf } from "./scale.js";

export interface PlannedRun extends Cell {
  seed: number;
  /** Below the experiment's folder. Its name ends in a digest of the run's settings and photos. */
  folder: string;
  recipe: GivenRecipe;
  /** The fraction or list file that `labeled` names. */
  labels: number | string;
  /** The files and names on Hugging Face that it starts from. */
  startsFrom: string[];
}

export interface Schedule {
  design: Design;
  scale: Scale;
  outline: Outline;
  /** By seed, labels, detector and method, so that the first runs already fill the tables. */
  runs: PlannedRun[];
  photosOf(run: PlannedRun): Promise<RunPhotos>;
}

const MOST_RUNS = 10_000;

interface Draft {
  arm: Arm;
  seed: number;
  labels: number | string;
  photosDigest: string;
}

function slug(name: string): string {
  const words =
    name
      .toLowerCase()
      .replace("%", "pc")
      .match(/[a-z0-9]+/g) ?? [];
  return words.join("-").slice(0, 32);
}

function requireManageable({ source, arms, labeled, seeds }: Design): void {
  const count = arms.length * labeled.length * seeds.length;
  if (count > MOST_RUNS)
    throw new InputError(`${source}: this makes ${count} runs. Keep to ${MOST_RUNS} at most.`);
  if (new Set(labeled.map(labelsName)).size < labeled.length)
    throw new InputError(`${source}: two entries of labeled are the same, or have the same name.`);
}

/** Also gives photos on which each arm's recipe can be tried. */
async function draftRuns(
  { source, arms, labeled, seeds }: Design,
  photos: ExperimentPhotos,
  warn: (text: string) => void,
): Promise<{ drafts: Draft[]; samples: Map<Arm, TrainingData> }> {
  const drafts: Draft[] = [];
  const samples = new Map<Arm, TrainingData>();
  for (const seed of seeds) {
    for (const labels of labeled) {
      const { training, test } = await photos.of(seed, labels);
      const photosDigest = digestOf(
        [training, { ...training, validation: test }].map(fingerprintOf),
      );
      const able = arms.filter(
        ({ recipe }) => training.unlabeled.length > 0 || recipe.method?.kind === "supervised",
      );
      if (able.length < arms.length)
        warn(`At ${labelsName(labels)} no photo is unlabelled, so only supervised runs are made.`);
      for (const arm of able) {
        drafts.push({ arm, seed, labels, photosDigest });
        samples.set(arm, training);
      }
    }
  }
  const idle = arms.find((arm) => !samples.has(arm));
  if (!idle) return { drafts, samples };
  throw new InputError(
    `${source}: ${idle.method} learns from unlabelled photos, and there are none. ` +
      "Add some with --unlabeled DIR, or keep fewer labels, as with --labeled 0.1.",
  );
}

/** An arm at its scale. In `digest`, a file of weights counts by its content, wherever it lies. */
async function settleArm(
  arm: Arm,
  sample: TrainingData,
  scale: Scale,
  { source }: Design,
): Promise<Pick<PlannedRun, "recipe" | "startsFrom"> & { digest: string }> {
  const recipe = narrowed(arm.recipe, scale);
  try {
    const tuned = await cardOfWeights(recipe.weights);
    const { weights, distillWeights = "none" } = completeRecipe(
      recipe,
      sample,
      "cpu",
      tuned?.detector,
    );
    const startsFrom = [weights, distillWeights];
    const contents = startsFrom.map(async (name) => (isAbsolute(name) ? readFile(name) : name));
    const settings = { ...recipe, weights: undefined, distillWeights: undefined };
    return { recipe, startsFrom, digest: digestOf([settings, ...(await Promise.all(contents))]) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${source}: ${arm.method} on ${arm.detector}: ${error.message}`);
  }
}

/** The first method or, where there is only one, the first detector. */
function baselineOf({ arms, file }: Design): Outline["baseline"] {
  const axis = file.methods.length > 1 ? "method" : "detector";
  return arms.length > 1 ? { axis, name: arms[0]![axis] } : undefined;
}

function someOf(test: LabeledPhoto[], most: number): LabeledPhoto[] {
  return test.length > most ? new Random("test photos").sample(test, most) : test;
}

export async function scheduleRuns(
  design: Design,
  warn: (text: string) => void,
): Promise<Schedule> {
  requireManageable(design);
  const { file, arms, labeled, seeds } = design;
  const photos = await readPhotos(design, warn);
  const { drafts, samples } = await draftRuns(design, photos, warn);
  const scale = scaleOf(design, drafts.length);
  const settled = new Map<Arm, Awaited<ReturnType<typeof settleArm>>>();
  for (const arm of arms) settled.set(arm, await settleArm(arm, samples.get(arm)!, scale, design));

  const runs = drafts.map(({ arm, seed, labels, photosDigest }): PlannedRun => {
    const { recipe, startsFrom, digest } = settled.get(arm)!;
    const cell = { method: arm.method, detector: arm.detector, labeled: labelsName(labels) };
    const key = digestOf([cell, seed, digest, photosDigest, scale, design.runtime.precision]);
    const name = [...Object.values(cell).map(slug), `seed${seed}`, key.slice(0, 8)].join("_");
    return {
      ...cell,
      seed,
      folder: `runs/${name}`,
      recipe: { ...recipe, seed },
      labels,
      startsFrom,
    };
  });
  const shrinking = describeShrinking(design, scale);
  if (shrinking) warn(shrinking);
  const procedure = sentences([
    `Every run trains for ${describeBudget(scale)}, with ${counted(seeds.length, "seed")} (${seeds.join(", ")}).`,
    photos.description,
    "Under one seed, all methods and detectors have the same photos and labels. Test photos are never trained on, with or without labels, and choose neither weights nor thresholds.",
  ]);
  const cells = arms.flatMap((arm) =>
    labeled
      .filter((labels) => drafts.some((draft) => draft.arm === arm && draft.labels === labels))
      .map((labels) => ({
        method: arm.method,
        detector: arm.detector,
        labeled: labelsName(labels),
      })),
  );
  return {
    design,
    scale,
    runs,
    outline: {
      ...{ title: design.title, simulated: file.simulated, cells, plannedRuns: runs.length },
      procedure: [procedure, ...(file.note ? [file.note] : [])],
      baseline: baselineOf(design),
    },
    async photosOf({ seed, labels }) {
      const { training, test } = await photos.of(seed, labels);
      return { training, test: someOf(test, scale.mostTestPhotos) };
    },
  };
}
