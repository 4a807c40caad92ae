import { basename } from "node:path";
import * as Plot from "@observablehq/plot";
import type { TrainingSummary } from "../training/summary.js";
import { bullets, dataTable, facts, gallery, note, photo } from "./blocks.js";
import {
  checkedFinding,
  confusionRows,
  scoreRows,
  type TextRows,
  thresholdText,
} from "./evaluation.js";
import { COLORS, type Figure, figureBlock, makeFigure } from "./figure.js";
import { counted, fixed } from "./format.js";
import type { Html } from "./html.js";
import { renderPage } from "./page.js";

export interface TrainingReport {
  summary: TrainingSummary;
  /** Photos with the model's boxes drawn on them. */
  samples: { name: string; jpeg: Uint8Array }[];
  /** Whether the samples are photos whose labels the model learnt. */
  samplesWereLearned: boolean;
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

function curves(
  name: string,
  caption: string,
  yLabel: string,
  lines: Record<string, [number, number][]>,
): Figure | undefined {
  const series = Object.entries(lines).filter(([, points]) => points.length > 1);
  if (series.length === 0) return undefined;
  const color = (at: number): string => COLORS[at % COLORS.length]!;
  const marks = series.map(([, points], at) =>
    Plot.line(points, { stroke: color(at), marker: points.length < 20 }),
  );
  return makeFigure(name, caption, () => ({
    panels: [
      {
        height: 230,
        x: { label: "Step", zero: true },
        y: { label: yLabel, zero: true, grid: true, nice: true },
        marks,
      },
    ],
    legend: series.length > 1 ? series.map(([label], at) => ({ label, color: color(at) })) : [],
  }));
}

function progressFigures({
  history: { stretches, exams },
  check,
}: TrainingSummary): (Figure | undefined)[] {
  const names = [...new Set(stretches.flatMap(({ losses }) => Object.keys(losses)))];
  const over = <T extends { step: number }>(
    rows: T[],
    value: (row: T) => number | null | undefined,
  ): [number, number][] =>
    rows.flatMap((row) =>
      value(row) == null ? [] : [[row.step, value(row)!] as [number, number]],
    );
  const scored = check
    ? "Scores of the averaged weights on the validation photos."
    : "Scores on labelled training photos. They show a collapse, but overstate the accuracy on new photos.";
  return [
    curves("scores", scored, "Score", {
      mAP50: over(exams, (exam) => exam.map50),
      mAP: over(exams, (exam) => exam.map),
    }),
    curves(
      "losses",
      "Training losses.",
      "Loss",
      Object.fromEntries(
        names.map((name) => [name, over(stretches, ({ losses }) => losses[name])]),
      ),
    ),
    curves("pseudo-labels", "Pseudo-labels in each unlabelled view.", "Boxes", {
      boxes: over(stretches, (stretch) => stretch.pseudoLabels),
    }),
  ];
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

export function trainingReport({
  summary,
  samples,
  samplesWereLearned,
  simulated,
}: TrainingReport): string {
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
