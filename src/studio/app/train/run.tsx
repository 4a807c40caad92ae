import type { VNode } from "preact";
import { counted, fixed, listed } from "../../../report/format.js";
import type { RunAccount } from "../../../workflows/project/run-record.js";
import { LEAST_TO_CHECK } from "../../../workflows/project/targets.js";
import { ActionButton } from "../parts/controls.js";
import { Notice } from "../parts/feedback.js";
import { linkTo } from "../route.js";
import { call } from "../server.js";
import { state } from "../store.js";
import { durationText } from "../wording.js";
import { CourseView } from "./course.js";

/** A check on fewer photos than this says little. */
const FEW_PHOTOS = 5;
const STATUS_NOTES: Partial<Record<RunAccount["status"], string>> = {
  interrupted: "This training was stopped before its end.",
  diverged:
    "This training broke down, and its best model until then was kept. Check the labels and train again.",
};

function origin({ training, changedAt, status }: RunAccount): string {
  const when = new Date(changedAt).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  if (!training) return status === "imported" ? `Added ${when}` : when;
  const { labeled, unlabeled } = training.photos;
  return `${when} · ${durationText(training.seconds)} on ${labeled} labelled and ${counted(unlabeled, "unlabelled photo")}`;
}

function adviceOn(miscounted: RunAccount["miscounted"]): string {
  const faults = miscounted.map(
    ({ name, counted, truth }) => `${counted} “${name}” where you labelled ${truth}`,
  );
  return `This model is not ready: it counts ${listed(faults, 3)}. Label more photos that show them, and train for longer.`;
}

export function RunCard({ account }: { account: RunAccount }): VNode {
  const { run, status, hasModel, finding, check, miscounted, training, course } = account;
  const isInUse = run === state.value.model;
  const isReady = miscounted.length === 0;
  const note = STATUS_NOTES[status];
  return (
    <section class="card">
      <div class="row wraps">
        <h2>Model {run}</h2>
        {isInUse && <span class="badge good">In use</span>}
        <span class="soft small push">{origin(account)}</span>
      </div>
      {note && (
        <Notice tone="warning" text={note}>
          {status === "interrupted" && (
            <ActionButton action={() => call("resume", { run })}>Resume</ActionButton>
          )}
        </Notice>
      )}
      {!isReady && <Notice tone="warning" text={adviceOn(miscounted)} />}
      {hasModel && (
        <div class="finding">
          {finding.map((text) => (
            <p key={text}>{text}</p>
          ))}
          {!check && (
            <p>This model is unchecked: nobody knows how far off it is on other photos.</p>
          )}
          {!check && (
            <small>From {LEAST_TO_CHECK} labelled photos on, some are set aside for a check.</small>
          )}
          {check && check.photos < FEW_PHOTOS && (
            <small>
              So few photos give only a rough guide, and a hopeful one, since they also set the
              model's thresholds.
            </small>
          )}
          {training?.warnings.slice(0, 5).map((text) => (
            <small key={text}>{text}</small>
          ))}
        </div>
      )}
      {hasModel && (
        <div class="row wraps">
          {isInUse ? (
            <>
              <a class={`button ${isReady ? "primary" : ""}`} href={linkTo("review")}>
                Go on to Review
              </a>
              <a class={`button ${isReady ? "" : "primary"}`} href={linkTo("label")}>
                Label where it is unsure
              </a>
            </>
          ) : (
            <ActionButton action={() => call("useModel", { run })}>Use this model</ActionButton>
          )}
          <span class="push" />
          {training && (
            <a href={`models/${run}/report.html`} target="_blank">
              Full training report
            </a>
          )}
          <a href={`models/${run}/model.safetensors`} download>
            Download the model
          </a>
        </div>
      )}
      {course && <CourseView course={course} />}
    </section>
  );
}

function errorText(check: RunAccount["check"]): string {
  if (!check) return "Unchecked";
  const points = check.germinationError ?? undefined;
  const germination = points === undefined ? "" : `, germination by ${fixed(points)} points`;
  return `Count off by ${fixed(check.error)}${germination}`;
}

export function RunList(props: {
  accounts: RunAccount[];
  current?: number;
  onChoose: (run: number) => void;
}): VNode {
  return (
    <section class="card">
      <h2>All models</h2>
      <div>
        {props.accounts.map((account) => {
          const { run, check, status } = account;
          return (
            <button
              key={run}
              class="item"
              aria-pressed={run === props.current}
              onClick={() => props.onChoose(run)}
            >
              <strong class="whole">Model {run}</strong>
              {run === state.value.model && <span class="badge good">In use</span>}
              {status === "interrupted" && <span class="badge warning">Stopped</span>}
              <span class="name soft">{origin(account)}</span>
              <small>{errorText(check)}</small>
            </button>
          );
        })}
      </div>
    </section>
  );
}
