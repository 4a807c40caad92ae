import type { PhotoStore } from "../../augment/photo-store.js";
import { germinatedClasses } from "../../datasets/class-meaning.js";
import type { Detector } from "../../detectors/detector.js";
import { precisionCurves } from "../../evaluation/average-precision.js";
import { evaluateDetections } from "../../evaluation/evaluate.js";
import { scorePseudoLabels } from "../../evaluation/pseudo-labels.js";
import { chooseSizeThresholds } from "../../evaluation/size-thresholds.js";
import { chooseThresholds } from "../../evaluation/thresholds.js";
import { writeAtomic, writeJson } from "../../files/atomic.js";
import { version } from "../../files/version.js";
import { type ModelCard, modelFile } from "../../inference/model-card.js";
import { counted } from "../../report/format.js";
import { trainingReport } from "../../report/training.js";
import type { Runtime } from "../../tensor/runtime.js";
import type { Exam } from "../../training/examiner.js";
import { int8Ranges } from "../../training/int8-ranges.js";
import type { Learner } from "../../training/learner.js";
import type { Outcome } from "../../training/loop.js";
import type { Plan } from "../../training/plan.js";
import { typicalPhotoSide } from "../../training/scale.js";
import type { TrainingSummary } from "../../training/summary.js";
import type { GatheredData } from "./gather.js";
import type { RunFiles } from "./run-folder.js";
import { drawPseudoLabels, drawSamples } from "./samples.js";

export interface TrainResult extends TrainingSummary {
  /** With the path of `distilled.safetensors`. */
  distilled?: TrainingSummary["distilled"] & { model: string };
  /** The paths of `model.safetensors` and `report.html`. */
  model: string;
  report: string;
}

export function resultOf({ distilled, ...summary }: TrainingSummary, files: RunFiles): TrainResult {
  return {
    ...summary,
    ...(distilled && { distilled: { ...distilled, model: files.distilled } }),
    model: files.model,
    report: files.report,
  };
}

export function describeStart(
  { recipe, viewSide }: Plan,
  data: GatheredData,
  runtime: Runtime,
): string[] {
  const unlabeled =
    recipe.method.kind === "supervised"
      ? ""
      : ` and ${counted(data.unlabeled.length, "unlabelled one")}`;
  const views = recipe.crop === "none" ? "whole photos" : `crops of ${viewSide} px`;
  const checkedOn = counted(
    data.validation.length,
    data.source === "held-out" ? "held-out photo" : "validation photo",
  );
  return [
    `Training ${recipe.detector} (${recipe.method.kind}) on ${counted(data.labeled.length, "labelled photo")}${unlabeled}.`,
    `Photos at ${recipe.size} px, ${views}, batches of ${recipe.batch}, ${runtime.precision} on ${runtime.device}.`,
    data.source === "none"
      ? "No labelled photos are set aside, so the model will be unchecked."
      : `Checking on ${checkedOn}.`,
  ];
}

export interface FinishedRun {
  files: RunFiles;
  plan: Plan;
  data: GatheredData;
  learner: Learner;
  outcome: Outcome;
  store: PhotoStore;
  warnings: string[];
  simulated?: boolean;
}

/** A model's thresholds are chosen on its own exam. It leaves the network fused. */
async function cardOf(
  network: Detector,
  detector: ModelCard["detector"],
  { photos }: Exam,
  { plan, data, store, learner: { runtime } }: FinishedRun,
): Promise<ModelCard> {
  const { classes, recipe, objectSide } = plan;
  const unseen = data.source !== "none";
  const thresholds = chooseThresholds(photos, classes.length, { unseen });
  const sizeThresholds = chooseSizeThresholds(photos, thresholds, { unseen });
  const germinated = germinatedClasses(classes);
  const evaluation = evaluateDetections(photos, {
    classes,
    thresholds,
    sizeThresholds,
    germinated,
  });
  return {
    ...{ detector, classes, thresholds, sizeThresholds },
    ...{ size: recipe.size, photoSide: typicalPhotoSide(data.labeled), objectSide },
    ...store.depthRule,
    ranges: await int8Ranges({ detector: network.fuse(), runtime }, plan, store),
    check: unseen ? { photos: photos.length, evaluation } : undefined,
  };
}

async function writeDistilled(run: FinishedRun): Promise<TrainingSummary["distilled"]> {
  const { files, plan, learner, outcome } = run;
  const { distilled } = learner.method;
  if (!distilled) return undefined;
  const card = await cardOf(distilled, plan.distilled!, outcome.distilledExam!, run);
  await modelFile.write(files.distilled, card, distilled.state());
  return {
    detector: card.detector,
    parameters: distilled.parameterCount(),
    studentParameters: learner.student.parameterCount(),
    check: card.check ?? null,
  };
}

/** Writes the model first and the summary last, so that a summary means a whole result. */
export async function writeResults(run: FinishedRun): Promise<TrainResult> {
  const { files, plan, data, learner, outcome, store, warnings, simulated } = run;
  const { recipe, classes } = plan;
  const { exam, history, clock, status } = outcome;
  const card = await cardOf(learner.average, plan.detector, exam, run);
  const { thresholds, sizeThresholds, check } = card;
  await modelFile.write(files.model, card, learner.average.state());

  const summary: TrainingSummary = {
    version,
    status,
    steps: clock.steps,
    seconds: clock.seconds,
    keptStep: history.best!.step,
    classes,
    thresholds,
    sizeThresholds,
    photos: {
      labeled: data.labeled.length,
      unlabeled: recipe.method.kind === "supervised" ? 0 : data.unlabeled.length,
      validation: data.validation.length,
    },
    validation: data.source,
    check: check ?? null,
    pseudoLabels: scorePseudoLabels(history.stretches),
    distilled: await writeDistilled(run),
    recipe: { ...recipe, augment: plan.augmentation },
    device: learner.runtime.device,
    precision: learner.runtime.precision,
    warnings,
    history,
  };
  const unlearned = [data.validation, data.unlabeled].find((photos) => photos.length > 0);
  const predictor = { detector: learner.average, runtime: learner.runtime };
  const samples = await drawSamples(predictor, card, unlearned ?? data.labeled, store);
  await writeAtomic(
    files.report,
    trainingReport({
      summary,
      samples,
      samplesWereLearned: !unlearned,
      pseudoLabeled: await drawPseudoLabels(outcome.pseudoLabeled, classes, store),
      precisions: precisionCurves(exam.photos, classes.length),
      simulated,
    }),
  );
  await writeJson(files.summary, summary);
  return resultOf(summary, files);
}
