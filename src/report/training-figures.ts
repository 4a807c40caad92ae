import * as Plot from "@observablehq/plot";
import { RECALL_POINTS } from "../evaluation/average-precision.js";
import { scorePseudoLabels } from "../evaluation/pseudo-labels.js";
import { chunksOf } from "../lists/group.js";
import { sum } from "../lists/numbers.js";
import { classColor, PALETTE } from "../photos/palette.js";
import type { TrainingSummary } from "../training/summary.js";
import { COLORS, type Figure, makeFigure } from "./figure.js";

/** A label and its points. Labels may be users' class names, which would not do as keys. */
type Line = [label: string, points: [number, number][], color?: string];

/** A stretch has too few pseudo-labels for a steady figure, so this many are pooled. */
const STRETCHES_POOLED = 4;
const STEPS: Plot.ScaleOptions = { label: "Step", zero: true };
const SHARE: Plot.ScaleOptions = { domain: [0, 1] };

function curves(
  name: string,
  caption: string,
  { x = STEPS, y }: Pick<Plot.PlotOptions, "x" | "y">,
  lines: Line[],
): Figure | undefined {
  const series = lines.filter(([, points]) => points.length > 1);
  if (series.length === 0) return undefined;
  const color = (at: number): string => series[at]![2] ?? COLORS[at % COLORS.length]!;
  const marks = series.map(([, points], at) =>
    Plot.line(points, { stroke: color(at), marker: points.length < 20 }),
  );
  return makeFigure(name, caption, () => ({
    panels: [{ height: 230, x, y: { zero: true, grid: true, nice: true, ...y }, marks }],
    legend: series.map(([label], at) => ({ label, color: color(at) })),
  }));
}

function overSteps<Row extends { step: number }>(
  label: string,
  rows: Row[],
  value: (row: Row) => number | null | undefined,
): Line {
  return [label, rows.flatMap((row) => (value(row) == null ? [] : [[row.step, value(row)!]]))];
}

/** In the colour of its class's boxes, unless the classes reach the last one, which is white. */
function asClass([label, points]: Line, classId: number, classes: readonly string[]): Line {
  return [label, points, classes.length < PALETTE.length ? classColor(classId) : undefined];
}

/** The lines of greatest `size`, as many as there are colours, in their own order. */
function mostTelling(lines: Line[], size: (line: Line) => number): Line[] {
  const kept = new Set(lines.toSorted((a, b) => size(b) - size(a)).slice(0, COLORS.length));
  return lines.filter((line) => kept.has(line));
}

const heightOf = ([, points]: Line): number => sum(points.map(([, y]) => y));

export function precisionFigure(
  classes: string[],
  precisions: (number[] | null)[],
): Figure | undefined {
  const lines = classes.flatMap((name, classId): Line[] => {
    const points = precisions[classId]?.map((y, at): [number, number] => [RECALL_POINTS[at]!, y]);
    return points ? [asClass([name, points], classId, classes)] : [];
  });
  const which = lines.length > COLORS.length ? `, for the ${COLORS.length} weakest classes` : "";
  return curves(
    "precision-recall",
    `Precision against recall as the score threshold falls, at IoU 0.5${which}.`,
    { x: { label: "Recall", ...SHARE }, y: { label: "Precision", ...SHARE } },
    mostTelling(lines, (line) => -heightOf(line)),
  );
}

export function progressFigures({
  history: { stretches, exams },
  check,
}: TrainingSummary): (Figure | undefined)[] {
  const names = [...new Set(stretches.flatMap(({ losses }) => Object.keys(losses)))];
  const scored = check
    ? "Scores of the averaged weights on the validation photos."
    : "Scores on labelled training photos. They show a collapse, but overstate the accuracy on new photos.";
  return [
    curves("scores", scored, { y: { label: "Score" } }, [
      overSteps("mAP50", exams, ({ map50 }) => map50),
      overSteps("mAP", exams, ({ map }) => map),
    ]),
    curves(
      "losses",
      "Training losses.",
      { y: { label: "Loss" } },
      names.map((name) => overSteps(name, stretches, ({ losses }) => losses[name])),
    ),
  ];
}

export function pseudoLabelFigures({ history, classes }: TrainingSummary): (Figure | undefined)[] {
  const rows = chunksOf(
    history.stretches.filter(({ tally }) => tally),
    STRETCHES_POOLED,
  ).map((some) => ({ step: some.at(-1)!.step, ...scorePseudoLabels(some)! }));
  const counts = classes.map((name, at) =>
    asClass(
      overSteps(name, rows, ({ perPhoto }) => perPhoto[at]),
      at,
      classes,
    ),
  );
  const which = classes.length > COLORS.length ? `the ${COLORS.length} commonest classes` : "class";
  return [
    curves(
      "pseudo-labels",
      `Pseudo-labels in an unlabelled photo, by ${which}.`,
      { y: { label: "Boxes in a photo" } },
      mostTelling(counts, heightOf),
    ),
    curves(
      "pseudo-label-scores",
      "Pseudo-labels against the hidden labels, at IoU 0.5.",
      { y: { label: "Share", ...SHARE } },
      [
        overSteps("Precision", rows, ({ precision }) => precision),
        overSteps("Recall", rows, ({ recall }) => recall),
      ],
    ),
  ];
}
