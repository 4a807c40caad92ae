import type { ComponentChildren, VNode } from "preact";
import type { JobState } from "../../job.js";
import type { JobName } from "../../session.js";
import type { Answer } from "../hooks.js";
import { call } from "../server.js";
import { durationText, inStudioWords } from "../wording.js";
import { ActionButton } from "./controls.js";

export function Notice(props: {
  tone?: "info" | "good" | "warning" | "error";
  text: string;
  /** Buttons. */
  children?: ComponentChildren;
}): VNode {
  const { tone = "info", text, children } = props;
  return (
    <div class={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <p>{inStudioWords(text)}</p>
      {children}
    </div>
  );
}

/** Fills a screen that has nothing to show yet, and says what to do. */
export function Empty(props: { title: string; text: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <h2>{props.title}</h2>
      <p>{inStudioWords(props.text)}</p>
      <div class="row">{props.children}</div>
    </div>
  );
}

export function Waiting({ text = "Loading…" }: { text?: string }): VNode {
  return (
    <p class="waiting" role="status">
      {text}
    </p>
  );
}

/** Stands in for an answer that has not come, or never will. */
export function Pending({ answer, text }: { answer: Answer<unknown>; text?: string }): VNode {
  return answer.failure ? <Notice tone="error" text={answer.failure} /> : <Waiting text={text} />;
}

export function JobProgress({ name, job }: { name: JobName; job: JobState }): VNode {
  const { progress, status, notes } = job;
  const isFinishing = (progress?.fraction ?? 0) >= 1;
  const task =
    status === "stopping"
      ? "Stopping…"
      : isFinishing
        ? "Finishing…"
        : (progress?.task ?? "Starting…");
  const left = progress?.secondsLeft;
  return (
    <div class="job">
      <div>
        <p class="row">
          <strong>{task}</strong>
          <span class="soft push">
            {status === "running" &&
              !isFinishing &&
              left !== undefined &&
              `${durationText(left)} left`}
          </span>
        </p>
        {progress ? <progress value={progress.fraction} /> : <progress />}
        {!progress && notes.length > 0 && <p class="soft small">{notes.at(-1)}</p>}
      </div>
      <ActionButton disabled={status === "stopping"} action={() => call("stop", { job: name })}>
        Stop
      </ActionButton>
    </div>
  );
}
