import { expect, test } from "vitest";
import { latexTable, markdownTable } from "../../src/report/experiment/documents.js";
import { experimentReport } from "../../src/report/experiment/report.js";
import { experimentTables } from "../../src/report/experiment/tables.js";
import { summarizeRuns } from "../../src/stats/experiment.js";

// Student's sleep data, in hundredths. R's t.test(paired = TRUE) gives 1.58 (0.7001142, 2.4598858).
const FIRST = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2];
const SECOND = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];

function resultsOf(name = "other", fractions = ["1%"]) {
  const cells = ["base", name].flatMap((method) =>
    fractions.map((labeled) => ({ method, detector: "yolov8n", labeled })),
  );
  const runs = cells.flatMap((cell) =>
    (cell.method === "base" ? FIRST : SECOND).map((extra, seed) => ({
      ...{ ...cell, seed, steps: 10, seconds: 6, photos: {} },
      model: { map: 0.5 + extra / 100, map50: null, parameters: 3e6 },
    })),
  );
  const baseline = { axis: "method", name: "base" };
  return { runs, outline: { title: name, procedure: [], cells, baseline } };
}

test("spreads and paired gains agree with R, in any order of the runs", () => {
  const { outline, runs } = resultsOf();
  const [base, other] = summarizeRuns(outline, [...runs.slice(3), ...runs.slice(0, 3)]);
  expect(base.map.mean).toBeCloseTo(0.5075, 9);
  expect(base.map.sd).toBeCloseTo(0.0178901, 6);
  expect(base.gain.mean).toBeNull();
  expect(other.gain.mean).toBeCloseTo(0.0158, 9);
  expect(other.gain.interval.low).toBeCloseTo(0.007001142, 8);
  expect(other.gain.interval.high).toBeCloseTo(0.024598858, 8);
});

test("a seed without its baseline has no gain, and a missing cell is blank", () => {
  const { outline, runs } = resultsOf("other", ["1%", "5%"]);
  const done = runs.filter(
    (run) => run.labeled === "1%" && run.seed <= Number(run.method !== "base"),
  );
  const rows = summarizeRuns(outline, done);
  const [scores, gains] = experimentTables(outline, rows).main;
  expect(scores.rows).toEqual([
    ["base", "yolov8n", "0.507", "–"],
    ["other", "yolov8n", "0.514 ± 0.008", "–"],
  ]);
  expect(gains.rows).toEqual([["other", "yolov8n", "+0.012"]]);
});

test("a name stays text in Markdown, LaTeX and the page", () => {
  const { outline, runs } = resultsOf("[a]|<b>_50% & \\c", ["1%", "5%"]);
  const rows = summarizeRuns(outline, runs);
  const tables = experimentTables(outline, rows);
  expect(markdownTable(tables.main[0])).toContain(
    String.raw`| \[a\]\|\<b\>\_50% \& \\c | yolov8n | 0.523 ± 0.020 |`,
  );
  expect(latexTable(tables.main[0])).toContain(
    String.raw`{[}a]\textbar{}\textless{}b\textgreater{}\_50\% \& \textbackslash{}c & yolov8n & 0.523 $\pm$ 0.020 &`,
  );
  const { html, figures } = experimentReport({ outline, runs, rows, tables, warnings: [] });
  expect(html).not.toContain("<b>");
  expect(html).toContain("a gain of +0.016 over base (95% interval +0.007 to +0.025)");
  expect(figures).toHaveLength(3);
});
