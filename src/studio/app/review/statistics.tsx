import type { VNode } from "preact";
import { counted, fixed } from "../../../report/format.js";
import { useAnswer } from "../hooks.js";
import { Notice, Pending } from "../parts/feedback.js";
import { LineChart } from "../parts/line-chart.js";
import { linkTo } from "../route.js";
import { call } from "../server.js";
import { Disputes } from "./disputes.js";

/** Okabe and Ito's darker colours, for a white ground. */
const COLORS = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#e69f00",
  "#56b4e9",
  "#1c2421",
  "#8b9490",
];
const MOST_ROWS = 60;

/** `version` changes with each correction. */
export function Statistics(props: {
  stage: number;
  version: unknown;
  lessons: string[];
  warnings: string[];
}): VNode {
  const { stage, version, lessons, warnings } = props;
  const answer = useAnswer(() => call("statistics", { stage }), [stage, version]);
  const { treatments = [], timeUnit = "hour", finding } = answer.value ?? {};
  const rows = treatments
    .slice(0, MOST_ROWS)
    .map((each, at) => ({ ...each, color: COLORS[at % COLORS.length]! }));
  return (
    <aside class="right wide">
      <div class="scrolls">
        <section class="statistics" aria-busy={!answer.isCurrent}>
          <h3>Results so far</h3>
          {answer.value ? (
            <>
              <LineChart
                x={timeUnit === "hour" ? "Hours" : "Days"}
                y="Germinated (%)"
                yMax={100}
                shape="steps"
                height={190}
                series={rows.map(({ color, observed }) => ({
                  color,
                  points: observed.map(({ time, percent }) => [time, percent]),
                }))}
              />
              <table>
                <thead>
                  <tr>
                    <th>Treatment</th>
                    <th>Germinated</th>
                    <th>Mean time</th>
                  </tr>
                </thead>
                <tbody>
                  {rows.map(({ label, color, germinated, seeds, germinationPercent, meanTime }) => (
                    <tr key={label}>
                      <td>
                        <i class="swatch" style={{ background: color }} /> {label}
                      </td>
                      <td title={`${germinated} of ${seeds}`}>{fixed(germinationPercent)}%</td>
                      <td>
                        {fixed(meanTime)} {meanTime !== null && timeUnit[0]}
                      </td>
                    </tr>
                  ))}
                </tbody>
              </table>
              {treatments.length > rows.length && (
                <p class="soft small">The report has all {treatments.length}.</p>
              )}
              <p class="soft small">{finding}</p>
            </>
          ) : (
            <Pending answer={answer} text="Working out the statistics…" />
          )}
          <Disputes version={version} />
          {warnings.map((text) => (
            <Notice key={text} tone="warning" text={text} />
          ))}
        </section>
      </div>
      <section class="foot">
        {lessons.length > 0 && (
          <a
            class="button"
            href={linkTo("label", lessons[0])}
            title="They open with your corrections proposed as boxes. Mark them done, and train again."
          >
            Learn from {counted(lessons.length, "corrected photo")}
          </a>
        )}
        <a class="button" href={linkTo("report")}>
          Go on to Report
        </a>
      </section>
    </aside>
  );
}
