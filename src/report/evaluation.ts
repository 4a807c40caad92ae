import type { Evaluation } from "../evaluation/evaluate.js";
import type { Thresholds } from "../evaluation/counted.js";
import type { Interval } from "../evaluation/jackknife.js";
import { counted, fixed } from "./format.js";

export type TextRows = string[][];

/** A header, a row for each class, and a row for all together. */
export function scoreRows(evaluation: Evaluation): TextRows {
  const { perClass, countError, map, map50, map75 } = evaluation;
  const rows = [
    ...perClass.map((scores, at) => ({ ...scores, ...countError.perClass[at]! })),
    { ...evaluation, ...countError, name: "All", ap: map, ap50: map50, ap75: map75 },
  ];
  return [
    ["Class", "True", "Counted", "Error per photo", "Precision", "Recall", "AP50", "AP75", "AP"],
    ...rows.map((row) => [
      ...[row.name, String(row.truth), String(row.counted), fixed(row.meanAbsoluteError, 2)],
      ...[row.precision, row.recall, row.ap50, row.ap75, row.ap].map((score) => fixed(score, 3)),
    ]),
  ];
}

export function confusionRows({ confusion: { labels, matrix } }: Evaluation): TextRows {
  const classes = labels.slice(0, -1);
  return [
    ["True class", ...classes.map((name) => `as ${name}`), "missed"],
    ...[...classes, "(no object)"].map((name, truth) => [
      name,
      ...matrix[truth]!.map((count, found) =>
        Math.min(truth, found) === classes.length ? "" : String(count),
      ),
    ]),
  ];
}

/** To follow a count or a percentage beside its truth; empty without an interval. */
export function errorRange(interval: Interval | null | undefined, unit: string): string {
  if (!interval) return "";
  const [low, high] = interval.map((end) => `${end > 0 ? "+" : ""}${fixed(end)}`);
  return ` (95% interval of the error: ${low} to ${high}${unit})`;
}

export function countSentence({ countError }: Evaluation): string {
  const { counted: found, truth, meanAbsoluteError, interval } = countError;
  return (
    `The model counts ${counted(found, "object")} where there are ${truth.toLocaleString("en")}${errorRange(interval, "%")}; ` +
    `a single photo is off by ${fixed(meanAbsoluteError)} on average.`
  );
}

export function germinationSentence({
  countError: { germination },
}: Evaluation): string | undefined {
  if (germination?.error == null) return undefined;
  const { countedPercent, truthPercent, meanAbsoluteError, interval } = germination;
  return (
    `Germination is counted as ${fixed(countedPercent)}% where the labels give ${fixed(truthPercent)}%${errorRange(interval, " points")}; ` +
    `a single photo is off by ${fixed(meanAbsoluteError)} points on average.`
  );
}

/** How far off a model's counts are on photos that it did not learn from. */
export function checkedFinding(photos: number, evaluation: Evaluation): string[] {
  return [
    `Checked on ${counted(photos, "photo")} that it did not learn from. ${countSentence(evaluation)}`,
    germinationSentence(evaluation) ?? "",
  ].filter(Boolean);
}

/** A class's threshold, or its range where it depends on an object's size. */
export function thresholdText({ thresholds, sizeThresholds }: Thresholds, classId: number): string {
  const all = sizeThresholds?.[classId] ?? [thresholds[classId]!];
  const [low, high] = [Math.min(...all), Math.max(...all)].map((each) => fixed(each, 2));
  return low === high ? low! : `${low} to ${high} by size`;
}
