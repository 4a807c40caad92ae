// What all screens know of the project, kept current by asking the server.
import { batch, computed, signal } from "@preact/signals";
import type { CallOutput } from "../calls/all.js";
import type { JobState } from "../job.js";
import { call } from "./server.js";

const POLL_MS = { busy: 500, idle: 1500 };

/** Both are set before any screen is drawn. */
export const state = signal<CallOutput<"state">>(undefined!);
export const project = signal<CallOutput<"photos">>(undefined!);
export const progress = signal(new Map<string, CallOutput<"progress">[number]>());
/** Why the project cannot be read at present. */
export const projectFailure = signal<string>();
export const toast = signal<string>();

export const photos = computed(() => project.value.series.flatMap((each) => each.photos));
export const doneCount = computed(
  () => [...progress.value.values()].filter(({ done }) => done).length,
);
const classText = computed(() => JSON.stringify(state.value.classes.value));
export const classes = computed(() => JSON.parse(classText.value) as string[]);
export const modelStamp = computed(() => state.value.inputs.model);
export const photosVersion = computed(() => state.value.versions.photos);

export function isDone(photo: string): boolean {
  return progress.value.get(photo)?.done ?? false;
}

export function isActive(job: JobState | undefined): boolean {
  return job?.status === "running" || job?.status === "stopping";
}

async function fetchChanges(): Promise<void> {
  const before = state.peek() as CallOutput<"state"> | undefined;
  const now = await call("state", {});
  const [found, labeled] = await Promise.all([
    before?.versions.photos === now.versions.photos ? undefined : call("photos", {}),
    before?.versions.labels === now.versions.labels ? undefined : call("progress", {}),
  ]);
  batch(() => {
    if (found) project.value = found;
    if (labeled) progress.value = new Map(labeled.map((each) => [each.photo, each]));
    if (JSON.stringify(now) !== JSON.stringify(before)) state.value = now;
    projectFailure.value = undefined;
  });
}

let lastRefresh = Promise.resolve();

/** One at a time, so that an old answer never follows a newer one. */
export function refresh(): Promise<void> {
  return (lastRefresh = lastRefresh
    .then(fetchChanges)
    .catch((error: Error) => void (projectFailure.value = error.message)));
}

export async function keepRefreshing(): Promise<never> {
  for (;;) {
    await refresh();
    const isBusy = Object.values(state.peek()?.jobs ?? {}).some(isActive);
    await new Promise((resolve) => setTimeout(resolve, isBusy ? POLL_MS.busy : POLL_MS.idle));
  }
}

/** Does what a button asks, and shows the outcome or the refusal. */
export async function act(work: () => Promise<unknown>): Promise<void> {
  toast.value = undefined;
  await work().catch((error: Error) => (toast.value = error.message));
  await refresh();
}
