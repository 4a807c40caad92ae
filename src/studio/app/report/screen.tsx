import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { ActionButton } from "../parts/controls.js";
import { Empty, Waiting } from "../parts/feedback.js";
import { Icon } from "../parts/icon.js";
import { Disputes } from "../review/disputes.js";
import { score, Scored, type Scoring } from "../review/scored.js";
import { linkTo } from "../route.js";
import { act, project, state } from "../store.js";

const CONTENTS: Record<string, string> = {
  "report.html": "The report, to read or print",
  "results.xlsx": "Every table, for Excel",
  "seeds.csv": "Each seed's outcome",
  "counts.csv": "Counts by dish and time",
  "dishes.csv": "Indices by dish",
  "treatments.csv": "Results by treatment",
};

function addressOf(name: string): string {
  return `results/${name.split("/").map(encodeURIComponent).join("/")}`;
}

/** A report is never shown without the latest corrections. */
function Rewriting(): VNode {
  const job = state.value.jobs.score;
  const isStuck = job?.status === "failed" || job?.status === "stopped";
  useEffect(() => void (isStuck || act(score)), []);
  if (!isStuck) return <Waiting text="Putting your corrections into the report…" />;
  return (
    <Empty title="The report lacks your latest corrections" text={job.failure ?? ""}>
      <ActionButton class="primary" action={score}>
        Write it again
      </ActionButton>
    </Empty>
  );
}

function Report({ scoring: { report, files, inputs } }: { scoring: Scoring }): VNode {
  const known = Object.keys(CONTENTS);
  const ordered = [
    ...known.filter((name) => files.includes(name)),
    ...files.filter((name) => !known.includes(name)),
  ];
  return (
    <div class="panes">
      <iframe
        title="Report"
        sandbox=""
        src={`${addressOf(report)}?${Object.values(inputs).join("-")}`}
      />
      <aside class="right">
        <Disputes version={inputs} />
        <section>
          <a
            class="button primary"
            href="results.zip"
            download={`${project.value.name}-results.zip`}
          >
            <Icon name="download" /> Download everything
          </a>
          <a class="button" href={addressOf(report)} target="_blank">
            Open in a tab, to print
          </a>
          <p class="soft small">
            Also saved in plumule-studio/results. Treatments and units are set in{" "}
            <a href={linkTo("photos", "design")}>Trial design</a>.
          </p>
        </section>
        <h3>Files</h3>
        <div class="scrolls tight">
          {ordered.map((name) => (
            <a key={name} class="item file" href={addressOf(name)} download title={name}>
              <span>
                <span class="name">{name}</span>
                {CONTENTS[name] && <small>{CONTENTS[name]}</small>}
              </span>
              <Icon name="download" />
            </a>
          ))}
        </div>
      </aside>
    </div>
  );
}

export function ReportScreen(): VNode {
  const { corrections } = state.value.inputs;
  return (
    <Scored>
      {(scoring) =>
        scoring.inputs.corrections === corrections ? <Report scoring={scoring} /> : <Rewriting />
      }
    </Scored>
  );
}
