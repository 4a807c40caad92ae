// What Review and Report both need first: photos that were scored with the present model and settings.
import type { VNode } from "preact";
import { counted } from "../../../report/format.js";
import type { CallOutput } from "../../calls/all.js";
import { whenSaved } from "../autosave.js";
import { useAnswer } from "../hooks.js";
import { ActionButton } from "../parts/controls.js";
import { Empty, JobProgress, Notice, Pending } from "../parts/feedback.js";
import { SettingsForm } from "../photos/settings.js";
import { linkTo } from "../route.js";
import { call } from "../server.js";
import { isActive, photos, state } from "../store.js";

export type Scoring = NonNullable<CallOutput<"scoring">>;

export function score(): Promise<void> {
  return whenSaved().then(() => call("score", {}));
}

function ScoreCard({ earlier }: { earlier: Scoring | null }): VNode {
  const { model, inputs, jobs } = state.value;
  const changed =
    earlier?.inputs.model === inputs.model
      ? "The photos, design or settings have"
      : "The model has";
  return (
    <div class="page">
      <section class="card">
        <h2>Score the photos</h2>
        <p class="soft">
          {earlier && `${changed} changed since the last scoring. Your corrections are kept. `}
          Model {model} goes through the {counted(photos.value.length, "photo")} and follows each
          seed. Treatments come from the <a href={linkTo("photos", "design")}>design sheet</a>.
        </p>
        {jobs.score?.status === "failed" && <Notice tone="error" text={jobs.score.failure!} />}
        <SettingsForm />
        <div class="row">
          <ActionButton class="primary" action={score}>
            Score the photos
          </ActionButton>
        </div>
      </section>
    </div>
  );
}

export function Scored({ children }: { children: (scoring: Scoring) => VNode }): VNode {
  const { model, inputs, jobs } = state.value;
  const scoring = useAnswer(
    () => call("scoring", {}),
    [jobs.score?.id, jobs.score?.status, inputs.basis],
  );
  if (model === undefined) {
    const text = isActive(jobs.train)
      ? "One is being trained now."
      : "Label a few photos and train one. It then scores all the others.";
    return (
      <Empty title="There is no model yet" text={text}>
        <a class="button primary" href={linkTo("train")}>
          Go to Train
        </a>
      </Empty>
    );
  }
  if (jobs.score && isActive(jobs.score)) {
    return (
      <div class="page">
        <section class="card">
          <h2>Scoring the photos and writing the report</h2>
          <JobProgress name="score" job={jobs.score} />
          <p class="soft">Photos that this model has seen before are not looked at again.</p>
        </section>
      </div>
    );
  }
  const { value } = scoring;
  if (value === undefined)
    return (
      <div class="page">
        <Pending answer={scoring} />
      </div>
    );
  const isFresh = value?.inputs.basis === inputs.basis && value.inputs.model === inputs.model;
  if (!isFresh) return <ScoreCard earlier={value} />;
  return scoring.isCurrent ? children(value) : <Pending answer={scoring} />;
}
