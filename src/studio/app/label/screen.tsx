import type { VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { whenSaved } from "../autosave.js";
import { bitmapOf } from "../canvas/bitmaps.js";
import { useAnswer, useShortcuts } from "../hooks.js";
import { IconButton } from "../parts/controls.js";
import { Empty, Waiting } from "../parts/feedback.js";
import { goTo, linkTo, route } from "../route.js";
import { call } from "../server.js";
import {
  classes,
  isDone,
  modelStamp,
  photos,
  photosVersion,
  progress,
  state,
  toast,
} from "../store.js";
import { FirstClasses } from "./classes.js";
import { Editor } from "./editor.js";
import { workOn } from "./photo-work.js";
import { Queue } from "./queue.js";

/** More are chosen once so few suggestions are left. */
const FEW_SUGGESTIONS = 2;

function fetchAhead(photo: string | undefined): void {
  // A failure is shown if the user gets there.
  if (photo) Promise.all([workOn(photo), bitmapOf(photo)]).catch(() => undefined);
}

function Labeller(): VNode {
  const all = photos.value;
  const [round, setRound] = useState(0);
  const suggestions = useAnswer(
    () => whenSaved().then(() => call("suggestions", {})),
    [round, modelStamp.value, photosVersion.value],
  );
  const photo = route.value.part;
  const position = useMemo(() => all.indexOf(photo ?? ""), [all, photo]);
  const open = (suggestions.value ?? [])
    .map((each) => each.photo)
    .filter((each) => each !== photo && !isDone(each));
  // A step to a neighbour keeps the zoom. Any other photo is shown whole, so that no object is missed.
  const view = useRef({ visit: 0, steppedTo: "" }).current;
  const answer = useAnswer(async () => {
    if (photo === undefined) return undefined;
    const visit = photo === view.steppedTo ? view.visit : ++view.visit;
    view.steppedTo = "";
    const [work, bitmap] = await Promise.all([workOn(photo), bitmapOf(photo)]);
    return {
      work,
      shown: { photo, bitmap, visit, width: work.first.width, height: work.first.height },
    };
  }, [photo]);
  const work = answer.value?.work;

  useEffect(() => {
    if (photo !== undefined) return;
    const unfinished = [...progress.value.values()].find(({ done }) => !done)?.photo;
    if (unfinished ?? suggestions.isCurrent) goTo("label", unfinished ?? open[0] ?? all[0]);
  }, [photo, suggestions.isCurrent]);
  useEffect(() => {
    if (answer.isCurrent && work)
      [all[position + 1], all[position + 2], all[position - 1], open[0]].forEach(fetchAhead);
  }, [work, open[0]]);
  // Shows what another tab has saved. Should it fail, the next save finds the difference.
  useEffect(
    () => void work?.saved.refresh().catch(() => undefined),
    [work, state.value.versions.labels],
  );

  const step = (by: number): void => {
    const next = all[all.indexOf(route.peek().part ?? "") + by];
    if (next) goTo("label", (view.steppedTo = next));
  };
  const goOn = (): void => {
    const others = [...all.slice(position + 1), ...all.slice(0, position)];
    const next = open[0] ?? others.find((each) => !isDone(each));
    if (open.length <= FEW_SUGGESTIONS) setRound(round + 1);
    if (next) goTo("label", next);
    else toast.value = "Every photo is done. Go on to Train.";
  };
  const [back, forward] = [() => step(-1), () => step(1)];
  useShortcuts({
    d: back,
    f: forward,
    "ctrl+arrowleft": back,
    "ctrl+arrowright": forward,
    // All is saved anyway, and the browser would offer to save the page.
    "ctrl+s": () => undefined,
  });
  const pager = (
    <>
      <IconButton icon="left" label="Previous photo (D)" disabled={position <= 0} onClick={back} />
      <IconButton
        icon="right"
        label="Next photo (F)"
        disabled={position >= all.length - 1}
        onClick={forward}
      />
      <strong class="name" title={photo}>
        {photo}
      </strong>
      <span class="soft whole">
        {position >= 0 &&
          `${(position + 1).toLocaleString("en")} of ${all.length.toLocaleString("en")}`}
      </span>
    </>
  );
  return (
    <div class="panes">
      <Queue suggestions={suggestions} current={photo} />
      {answer.value ? (
        <Editor
          {...answer.value}
          isLeaving={!answer.isCurrent}
          pager={pager}
          onStep={step}
          onDone={goOn}
        />
      ) : (
        <section class="column">
          <div class="toolbar">{pager}</div>
          {answer.failure ? (
            <Empty title="This photo cannot be opened" text={answer.failure} />
          ) : (
            <Waiting
              text={
                photo === undefined && modelStamp.value
                  ? "Finding the photos that the model is least sure of…"
                  : undefined
              }
            />
          )}
        </section>
      )}
    </div>
  );
}

export function LabelScreen(): VNode {
  if (photos.value.length === 0) {
    return (
      <Empty title="There is nothing to label yet" text="This folder has no photos.">
        <a class="button primary" href={linkTo("photos")}>
          Add photos
        </a>
      </Empty>
    );
  }
  return classes.value.length === 0 ? <FirstClasses /> : <Labeller />;
}
