import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { sumOf } from "../../../lists/numbers.js";
import { counted, listed } from "../../../report/format.js";
import { ENOUGH_TO_START } from "../../../workflows/project/targets.js";
import { whenSaved } from "../autosave.js";
import { colorOf } from "../colors.js";
import { useAnswer } from "../hooks.js";
import { ActionButton, Choices, FileButton } from "../parts/controls.js";
import { Empty, JobProgress, Notice, Pending } from "../parts/feedback.js";
import { linkTo } from "../route.js";
import { call, upload } from "../server.js";
import { classes, doneCount, isActive, photos, progress, state } from "../store.js";
import { CourseView } from "./course.js";
import { RunCard, RunList } from "./run.js";

const BUDGETS: [number, string][] = [
  [2, "Quick try"],
  [10, "Usual"],
  [30, "Thorough"],
];
const minutesText = signal("10");

function AddModel(): VNode {
  return (
    <FileButton class="quiet" accept=".safetensors" onFiles={([file]) => upload("model", file!)}>
      Use a model from a file
    </FileButton>
  );
}

function StartCard({ isAgain }: { isAgain: boolean }): VNode {
  const done = [...progress.value.values()].filter((each) => each.done);
  const unfinished = progress.value.size - done.length;
  const boxes = classes.value.map((name, id) => ({
    name,
    count: sumOf(done, ({ counts }) => counts[id] ?? 0),
  }));
  const absent = boxes.filter(({ count }) => count === 0).map(({ name }) => `“${name}”`);
  const minutes = Number(minutesText.value);
  return (
    <section class="card">
      <h2>{isAgain ? "Train a new model" : "Train a model"}</h2>
      <p class="soft">
        It learns from the {counted(done.length, "photo")} marked done, and from the other{" "}
        {(photos.value.length - done.length).toLocaleString("en")} without labels.
        {unfinished > 0 && ` The boxes of ${counted(unfinished, "unfinished photo")} are not used.`}
        {done.length < ENOUGH_TO_START &&
          ` About ${ENOUGH_TO_START} varied photos make a good start.`}
      </p>
      <div class="row wraps">
        {boxes.map(({ name, count }, id) => (
          <span key={name} class="chip">
            <i class="swatch" style={{ background: colorOf(id) }} />
            <span class="name">{name}</span> <strong>{count.toLocaleString("en")}</strong>
          </span>
        ))}
      </div>
      {done.length > 0 && absent.length > 0 && (
        <Notice
          tone="warning"
          text={`No finished photo has a box of ${listed(absent, 5)}, so the model will find none.`}
        />
      )}
      <div class="row wraps">
        <Choices
          label="Time budget"
          options={BUDGETS}
          value={minutes}
          onChoose={(each) => (minutesText.value = String(each))}
        />
        <label class="row">
          <input
            type="number"
            class="short"
            min={0}
            step="any"
            value={minutesText.value}
            onInput={(event) => (minutesText.value = event.currentTarget.value)}
          />
          minutes
        </label>
        <ActionButton
          class={isAgain ? "" : "primary"}
          disabled={!(minutes > 0) || done.length === 0}
          action={() => whenSaved().then(() => call("train", { minutes }))}
        >
          Start training
        </ActionButton>
        <span class="push" />
        <AddModel />
      </div>
    </section>
  );
}

export function TrainScreen(): VNode {
  const { jobs, trainingRun, inputs } = state.value;
  const job = jobs.train;
  const runs = useAnswer(() => call("runs", {}), [job?.id, job?.status, inputs.model]);
  const [chosen, setChosen] = useState<number>();
  useEffect(() => setChosen(undefined), [trainingRun]);
  if (job && isActive(job)) {
    return (
      <div class="page">
        <section class="card">
          <h2>Training model {trainingRun}</h2>
          <JobProgress name="train" job={job} />
          <p class="soft">
            You can go on labelling or close this tab. If you stop, you can resume later.
          </p>
          {job.course && <CourseView course={job.course} />}
        </section>
      </div>
    );
  }
  if (!runs.value || !runs.isCurrent)
    return (
      <div class="page">
        <Pending answer={runs} />
      </div>
    );
  if (runs.value.length === 0 && doneCount.value === 0) {
    return (
      <Empty
        title="Label some photos first"
        text={`A model learns from photos that you have marked done. About ${ENOUGH_TO_START} varied ones make a good start.`}
      >
        <a class="button primary" href={linkTo("label")}>
          Start labelling
        </a>
        <AddModel />
      </Empty>
    );
  }
  const account = runs.value.find(({ run }) => run === chosen) ?? runs.value[0];
  return (
    <div class="page">
      {job?.status === "failed" && <Notice tone="error" text={`Training failed. ${job.failure}`} />}
      {account && <RunCard account={account} />}
      <StartCard isAgain={account !== undefined} />
      {runs.value.length > 1 && (
        <RunList accounts={runs.value} current={account?.run} onChoose={setChosen} />
      )}
    </div>
  );
}
