import { render, type VNode } from "preact";
import { counted } from "../../report/format.js";
import { hasUnsaved, unsaved } from "./autosave.js";
import { LabelScreen } from "./label/screen.js";
import { ActionButton, IconButton } from "./parts/controls.js";
import { Empty, Notice, Waiting } from "./parts/feedback.js";
import { PhotosScreen } from "./photos/screen.js";
import { ReportScreen } from "./report/screen.js";
import { ReviewScreen } from "./review/screen.js";
import { linkTo, route, type Screen, SCREENS } from "./route.js";
import { isOffline } from "./server.js";
import {
  doneCount,
  isActive,
  keepRefreshing,
  photos,
  project,
  projectFailure,
  state,
  toast,
} from "./store.js";
import { TrainScreen } from "./train/screen.js";

const OFFLINE =
  "The studio is not running. All that was saved is safe. Run “plumule studio” again, and open the new address that it prints.";

const STEPS: Record<Screen, { title: string; View: () => VNode }> = {
  photos: { title: "Photos", View: PhotosScreen },
  label: { title: "Label", View: LabelScreen },
  train: { title: "Train", View: TrainScreen },
  review: { title: "Review", View: ReviewScreen },
  report: { title: "Report", View: ReportScreen },
};

function Steps(): VNode {
  const { jobs, model } = state.value;
  const percent = Math.floor(100 * (jobs.train?.progress?.fraction ?? 0));
  const details: Partial<Record<Screen, string | false>> = {
    photos: photos.value.length.toLocaleString("en"),
    label: doneCount.value > 0 && `${doneCount.value.toLocaleString("en")} done`,
    train: isActive(jobs.train)
      ? jobs.train?.progress
        ? `${percent}%`
        : "starting"
      : model !== undefined && `model ${model}`,
    review: isActive(jobs.score) && "scoring",
  };
  return (
    <nav aria-label="Steps">
      {SCREENS.map((screen, at) => (
        <a
          key={screen}
          href={linkTo(screen)}
          aria-current={screen === route.value.screen && "step"}
        >
          <b aria-hidden="true">{at + 1}</b>
          {STEPS[screen].title}
          {details[screen] && <small>{details[screen]}</small>}
        </a>
      ))}
    </nav>
  );
}

function SaveState(): VNode {
  const stuck = unsaved.value.filter(({ trouble }) => trouble.value).length;
  if (stuck > 0) return <span class="save-state failed">{counted(stuck, "change")} not saved</span>;
  return <span class="save-state">{hasUnsaved.value ? "Saving…" : "All changes saved"}</span>;
}

function Alerts(): VNode {
  const stuck = unsaved.value.find(({ trouble }) => trouble.value);
  const trouble = stuck?.trouble.value;
  const failure = isOffline.value ? OFFLINE : projectFailure.value;
  return (
    <div class="alerts">
      {failure && <Notice tone="error" text={failure} />}
      {stuck && trouble && !isOffline.value && (
        <Notice tone="error" text={`Your change is not saved. ${trouble.message}`}>
          <ActionButton action={() => stuck.discard()}>
            {trouble.isConflict ? "Load that version" : "Discard it"}
          </ActionButton>
          <ActionButton action={() => stuck.keepMine()}>
            {trouble.isConflict ? "Replace it with mine" : "Try again"}
          </ActionButton>
        </Notice>
      )}
      {toast.value && !isOffline.value && (
        <Notice tone="warning" text={toast.value}>
          <IconButton icon="close" label="Dismiss" onClick={() => (toast.value = undefined)} />
        </Notice>
      )}
    </div>
  );
}

function App(): VNode {
  if (!project.value) {
    const failure = isOffline.value ? OFFLINE : projectFailure.value;
    return failure ? <Empty title="The project cannot be opened" text={failure} /> : <Waiting />;
  }
  const { name, root } = project.value;
  const { title, View } = STEPS[route.value.screen];
  document.title = `${title} · ${name} · Plumule`;
  return (
    <>
      <header>
        <div class="brand" title={root}>
          <img src="app/icon.svg" alt="Plumule" />
          <strong>{name}</strong>
        </div>
        <Steps />
        <SaveState />
      </header>
      <main>
        <View />
      </main>
      <Alerts />
    </>
  );
}

// A control that was clicked would otherwise keep the focus, and take Enter and Space from the screen.
addEventListener("click", ({ detail, target }) => {
  if (detail > 0) (target as Element).closest<HTMLElement>("button, a, [type=range]")?.blur();
});
route.subscribe(() => (toast.value = undefined));
render(
  <App />,
  document.body.appendChild(Object.assign(document.createElement("div"), { id: "app" })),
);
void keepRefreshing();
