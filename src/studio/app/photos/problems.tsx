import type { VNode } from "preact";
import { counted } from "../../../report/format.js";
import type { CallOutput } from "../../calls/all.js";
import type { Answer } from "../hooks.js";
import { ActionButton } from "../parts/controls.js";
import { JobProgress, Notice } from "../parts/feedback.js";
import { linkTo } from "../route.js";
import { call } from "../server.js";
import { isActive, photos, state } from "../store.js";

export function ProblemsPage({ problems }: { problems: Answer<CallOutput<"problems">> }): VNode {
  const job = state.value.jobs.check;
  const { count = 0, first = [] } = problems.value ?? {};
  const known = new Set(photos.value);
  const isClean = job?.status === "finished" && problems.isCurrent && count === 0;
  return (
    <div class="page">
      <section class="card">
        <div class="row">
          <h2>Problems in photos and labels</h2>
          {!isActive(job) && (
            <ActionButton class="push" action={() => call("check", {})}>
              {job ? "Check again" : "Check now"}
            </ActionButton>
          )}
        </div>
        <p class="soft">Every photo is opened and every label is read. Nothing is changed.</p>
        {job && isActive(job) && <JobProgress name="check" job={job} />}
        {job?.status === "failed" && <Notice tone="error" text={job.failure!} />}
        {job?.status === "stopped" && <Notice text="The check was stopped before its end." />}
        {isClean && (
          <Notice tone="good" text={`Nothing is wrong with the ${counted(known.size, "photo")}.`} />
        )}
        <ul class="problems">
          {first.map(({ file, photo, message, fatal }) => (
            <li key={file + message}>
              <span class={`badge ${fatal ? "error" : "warning"}`}>
                {fatal ? "Stops training" : "Warning"}
              </span>
              <div>
                {known.has(photo) ? (
                  <a href={linkTo("label", photo)}>{file}</a>
                ) : (
                  <strong>{file || "This folder"}</strong>
                )}
                <p>{message}</p>
              </div>
            </li>
          ))}
        </ul>
        {count > first.length && (
          <p class="soft">And {(count - first.length).toLocaleString("en")} more.</p>
        )}
      </section>
    </div>
  );
}
