// An experiment's tables as text, for the page, the terminal, Markdown and LaTeX alike.
import { groupsOf } from "../../lists/group.js";
import type { Cell, ExperimentRow, Outline, Spread } from "../../stats/experiment.js";
import { BLANK, fixed, significant } from "../format.js";

export interface TextTable {
  caption: string;
  header: string[];
  rows: string[][];
  /** How many columns, from the left, hold names. The others hold numbers. */
  nameColumns: number;
}

type Column = [header: string, cell: (row: ExperimentRow) => string];

export function signed(value: number | null, decimals = 3): string {
  const text = fixed(value, decimals);
  return Number(text) > 0 ? `+${text}` : text;
}

export function withSpread({ mean, sd }: Spread, decimals = 3, format = fixed): string {
  return sd === null
    ? format(mean, decimals)
    : `${format(mean, decimals)} ± ${fixed(sd, decimals)}`;
}

function methodName({ method, distilled }: ExperimentRow): string {
  return distilled ? `${method}, distilled` : method;
}

export function levelsOf(rows: readonly ExperimentRow[], axis: keyof Cell): string[] {
  return [...new Set(rows.map((row) => row[axis]))];
}

/** Names a row by what tells it from the others at its label fraction. */
export function rowNamer(rows: readonly ExperimentRow[]): (row: ExperimentRow) => string {
  const hasDetectors = levelsOf(rows, "detector").length > 1;
  const hasMethods = new Set(rows.map(methodName)).size > 1;
  return (row) =>
    [(hasMethods || !hasDetectors) && methodName(row), hasDetectors && row.detector]
      .filter(Boolean)
      .join(" on ");
}

/** The rows of each method and detector, over the label fractions. */
export function seriesOf(rows: readonly ExperimentRow[]): ExperimentRow[][] {
  return groupsOf(rows, (row) => JSON.stringify([row.method, row.detector, row.distilled]));
}

const NAMES: Column[] = [
  ["Method", methodName],
  ["Detector", (row) => row.detector],
];
const GAIN: Column = ["Gain", (row) => withSpread(row.gain, 3, (mean) => signed(mean ?? null))];
const MAP: Column = ["mAP", (row) => withSpread(row.map)];
const MAP50: Column = ["mAP50", (row) => withSpread(row.map50)];
const OTHER_SCORES: Column[] = [
  ["mAP75", (row) => withSpread(row.map75)],
  ["Precision", (row) => withSpread(row.precision)],
  ["Recall", (row) => withSpread(row.recall)],
  ["Count error", (row) => withSpread(row.countError, 1)],
];
const COSTS: Column[] = [
  ["Runs", (row) => String(row.runs)],
  ["Steps", (row) => fixed(row.steps.mean, 0)],
  ["Minutes", (row) => significant(row.minutes.mean)],
  ["Parameters (M)", ({ parameters: { mean } }) => significant(mean && mean / 1e6)],
  ["GFLOPs", (row) => significant(row.gflops.mean)],
];

function byFraction(caption: string, rows: readonly ExperimentRow[], [, cell]: Column): TextTable {
  const fractions = levelsOf(rows, "labeled");
  return {
    caption,
    header: [...NAMES.map(([header]) => header), ...fractions],
    rows: seriesOf(rows).map((own) => [
      ...NAMES.map(([, name]) => name(own[0]!)),
      ...fractions.map(
        (labeled) => own.filter((row) => row.labeled === labeled).map(cell)[0] ?? BLANK,
      ),
    ]),
    nameColumns: NAMES.length,
  };
}

function listing(caption: string, rows: readonly ExperimentRow[], values: Column[]): TextTable {
  const fractions = levelsOf(rows, "labeled");
  const names: Column[] =
    fractions.length > 1 ? [["Labels", (row) => row.labeled], ...NAMES] : NAMES;
  const columns = [...names, ...values];
  return {
    caption,
    header: columns.map(([header]) => header),
    rows: groupsOf(rows, (row) => row.labeled)
      .flat()
      .map((row) => columns.map(([, cell]) => cell(row))),
    nameColumns: names.length,
  };
}

export interface ExperimentTables {
  /** What a paper would print. The first is the headline. */
  main: TextTable[];
  further: TextTable[];
}

export function experimentTables(
  { baseline }: Outline,
  rows: readonly ExperimentRow[],
): ExperimentTables {
  const fractions = levelsOf(rows, "labeled");
  const spread = rows.some(({ runs }) => runs > 1)
    ? "Mean ± standard deviation over the seeds."
    : "One run each.";
  const compared = rows.filter(({ gain }) => gain.mean !== null);
  const gain = compared.length > 0 && `in mAP over ${baseline!.name}, paired by seed`;
  const costs = listing("What each run cost, on average.", rows, COSTS);
  const rest = listing(
    `Further scores. The count error is in objects per photo. ${spread}`,
    rows,
    OTHER_SCORES,
  );
  if (fractions.length > 1) {
    const main = [
      byFraction(`mAP on the test photos, by the labels kept. ${spread}`, rows, MAP),
      gain && byFraction(`Gain ${gain}.`, compared, GAIN),
      byFraction(`mAP50 on the test photos. ${spread}`, rows, MAP50),
    ];
    return { main: main.filter((table) => !!table), further: [rest, costs] };
  }
  const caption = `Scores on the test photos (labels: ${fractions[0]}). ${spread}`;
  const scores = gain
    ? listing(`${caption} The gain is ${gain}.`, rows, [MAP, GAIN, MAP50])
    : listing(caption, rows, [MAP, MAP50]);
  return { main: [scores], further: [rest, costs] };
}
