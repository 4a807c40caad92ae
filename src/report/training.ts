import { basename } from "node:path";
import { sum } from "../lists/numbers.js";
import type { TrainingSummary } from "../training/summary.js";
import { bullets, dataTable, facts, gallery, note, paragraph, photo } from "./blocks.js";
import {
  checkedFinding,
  confusionRows,
  scoreRows,
  type TextRows,
  thresholdText,
} from "./evaluation.js";
import { figureBlock } from "./figure.js";
import { fixed, sentences } from "./format.js";
import type { Html } from "./html.js";
import { renderPage, type Section } from "./page.js";
import { precisionFigure, progressFigures, pseudoLabelFigures } from "./training-figures.js";

export interface DrawnPhoto {
  name: string;
  jpeg: Uint8Array;
}

export interface TrainingReport {
  summary: TrainingSummary;
  /** Photos with the model's boxes drawn on them. */
  samples: DrawnPhoto[];
  /** Whether the samples are photos whose labels the model learnt. */
  samplesWereLearned: boolean;
  /** Regions of unlabelled photos with the teacher's boxes. */
  pseudoLabeled: DrawnPhoto[];
  /** By class, on the validation photos, as `precisionCurves` gives them. */
  precisions: (number[] | null)[];
  simulated?: boolean;
}

function table([header = [], ...rows]: TextRows): Html {
  return dataTable(
    rows,
    header.map((title, at) => ({
      header: title,
      cell: (row: string[]) => row[at],
      text: at === 0,
    })),
  );
}

function finding({ check, status, keptStep, steps }: TrainingSummary): string[] {
  const unchecked = [
    "This model is unchecked: no labelled photos were set aside to test it.",
    "Look at its boxes below. To measure its error, label a few other photos and run plumule eval on them.",
  ];
  const ending = {
    finished:
      keptStep < steps ? `Later weights scored worse, so those of step ${keptStep} were kept.` : "",
    interrupted: "Training was interrupted. Continue it with --resume.",
    diverged: "Training stopped early because its loss kept diverging. Lower the learning rate.",
  }[status];
  return [...(check ? checkedFinding(check.photos, check.evaluation) : unchecked), ending].filter(
    Boolean,
  );
}

function distilledSection({ distilled, check, recipe }: TrainingSummary): Section | undefined {
  if (!distilled) return undefined;
  const row = (name: string, parameters: number, scored: TrainingSummary["check"]): string[] => [
    name,
    parameters.toLocaleString("en"),
    ...(["map50", "map75", "map"] as const).map((score) => fixed(scored?.evaluation[score], 3)),
  ];
  return {
    title: "Distilled model",
    body: [
      table([
        ["Model", "Parameters", "mAP50", "mAP75", "mAP"],
        row(`model.safetensors (${recipe.detector})`, distilled.studentParameters, check),
        row(
          `distilled.safetensors (${distilled.detector.name})`,
          distilled.parameters,
          distilled.check,
        ),
      ]),
      note(
        "The distilled model learnt from the labelled photos alone. Every command takes it as it takes the other.",
      ),
    ],
  };
}

function pseudoLabelSection({ summary, pseudoLabeled }: TrainingReport): Section | undefined {
  if (!summary.pseudoLabels) return undefined;
  const { perPhoto, precision, recall } = summary.pseudoLabels;
  return {
    title: "Pseudo-labels",
    body: [
      paragraph(
        sentences([
          `The teacher gave an unlabelled photo ${fixed(sum(perPhoto))} labels on average.`,
          recall !== null &&
            `Against the labels that --labeled hid, their precision is ${fixed(precision, 2)} and their recall ${fixed(recall, 2)}. ` +
              "Those labels serve this diagnosis alone.",
        ]),
      ),
      pseudoLabelFigures(summary).map(figureBlock),
      gallery(pseudoLabeled.map(({ name, jpeg }) => photo(jpeg, `Pseudo-labels on ${name}`, name))),
      note(
        "The last regions that the teacher labelled. Boxes that were taught as doubtful are left out of this section.",
      ),
    ],
  };
}

function settingRows({
  recipe,
  classes,
  thresholds,
  sizeThresholds,
  precision,
  device,
}: TrainingSummary): TextRows {
  const listing = (settings: object): string =>
    Object.entries(settings)
      .map((pair) => pair.join(" "))
      .join(", ");
  const { kind, ...method } = recipe.method;
  return [
    [
      "Detector",
      `${recipe.detector}, from ${recipe.weights === "none" ? "random weights" : basename(recipe.weights)}, ${precision} on ${device}`,
    ],
    ["Method", [kind, listing(method)].filter(Boolean).join(": ")],
    [
      "Views",
      `photos at ${recipe.size} px, crop ${recipe.crop}, batch ${recipe.batch}, seed ${recipe.seed}`,
    ],
    ["Augmentation", listing(recipe.augment)],
    [
      "Optimizer",
      `${recipe.optimizer}, rate ${recipe.learningRate}, weight decay ${recipe.weightDecay}`,
    ],
    [
      "Score thresholds",
      classes
        .map((name, at) => `${name} ${thresholdText({ thresholds, sizeThresholds }, at)}`)
        .join(", "),
    ],
  ];
}

export function trainingReport(report: TrainingReport): string {
  const { summary, samples, samplesWereLearned, precisions, simulated } = report;
  const { check, photos, warnings } = summary;
  const figures = progressFigures(summary).filter(Boolean);
  return renderPage({
    title: "Training report",
    simulated,
    finding: finding(summary),
    lead: facts([
      ["Labelled photos", photos.labeled.toLocaleString("en")],
      ["Unlabelled photos", photos.unlabeled.toLocaleString("en")],
      ["Steps", summary.steps.toLocaleString("en")],
      ["Minutes", fixed(summary.seconds / 60)],
    ]),
    sections: [
      warnings.length > 0 && { title: "Warnings", body: bullets(warnings) },
      !!check && {
        title: "Accuracy",
        body: [
          table(scoreRows(check.evaluation)),
          table(confusionRows(check.evaluation)),
          figureBlock(precisionFigure(summary.classes, precisions)),
          note(
            "These photos also chose the kept weights and the thresholds, so new photos may score a little lower.",
          ),
        ],
      },
      {
        title: "What the model finds",
        body: [
          gallery(
            samples.map(({ name, jpeg }) => photo(jpeg, `The model's boxes on ${name}`, name)),
          ),
          note(
            samplesWereLearned
              ? "The model learnt from these photos' labels."
              : "The model was given no labels for these photos.",
          ),
        ],
      },
      distilledSection(summary),
      pseudoLabelSection(report),
      figures.length > 0 && { title: "Progress", body: figures.map(figureBlock) },
      {
        title: "Settings",
        body: dataTable(settingRows(summary), [
          { header: "Setting", cell: ([name]) => name, text: true },
          { header: "Value", cell: ([, value]) => value, text: true },
        ]),
      },
    ],
  });
}
